package graph

import (
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// reusable is the part of a graph that holds in another view of the repository. The zero one holds nothing.
type reusable struct {
	units   map[string]*Unit
	modules map[string]*module.Module
	files   *tree.Tree
	// touched holds the edited files, and the added and removed names with the directories above them.
	touched map[string]bool
	// lastNames holds the last names of the added and removed files.
	lastNames map[string]bool
}

func (g *Graph) reusableIn(files *tree.Tree) reusable {
	delta, ok := files.Since(g.Tree)
	if !ok {
		return reusable{}
	}
	r := reusable{units: g.byDir, modules: g.Modules, files: files}
	r.touched, r.lastNames = map[string]bool{}, map[string]bool{}
	for _, name := range delta.Replaced {
		// A new or missing name may change where any path leads, unless it is a plain file of code.
		if !syntax.IsTerraform(path.Base(name)) || leadsOn(g.Tree, name) || leadsOn(files, name) {
			return reusable{}
		}
		r.lastNames[path.Base(name)] = true
		for ; !r.touched[name]; name = path.Dir(name) {
			r.touched[name] = true
		}
	}
	for _, name := range delta.Edited {
		r.touched[name] = true
	}
	return r
}

// leadsOn reports whether other paths can pass through name.
func leadsOn(files *tree.Tree, name string) bool {
	kind := files.Lstat(name)
	return kind == tree.Link || kind == tree.Dir
}

// changed reports whether a path, or what it leads to, was touched.
func (r reusable) changed(name string) bool {
	resolved, _ := r.files.Resolve(name)
	return r.touched[name] || r.touched[resolved]
}

// unit gives the earlier evaluation of a unit's file, or nil if it must be evaluated again.
func (r reusable) unit(file string) *Unit {
	earlier := r.units[path.Dir(file)]
	if earlier == nil || r.touched[file] || earlier.MayDependOn(r.changed, r.lastNames) {
		return nil
	}
	return earlier
}

// module gives the earlier module of a directory, or nil if it must be read again.
func (r reusable) module(dir string) *module.Module {
	earlier := r.modules[dir]
	stale := func(file *module.File) bool { return file.Linked || r.touched[file.Path] }
	if earlier == nil || r.touched[dir] || slices.ContainsFunc(earlier.Files, stale) {
		return nil
	}
	return earlier
}
