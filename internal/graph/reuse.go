package graph

import (
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/tree"
	"github.com/tfrewire/tfrewire/internal/unit"
)

// unchanged gives a test for the units whose evaluation holds in another view of the repository. It gives
// nil for a unit that must be evaluated again.
func (g *Graph) unchanged(files *tree.Tree) func(file string) *unit.Unit {
	delta, ok := files.Since(g.Tree)
	// A new or missing name may change what a search finds, unless it is only a file of code.
	if !ok || slices.ContainsFunc(delta.Replaced, func(name string) bool { return !module.IsCode(path.Base(name)) }) {
		return nil
	}
	touched := map[string]bool{}
	for _, name := range delta.Edited {
		touched[name] = true
	}
	for _, name := range delta.Replaced {
		for ; !touched[name]; name = path.Dir(name) {
			touched[name] = true
		}
	}
	return func(file string) *unit.Unit {
		earlier := g.byDir[path.Dir(file)]
		if earlier == nil || slices.ContainsFunc(earlier.Paths(), func(name string) bool {
			resolved, _ := files.Resolve(name)
			return touched[name] || touched[resolved]
		}) {
			return nil
		}
		return earlier.Unit
	}
}
