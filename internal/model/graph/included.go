package graph

import (
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// sortOutIncluded keeps the configs that are run. One that others include is usually no unit, but a team may
// base one unit on another. producers names those that a lookup is known to read.
func (g *Graph) sortOutIncluded(all []*Unit, producers map[string]bool) {
	includers := map[string][]*Unit{}
	for _, u := range all {
		for _, include := range u.Own.Includes {
			includers[include.Config.File.Path] = append(includers[include.Config.File.Path], u)
		}
	}
	for _, u := range all {
		u.Includers = includers[u.Own.File.Path]
		if len(u.Includers) == 0 || producers[u.Dir] || runsToo(u, all) {
			g.Units = append(g.Units, u)
			g.byDir[u.Dir] = u
		} else if !u.Stateless && u.Inspected() {
			g.templates = append(g.templates, u)
		}
	}
	slices.SortFunc(g.Units, byDir)
}

// runsToo reports whether a config that others include is a unit in its own right.
func runsToo(u *Unit, all []*Unit) bool {
	if u.Stateless || !u.Inspected() || u.Skip || !eval.KnownText(u.Location.Key) {
		return false
	}
	if slices.ContainsFunc(all, func(other *Unit) bool { return other != u && other.Declares(u.Dir) }) {
		return true
	}
	for name, variable := range u.Module.Variables() {
		if _, set := u.Vars.Set[name]; !set && variable.Required() {
			return false
		}
	}
	if !slices.ContainsFunc(u.Includers, func(other *Unit) bool { return tree.Within(u.Dir, other.Dir) }) {
		// By convention, an underscore marks a directory of templates.
		return !strings.Contains("/"+u.Dir, "/_")
	}
	// A root config is run only where it has code that is its own, and not there for the units below.
	return u.Source.Text == "" && hasWork(u.Module) && !slices.ContainsFunc(u.Includers, func(other *Unit) bool {
		return other.Inspected() && slices.ContainsFunc(other.Module.Files, func(file *module.File) bool {
			return path.Dir(file.Path) == u.Dir && path.Base(file.Path) != path.Base(u.Own.File.Path)
		})
	})
}

// hasWork reports whether running a module would do anything. Lookups do not count: a root config often generates
// them for the units below it, and it must not stop being a unit when they are converted.
func hasWork(m *module.Module) bool {
	for _, output := range m.Outputs() {
		if output.Decls[0].File.Origin != module.Generated {
			return true
		}
	}
	return len(m.Resources())-len(m.Lookups)+len(m.Calls) > 0
}

// templatesRead lists the included configs whose states some lookup reads, which proves that they are run.
func (g *Graph) templatesRead() map[string]bool {
	read := map[string]bool{}
	for _, template := range g.templates {
		for _, u := range g.Units {
			for lookup := range u.Lookups() {
				if lookup.Producer == nil && lookup.Location.Same(template.Location) {
					read[template.Dir] = true
				}
			}
		}
	}
	return read
}
