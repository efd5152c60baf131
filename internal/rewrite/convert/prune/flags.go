package prune

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// flag is a -var in an extra_arguments block, as one unit has it.
type flag struct {
	unit *graph.Unit
	args unit.ExtraArgs
	name string
	// elements are those of the list that spell it. There are none where the list is computed.
	elements []hclsyntax.Expression
}

func (s *search) flags() []flag {
	var flags []flag
	for _, u := range s.graph.Units {
		for _, args := range u.ExtraArgs {
			written := writtenArguments(args)
			for _, found := range unit.VarArguments(args.Arguments) {
				f := flag{unit: u, args: args, name: found.Name}
				if written != nil {
					f.elements = written.Exprs[found.Start:found.End]
				}
				flags = append(flags, f)
			}
		}
	}
	return flags
}

// writtenArguments gives a block's arguments where they are written out as a list, or nil.
func writtenArguments(args unit.ExtraArgs) *hclsyntax.TupleConsExpr {
	attr := args.Block.Body.Attributes["arguments"]
	if attr == nil {
		return nil
	}
	list, ok := attr.Expr.(*hclsyntax.TupleConsExpr)
	if !ok || !slices.Equal(eval.Texts(args.In.Eval(list)), args.Arguments) || len(list.Exprs) != len(args.Arguments) {
		return nil
	}
	return list
}

func (s *search) loses(u *graph.Unit, name string) bool { return s.dead[variable(u.ModuleDir(), name)] }

// holdSharedFlags keeps each dead variable whose -var cannot go, and reports whether there was any.
func (s *search) holdSharedFlags() bool {
	flags, known := s.flags(), len(s.held)
	type written struct {
		block *hclsyntax.Block
		name  string
	}
	neededBy := map[written]*graph.Unit{}
	for _, f := range flags {
		if !s.loses(f.unit, f.name) {
			neededBy[written{f.args.Block, f.name}] = f.unit
		}
	}
	for _, f := range flags {
		file, v := f.args.In.File, variable(f.unit.ModuleDir(), f.name)
		switch other := neededBy[written{f.args.Block, f.name}]; {
		case !s.dead[v]:
		case other != nil:
			s.held[v] = file.Path + " passes it with -var, which " + other.Dir + " still needs"
		case len(f.elements) == 0 || file.JSON || !emit.MayEdit(s.graph, file.Path):
			s.held[v] = file.Path + " passes it with -var, in a list that cannot be edited"
		}
	}
	return len(s.held) > known
}

// removeFlags takes the -var of each dead variable out of its list. It gives the removed code, by file.
func (s *search) removeFlags(d *draft.Draft) map[string][]hclsyntax.Expression {
	removed := map[string][]hclsyntax.Expression{}
	blocks := map[*hclsyntax.Block]flag{}
	for _, f := range s.flags() {
		if s.loses(f.unit, f.name) {
			removed[f.args.In.File.Path] = append(removed[f.args.In.File.Path], f.elements...)
			blocks[f.args.Block] = f
		}
	}
	for block, f := range blocks {
		doc, list := d.File(f.args.In.File.Path), writtenArguments(f.args)
		goes := func(element hclsyntax.Expression) bool { return slices.Contains(removed[doc.Path], element) }
		switch {
		case slices.ContainsFunc(list.Exprs, func(element hclsyntax.Expression) bool { return !goes(element) }):
			doc.RemoveElements(list, goes)
		case len(block.Body.Attributes) == 2 && !hidesAnother(f):
			// Only its commands would be left.
			doc.Remove(block.Range())
		default:
			doc.Replace(list.Range(), "[]")
		}
	}
	return removed
}

// hidesAnother reports whether another of the unit's files may have a block of the same label.
func hidesAnother(f flag) bool {
	return slices.ContainsFunc(f.unit.Own.Layers(), func(layer *unit.Config) bool {
		return layer.File != f.args.In.File && strings.Contains(string(layer.File.Src), `"`+syntax.Label(f.args.Block)+`"`)
	})
}
