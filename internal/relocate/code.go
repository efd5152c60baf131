package relocate

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/backend"
	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/pins"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// repairCalls respells the local sources of module calls, out of the moved directories and into them.
func (p *planner) repairCalls() {
	for _, dir := range slices.Sorted(maps.Keys(p.graph.Modules)) {
		// The files beside a unit that has a source are copied over it, so their calls start from there.
		if u := p.graph.Unit(dir); u != nil && u.ModuleDir() != dir {
			continue
		}
		for _, call := range p.graph.Modules[dir].Calls {
			for _, decl := range call.Decls {
				p.repairCall(dir, decl)
			}
		}
	}
}

func (p *planner) repairCall(dir string, decl module.Decl) {
	files, source := p.graph.Tree, syntax.LiteralAttribute(decl.Block.Body, "source")
	if !module.IsLocalSource(source) || !files.Writable(decl.File.Path) {
		return
	}
	from, target := p.move.Path(dir), p.move.Path(files.Join(dir, source))
	if files.Join(from, source) == target {
		return
	}
	way := tree.Rel(files.Abs(from), files.Abs(target))
	switch {
	case tree.IsAbs(source):
		way = files.Abs(target)
	case !tree.Outside(way):
		way = "./" + way
	}
	if strings.HasSuffix(source, "/") || way == ".." {
		way += "/"
	}
	attr := decl.Block.Body.Attributes["source"]
	where := attr.Expr.Range()
	if decl.File.JSON {
		where.End = attr.SrcRange.End
	}
	p.session.File(decl.File.Path).Replace(where, edit.Quote(way))
}

// pinInPlace pins the units that keep a local state in their own directory, by default or through their own code.
func (p *planner) pinInPlace() {
	for _, u := range p.moved() {
		if u.Stateless || u.Source.Text != "" || u.Backend.Type != "local" || !tree.Within(u.Dir, u.Location.Key) {
			continue
		}
		decl, declared := u.Module.Backend()
		if eval.Text(eval.Field(u.Backend.Settings, "path")) != "" && (!declared || u.RemoteState != nil || decl.File.Origin != module.Own) {
			continue
		}
		to, workspaces := p.move.Path(u.Dir), ""
		if dir := path.Join(u.Dir, backend.LocalWorkspaces); p.graph.Tree.Stat(dir) == tree.Dir {
			workspaces = tree.Rel(to, dir)
		}
		p.added[path.Join(to, pins.OverrideFile)] = p.styled(pins.Override(tree.Rel(to, u.Location.Key), workspaces))
	}
}
