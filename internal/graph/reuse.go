package graph

import (
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// reusable is the part of a graph that holds in another view of the repository. The zero one holds nothing.
type reusable struct {
	units   map[string]*Unit
	modules map[string]*module.Module
	files   *tree.Tree
	// touched holds the edited files, and the added and removed names with the directories above them.
	touched map[string]bool
}

func (g *Graph) reusableIn(files *tree.Tree) reusable {
	delta, ok := files.Since(g.Tree)
	// A new or missing name may change what a search finds, unless it is only a file of code.
	if !ok || slices.ContainsFunc(delta.Replaced, func(name string) bool { return !module.IsCode(path.Base(name)) }) {
		return reusable{}
	}
	r := reusable{units: g.byDir, modules: g.Modules, files: files, touched: map[string]bool{}}
	for _, name := range delta.Replaced {
		for ; !r.touched[name]; name = path.Dir(name) {
			r.touched[name] = true
		}
	}
	for _, name := range delta.Edited {
		r.touched[name] = true
	}
	return r
}

// unit gives the earlier evaluation of a unit's file, or nil if it must be evaluated again.
func (r reusable) unit(file string) *Unit {
	earlier := r.units[path.Dir(file)]
	if earlier == nil || r.touched[file] || slices.ContainsFunc(earlier.Paths(), func(name string) bool {
		resolved, _ := r.files.Resolve(name)
		return r.touched[name] || r.touched[resolved]
	}) {
		return nil
	}
	return earlier
}

// module gives the earlier module of a directory, or nil if it must be read again.
func (r reusable) module(dir string) *module.Module {
	earlier := r.modules[dir]
	if earlier == nil || r.touched[dir] || slices.ContainsFunc(earlier.Files, func(file *module.File) bool { return file.Linked || r.touched[file.Path] }) {
		return nil
	}
	return earlier
}
