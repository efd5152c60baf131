package rollout

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/config"
	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// Environment is a directory of units, and what the config calls it.
type Environment struct {
	Name string `json:"name"`
	Dir  string `json:"path"`
}

// Branch is the default name of the environment's branch.
func (e Environment) Branch() string { return branchPrefix + strings.ReplaceAll(e.Name, "/", "-") }

const branchPrefix = "tfrewire/rollout-"

func (e Environment) overlaps(dir string) bool {
	return tree.Within(dir, e.Dir) || tree.Within(e.Dir, dir)
}

// listed resolves the config's environments that have a part in the directory within, in their order.
func listed(g *graph.Graph, within string) ([]Environment, error) {
	var all []Environment
	for _, block := range g.Options.Config.Environments {
		dir, err := g.Environment(block.Name)
		if problem, ok := errors.AsType[diag.Diagnostic](err); ok {
			problem.Detail += " The block takes it as `path`."
			return nil, problem.At(block.Range)
		} else if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(all, func(earlier Environment) bool { return earlier.overlaps(dir) }); i >= 0 {
			return nil, diag.Errorf(config.Invalid, "Two environments overlap", "%q is %s, and %q is %s. A unit has one turn in a rollout: remove one block, or narrow its path.",
				all[i].Name, all[i].Dir, block.Name, dir).At(block.Range)
		}
		all = append(all, Environment{block.Name, dir})
	}
	return slices.DeleteFunc(all, func(e Environment) bool { return !e.overlaps(within) }), nil
}

// unlisted gives the environments in within that have a unit which is in none of the listed.
func unlisted(g *graph.Graph, within string, listed []Environment) []Environment {
	var found []Environment
	for _, dir := range g.Environments() {
		e := Environment{path.Base(dir), dir}
		if resolved, _ := g.Environment(e.Name); resolved != dir {
			e.Name = dir
		}
		if e.overlaps(within) && !slices.ContainsFunc(listed, func(other Environment) bool { return tree.Within(other.Dir, dir) }) {
			found = append(found, e)
		}
	}
	return found
}

// route gives the environments up to and including the one called through, or all of them.
func route(g *graph.Graph, within, through string) ([]Environment, error) {
	all, err := listed(g, within)
	switch {
	case err != nil:
		return nil, err
	case len(g.Options.Config.Environments) == 0:
		return nil, noOrder(unlisted(g, within, nil))
	case len(all) == 0:
		return nil, diag.Errorf("environment", "No environment is here", "%s is not part of an environment that the config lists. Run rollout from the repository's root.", within)
	case through == "":
		return all, nil
	}
	dir, _ := g.Environment(through)
	var names []string
	for i, e := range all {
		if names = append(names, e.Name); e.Name == through || e.Dir == dir {
			return all[:i+1], nil
		}
	}
	return nil, diag.Errorf("environment", "Unknown environment", "%q is not among those of the rollout: %s. Give one of them, or add an environment block to %s.",
		through, strings.Join(names, ", "), config.FileName)
}

// noOrder is the refusal to guess which environment is production.
func noOrder(found []Environment) error {
	var blocks strings.Builder
	for _, e := range found {
		fmt.Fprintf(&blocks, "\n  environment %s {}", edit.Quote(e.Name))
	}
	return diag.Errorf(config.Invalid, "The config lists no environments",
		"A rollout follows the order of the environment blocks in %s. Add one for each, with production last. "+
			"A block may give region = \"us-east-1\" and global = [\"iam/**\"].\n%s", config.FileName, blocks.String())
}
