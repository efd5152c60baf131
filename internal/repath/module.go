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

// addModule puts under repair the code of a root that runs in place, whose relative paths start from its directory.
func (r *repairer) addModule(u *graph.Unit) {
	if u.Root == nil || u.Source.Text != "" || u.Role == graph.Caller {
		return
	}
	run, code := *u.Root.Run, *u.Module
	run.Loader = &module.Loader{Tree: r.move.After, Syntax: r.graph.Syntax}
	run.Dir, code.Dir = r.move.Path(u.Dir), r.move.Path(code.Dir)
	v := &view{repairer: r, unit: u, dir: u.Dir, fileDir: u.Dir, names: u.Root, old: u.Root, moved: run.Root(&code),
		fed: func() map[string]bool { return nil }}
	v.lazy.Depth = &v.depth
	v.local = func(name string) (*file, *hclsyntax.Attribute) {
		local, ok := u.Module.Locals[name]
		if !ok || local.File.Origin != module.Own {
			return nil, nil
		}
		return r.open(local.File.Path), local.Attribute
	}
	for _, own := range u.Module.Files {
		if own.Origin == module.Own {
			f := r.open(own.Path)
			f.viewers = append(f.viewers, viewer{view: v})
		}
	}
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

var backendBlock = regexp.MustCompile(`\bbackend\s+"`)

func (v viewer) generatesBackend(contents hclsyntax.Expression) bool {
	return v.move.Moves(v.unit.Dir) && backendBlock.MatchString(eval.Text(v.before(contents)))
}
