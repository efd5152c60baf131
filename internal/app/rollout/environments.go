package rollout

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/adopt"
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

// resolve finds the directory of an environment, which may hold only plain roots. whole is the adoption of them all.
func resolve(g *graph.Graph, whole adopt.Result, name string) (string, error) {
	dir, err := g.Environment(name)
	if err == nil || len(whole.Units)+len(whole.Left) == 0 {
		return dir, err
	}
	var left []string
	for _, root := range whole.Left {
		left = append(left, root.Root)
	}
	dir, err = whole.After.EnvironmentWith(name, left)
	if problem, ok := errors.AsType[diag.Diagnostic](err); ok && len(left) > 0 {
		problem.Detail += " If its roots are plain, see why they are left: tfrewire adopt --dry-run."
		return "", problem
	}
	return dir, err
}

// listed resolves the config's environments that have a part in the directory within, in their order.
func listed(g *graph.Graph, whole adopt.Result, within string) ([]Environment, error) {
	var all []Environment
	for _, block := range g.Options.Config.Environments {
		dir, err := resolve(g, whole, block.Name)
		if problem, ok := errors.AsType[diag.Diagnostic](err); ok {
			problem.Detail += " The block takes it as `path`."
			return nil, problem.At(block.Range)
		} else if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(all, func(earlier Environment) bool { return earlier.overlaps(dir) }); i >= 0 {
			return nil, diag.Errorf(config.Invalid, "Two environments overlap",
				"%q is %s, and %q is %s. A unit has one turn in a rollout: remove one block, or narrow its path.",
				all[i].Name, all[i].Dir, block.Name, dir).At(block.Range)
		}
		all = append(all, Environment{block.Name, dir})
	}
	return slices.DeleteFunc(all, func(e Environment) bool { return !e.overlaps(within) }), nil
}

// unlisted gives the environments in within that have a unit, or a plain root to adopt, which is in none of the listed.
func unlisted(g *graph.Graph, whole adopt.Result, within string, listed []Environment) []Environment {
	dirs := g.Environments()
	for _, u := range whole.Units {
		if dir := whole.After.Unit(u.Dir).Environment; !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	var found []Environment
	for _, dir := range dirs {
		e := Environment{path.Base(dir), dir}
		if resolved, _ := resolve(g, whole, e.Name); resolved != dir {
			e.Name = dir
		}
		isListed := slices.ContainsFunc(listed, func(other Environment) bool { return tree.Within(other.Dir, dir) })
		if e.overlaps(within) && !isListed {
			found = append(found, e)
		}
	}
	return found
}

// route gives the environments up to and including the one called through, or all of them.
func route(g *graph.Graph, whole adopt.Result, within, through string) ([]Environment, error) {
	all, err := listed(g, whole, within)
	switch {
	case err != nil:
		return nil, err
	case len(g.Options.Config.Environments) == 0:
		return nil, noOrder(unlisted(g, whole, within, nil))
	case len(all) == 0:
		return nil, diag.Errorf("environment", "No environment is here",
			"%s is not part of an environment that the config lists. Run rollout from the repository's root.", within)
	case through == "":
		return all, nil
	}
	dir, _ := resolve(g, whole, through)
	var names []string
	for i, e := range all {
		names = append(names, e.Name)
		if e.Name == through || e.Dir == dir {
			return all[:i+1], nil
		}
	}
	return nil, diag.Errorf("environment", "Unknown environment",
		"%q is not among those of the rollout: %s. Give one of them, or add an environment block to %s.",
		through, strings.Join(names, ", "), config.FileName)
}

// noOrder is the refusal to guess which environment is production.
func noOrder(found []Environment) error {
	var blocks strings.Builder
	isProduction := func(e Environment) bool { return strings.HasPrefix(e.Name, "prod") }
	others := slices.DeleteFunc(slices.Clone(found), isProduction)
	last := slices.DeleteFunc(slices.Clone(found), func(e Environment) bool { return !isProduction(e) })
	for _, e := range slices.Concat(others, last) {
		fmt.Fprintf(&blocks, "\n  environment %s {}", spell.Quote(e.Name))
	}
	return diag.Errorf(config.Invalid, "The config lists no environments",
		"A rollout follows the order of the environment blocks in %s. Add one for each, with production last. "+
			"A block may give region = \"us-east-1\" and global = [\"iam/**\"].\n%s", config.FileName, blocks.String())
}
