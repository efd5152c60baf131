package graph

import (
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
)

// environmentParents are the usual names of the directory that holds the environments.
var environmentParents = []string{"environments", "environment", "envs", "env", "live", "stacks", "accounts", "stages"}

// assignEnvironments groups units for reports. An environment that the config lists wins; else it is the
// directory below one of environmentParents, or else the first in which the units' paths differ.
func (g *Graph) assignEnvironments() {
	var listed []string
	for _, environment := range g.Options.Config.Environments {
		if dir, err := g.Environment(environment.Name); err == nil {
			listed = append(listed, dir)
		}
	}
	common := commonParent(filter(g.Units, func(u *Unit) bool { return !u.Stateless }))
	for _, u := range g.Units {
		u.Environment = guessEnvironment(u.Dir, common)
		if i := slices.IndexFunc(listed, func(dir string) bool { return tree.Within(dir, u.Dir) }); i >= 0 {
			u.Environment = listed[i]
		}
	}
}

// commonParent gives the deepest directory that lies above the first unit, and holds all of them.
func commonParent(units []*Unit) string {
	if len(units) == 0 {
		return "."
	}
	common := path.Dir(units[0].Dir)
	for _, u := range units {
		for common != "." && !tree.Within(common, u.Dir) {
			common = path.Dir(common)
		}
	}
	return common
}

func guessEnvironment(dir, common string) string {
	parts := strings.Split(dir, "/")
	for i, part := range parts[:max(0, len(parts)-2)] {
		if slices.Contains(environmentParents, part) {
			return path.Join(parts[:i+2]...)
		}
	}
	if first, _, nested := strings.Cut(tree.Rel(common, dir), "/"); nested && first != ".." {
		return path.Join(common, first)
	}
	return path.Dir(dir)
}

// Environments lists the directories of the environments.
func (g *Graph) Environments() []string {
	var dirs []string
	for _, u := range g.Units {
		if !u.Excluded && u.Runs() {
			dirs = append(dirs, u.Environment)
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// Environment resolves the path of a directory of units, or its name where that is unambiguous.
func (g *Graph) Environment(name string) (string, error) { return g.EnvironmentWith(name, nil) }

// EnvironmentWith is Environment as if there were units in some more directories.
func (g *Graph) EnvironmentWith(name string, more []string) (string, error) {
	for _, environment := range g.Options.Config.Environments {
		if environment.Name == name && environment.Path != "" {
			name = environment.Path
		}
	}
	name = g.Tree.Join(".", name)
	dirs := slices.Clone(more)
	for _, u := range g.Units {
		if !u.Excluded {
			dirs = append(dirs, u.Dir)
		}
	}
	var above, exact []string
	for _, dir := range dirs {
		if tree.Within(name, dir) && name != dir {
			return name, nil
		}
		if i := strings.Index("/"+dir, "/"+name+"/"); i >= 0 {
			above = append(above, dir[:i+len(name)])
		} else if strings.HasSuffix("/"+dir, "/"+name) {
			exact = append(exact, dir)
		}
	}
	if len(above) == 0 {
		above = exact
	}
	slices.Sort(above)
	above = slices.Compact(above)
	switch {
	case len(above) == 1:
		return above[0], nil
	case len(above) == 0 && len(g.Units) == 0:
		return "", diag.Errorf("environment", "Unknown environment",
			"No directory of units is called %q, and there is no unit yet. tfrewire adopt makes units of plain roots.",
			name)
	case len(above) == 0:
		return "", diag.Errorf("environment", "Unknown environment",
			"No directory of units is called %q. Give one of these, or another path from the repository's root: %s.",
			name, strings.Join(g.Environments(), ", "))
	}
	return "", diag.Errorf("environment", "Ambiguous environment",
		"%q could be any of %s. Give its path from the repository's root.", name, strings.Join(above, ", "))
}

// EnvironmentIn is Environment for a name that may also start from the directory dir.
func (g *Graph) EnvironmentIn(dir, name string) (string, error) {
	resolved, err := g.Environment(name)
	if err != nil {
		if below, belowErr := g.Environment(path.Join(dir, name)); belowErr == nil {
			return below, nil
		}
	}
	return resolved, err
}
