package move

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// repairCalls respells the local sources of module calls, out of the moved directories and into them.
func repairCalls(m *mapping, d *draft.Draft) {
	for _, dir := range slices.Sorted(maps.Keys(m.graph.Modules)) {
		// The files beside a unit that has a source are copied over it, so their calls start from there.
		if u := m.graph.Unit(dir); u != nil && u.ModuleDir() != dir {
			continue
		}
		for _, call := range m.graph.Modules[dir].Calls {
			for _, decl := range call.Decls {
				repairCall(m, d, dir, decl)
			}
		}
	}
}

func repairCall(m *mapping, d *draft.Draft, dir string, decl module.Decl) {
	files, text := m.Before, syntax.LiteralAttribute(decl.Block.Body, "source")
	if !source.IsLocal(text) || !emit.MayEdit(m.graph, decl.File.Path) {
		return
	}
	from, target := m.Path(dir), m.Path(files.Join(dir, text))
	if files.Join(from, text) == target {
		return
	}
	way := files.Rel(from, target)
	switch {
	case tree.IsAbs(text):
		way = files.Abs(target)
	case !tree.Outside(way):
		// Terraform looks for source = "modules/tags" in the registry.
		way = "./" + way
	}
	if strings.HasSuffix(text, "/") || way == ".." {
		way += "/"
	}
	attr := decl.Block.Body.Attributes["source"]
	where := attr.Expr.Range()
	if decl.File.JSON {
		where.End = attr.SrcRange.End
	}
	d.File(decl.File.Path).Replace(where, spell.Quote(way))
}

// pinInPlace pins the units that keep a local state in their own directory, by default or through their own code.
func pinInPlace(m *mapping, d *draft.Draft) {
	for _, u := range m.units {
		if u.Stateless || u.Source.Text != "" || u.Backend.Type != "local" || !tree.Within(u.Dir, u.Location.Key) {
			continue
		}
		decl, declared := u.Module.Backend()
		inOwnCode := declared && u.RemoteState == nil && decl.File.Origin == module.Own
		if eval.Text(eval.Field(u.Backend.Settings, "path")) != "" && !inOwnCode {
			// remote_state { config = { path = "app.tfstate" } } is Terragrunt's, and gets an entry in a table.
			continue
		}
		to, workspaces := m.Path(u.Dir), ""
		if dir := path.Join(u.Dir, backend.LocalWorkspaces); m.Before.Stat(dir) == tree.Dir {
			workspaces = tree.Rel(to, dir)
		}
		override := emit.PinOverride(tree.Rel(to, u.Location.Key), workspaces)
		d.Write(path.Join(to, pins.OverrideFile), m.withLineEndings(override))
	}
}
