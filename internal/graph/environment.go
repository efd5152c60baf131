package graph

import (
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// environmentParents are the usual names of the directory that holds the environments.
var environmentParents = []string{"environments", "environment", "envs", "env", "live", "stacks", "accounts", "stages"}

// assignEnvironments groups units for reports. An environment that the config lists wins; else it is the
// directory below one of environmentParents, or else the first in which units part ways.
func (g *Graph) assignEnvironments() {
	var listed []string
	for _, environment := range g.Options.Config.Environments {
		if dir, err := g.Environment(environment.Name); err == nil {
			listed = append(listed, dir)
		}
	}
	units := filter(g.Units, func(u *Unit) bool { return !u.Stateless })
	common := "."
	if len(units) > 0 {
		for common = path.Dir(units[0].Dir); common != "." && slices.ContainsFunc(units, func(u *Unit) bool { return !tree.Within(common, u.Dir) }); {
			common = path.Dir(common)
		}
	}
	for _, u := range g.Units {
		u.Environment = guessEnvironment(u.Dir, common)
		if i := slices.IndexFunc(listed, func(dir string) bool { return tree.Within(dir, u.Dir) }); i >= 0 {
			u.Environment = listed[i]
		}
	}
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
func (g *Graph) Environment(name string) (string, error) {
	for _, environment := range g.Options.Config.Environments {
		if environment.Name == name && environment.Path != "" {
			name = environment.Path
		}
	}
	name = g.Tree.Join(".", name)
	var above, exact []string
	for _, u := range g.Units {
		if u.Excluded {
			continue
		}
		if tree.Within(name, u.Dir) && name != u.Dir {
			return name, nil
		}
		if i := strings.Index("/"+u.Dir, "/"+name+"/"); i >= 0 {
			above = append(above, u.Dir[:i+len(name)])
		} else if strings.HasSuffix("/"+u.Dir, "/"+name) {
			exact = append(exact, u.Dir)
		}
	}
	if len(above) == 0 {
		above = exact
	}
	slices.Sort(above)
	switch above = slices.Compact(above); len(above) {
	case 1:
		return above[0], nil
	case 0:
		return "", diag.Errorf("environment", "Unknown environment", "No directory of units is called %q. Give one of these, or another path from the repository's root: %s.",
			name, strings.Join(g.Environments(), ", "))
	}
	return "", diag.Errorf("environment", "Ambiguous environment", "%q could be any of %s. Give its path from the repository's root.", name, strings.Join(above, ", "))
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
