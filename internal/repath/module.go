package repath

import (
	"path"
	"regexp"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// addModules puts under repair the code of a root that runs in place, whose relative paths start from its
// directory, and that of the modules which lie in a directory that moves.
func (r *repairer) addModules(u *graph.Unit) {
	if u.Root == nil || u.Role == graph.Caller {
		return
	}
	run := *u.Root.Run
	run.Loader, run.Dir = &module.Loader{Tree: r.move.After, Syntax: r.graph.Syntax}, r.move.Path(u.Dir)
	var visit func(in, movedParent *module.Instance)
	visit = func(in, movedParent *module.Instance) {
		code := *in.Module
		code.Dir = r.move.Path(code.Dir)
		moved := run.Root(&code)
		moved.Parent, moved.Call, moved.Each = movedParent, in.Call, in.Each
		if in.Parent == nil && u.Source.Text == "" || code.Dir != in.Module.Dir {
			r.addInstance(u, in, moved)
		}
		for _, call := range in.Module.Calls {
			if r.callsMoved[call.Dir] {
				for _, child := range in.Children(call).Instances {
					visit(child, moved)
				}
			}
		}
	}
	visit(u.Root, nil)
}

func (r *repairer) addInstance(u *graph.Unit, in, moved *module.Instance) {
	v := &view{repairer: r, unit: u, dir: u.Dir, fileDir: u.Module.Dir, names: in, old: in, moved: moved,
		fed: func() map[string]bool { return nil }}
	v.lazy.Depth = &v.depth
	v.local = func(name string) (*file, *hclsyntax.Attribute) {
		local, ok := in.Module.Locals[name]
		if !ok || local.File.Origin != module.Own {
			return nil, nil
		}
		return r.open(local.File.Path), local.Attribute
	}
	for _, own := range in.Module.Files {
		if own.Origin == module.Own {
			f := r.open(own.Path)
			f.viewers = append(f.viewers, viewer{view: v})
		}
	}
}

// affectedModules marks the modules that move, and those that call one at any depth.
func (m *Move) affectedModules(g *graph.Graph) map[string]bool {
	marked := map[string]bool{}
	var mark func(dir string)
	mark = func(dir string) {
		if !marked[dir] {
			marked[dir] = true
			for _, site := range g.Callers[dir] {
				mark(site.Module.Dir)
			}
		}
	}
	for dir := range g.Modules {
		if m.Moves(dir) {
			mark(dir)
		}
	}
	return marked
}

// moduleRole gives the role of an attribute in Terraform's code.
func moduleRole(s site) role {
	switch {
	case s.block == "backend" && isOutside(s.attr.Expr):
		return role{kind: onePath, base: unitDir, stay: true}
	case s.block == "backend" || s.block == "module" && s.attr.Name == "source" || s.attr.Name == "description" || s.attr.Name == "type" || s.attr.Name == "depends_on":
		return role{}
	}
	return dataRole
}

// isOutside reports whether a constant path leaves its directory. A state inside is pinned by an override file.
func isOutside(expr hclsyntax.Expression) bool {
	value, err := eval.Constant(expr)
	return err == nil && tree.Outside(path.Clean(eval.Text(value)))
}

var backendBlock = regexp.MustCompile(`\bbackend\s+"|"backend"\s*:`)

func (v viewer) generatesBackend(contents hclsyntax.Expression) bool {
	return v.move.Moves(v.unit.Dir) && backendBlock.MatchString(eval.Text(v.before(contents)))
}
