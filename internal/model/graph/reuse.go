package graph

import (
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
)

// reusable is the part of a graph that holds in another view of the repository. The zero one holds nothing.
type reusable struct {
	units   map[string]*Unit
	modules map[string]*module.Module
	// found is nil where a name was added or removed.
	found *discovered
	// touched holds the edited files, and the added and removed names with the directories above them.
	touched map[string]bool
	// lastNames holds the last names of the added and removed files.
	lastNames map[string]bool
	// grew says that there is a new directory, to which a source that led nowhere may now lead.
	grew bool
}

func (g *Graph) reusableIn(files *tree.Tree) reusable {
	delta, ok := files.Since(g.Tree)
	if !ok {
		return reusable{}
	}
	r := reusable{units: g.byDir, modules: g.Modules}
	r.touched, r.lastNames = map[string]bool{}, map[string]bool{}
	if delta.SameNames {
		r.found = g.found
	}
	for _, name := range delta.Replaced {
		switch {
		case inNewDir(g.Tree, files, name):
			r.grew = true
		case !syntax.IsTerraform(path.Base(name)) || leadsOn(g.Tree, name) || leadsOn(files, name):
			// Unless it is a plain file of code, it may change where any path leads, or be read unasked.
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

// inNewDir reports whether name is a directory of the repository that only after has, or a plain file in one.
func inNewDir(before, after *tree.Tree, name string) bool {
	if source.Mounted(name) {
		return false
	}
	switch after.Lstat(name) {
	case tree.Dir:
		return before.Lstat(name) == tree.Missing
	case tree.File:
		return before.Lstat(path.Dir(name)) == tree.Missing
	}
	return false
}

// leadsOn reports whether other paths can pass through name.
func leadsOn(files *tree.Tree, name string) bool {
	kind := files.Lstat(name)
	return kind == tree.Link || kind == tree.Dir
}

// unit gives the earlier evaluation of a unit's file, or nil if it must be evaluated again.
func (r reusable) unit(file string) *Unit {
	earlier := r.units[path.Dir(file)]
	if earlier == nil || r.touched[file] || earlier.MayDependOn(r.touched, r.lastNames) {
		return nil
	}
	if r.grew && !isLocal(earlier.ModuleDir()) {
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
	if r.grew && slices.ContainsFunc(earlier.Calls, func(call *module.Call) bool { return !isLocal(call.Dir) }) {
		return nil
	}
	return earlier
}

// isLocal reports whether a source has led to a directory of this repository.
func isLocal(moduleDir string) bool { return moduleDir != "" && !source.Mounted(moduleDir) }
