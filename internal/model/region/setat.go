package region

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// SetAt gives the expression that sets a variable of a unit: in its inputs or an include's, in a var file, or else
// the module's default. For an input that comes with a whole map, as in `inputs = local.common`, it gives that map.
// Where a flag or the environment sets it, or nothing does, it gives the unit's file with no line.
func SetAt(g *graph.Graph, u *graph.Unit, name string) hcl.Range {
	if expr := setBy(g, u, name); expr != nil {
		return expr.Range()
	}
	if u.Own != nil {
		return hcl.Range{Filename: u.Own.File.Path}
	}
	return hcl.Range{Filename: u.Dir}
}

// setBy gives the expression behind SetAt, or nil.
func setBy(g *graph.Graph, u *graph.Unit, name string) hclsyntax.Expression {
	assignment, set := u.Vars.Set[name]
	switch {
	case !set && u.Module != nil && u.Module.Variables()[name] != nil:
		return u.Module.Variables()[name].Expr("default")
	case set && assignment.Source == unit.FromInputs:
		return inputExpr(u, name)
	case set && g.Tree.Stat(assignment.Source) == tree.File:
		if attr := g.Syntax.Read(g.Tree, assignment.Source).Body().Attributes[name]; attr != nil {
			return attr.Expr
		}
	}
	return nil
}

// inputExpr gives the narrowest expression that sets an input, in the strongest file that does.
func inputExpr(u *graph.Unit, name string) hclsyntax.Expression {
	for _, layer := range slices.Backward(u.Own.Layers()) {
		if inputs := layer.File.Body().Attributes["inputs"]; inputs != nil {
			if expr := entryIn(layer, inputs.Expr, name); expr != nil {
				return expr
			}
		}
	}
	return nil
}

// entryIn gives the narrowest part of a map's expression that holds a key, or nil where the map lacks the key.
func entryIn(in *unit.Config, expr hclsyntax.Expression, key string) hclsyntax.Expression {
	expr = syntax.Bare(expr)
	if entry := syntax.Entry(expr, key); entry != nil {
		return entry.ValueExpr
	}
	if fields, _ := eval.Fields(in.Eval(expr)); !hasKey(fields, key) {
		return nil
	}
	// inputs = merge(local.common, { name = "uploads" })
	if call, ok := expr.(*hclsyntax.FunctionCallExpr); ok && call.Name == "merge" {
		for _, argument := range slices.Backward(call.Args) {
			if found := entryIn(in, argument, key); found != nil {
				return found
			}
		}
	}
	if name, ok := syntax.NameUnder("local", expr); ok && in.File.Local(name) != nil {
		if found := entryIn(in, in.File.Local(name).Expr, key); found != nil {
			return found
		}
	}
	return expr
}

func hasKey[V any](entries map[string]V, key string) bool {
	_, found := entries[key]
	return found
}
