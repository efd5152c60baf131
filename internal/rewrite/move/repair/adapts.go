package repair

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/region"
)

// This file knows the expressions that find their own way after a move. To repair a part would break the whole.

// adapts reports whether an expression looks at whichever directories there are, and comes to the same result:
//
//	merge([for dir in local.parents : yamldecode(file("${dir}/env.yaml")) if fileexists("${dir}/env.yaml")]...)
func (g goal) adapts(expr hclsyntax.Expression) bool {
	var loops []*hclsyntax.ForExpr
	syntax.Visit(expr, func(node hclsyntax.Node) {
		if loop, ok := node.(*hclsyntax.ForExpr); ok {
			loops = append(loops, loop)
		}
	})
	if !slices.ContainsFunc(loops, g.changesLength) {
		return false
	}
	return g.role.unneeded && isLoop(expr) || g.withRole(exactRole).holds(expr, nil)
}

func isLoop(expr hclsyntax.Expression) bool {
	_, ok := expr.(*hclsyntax.ForExpr)
	return ok
}

// changesLength reports whether a loop takes another number of turns after the move.
func (g goal) changesLength(loop *hclsyntax.ForExpr) bool {
	return slices.ContainsFunc(g.viewers, func(v viewer) bool {
		if !v.move.Moves(v.unit.Dir) {
			return false
		}
		was, now := v.before(loop.CollExpr), v.after(loop.CollExpr)
		// A fileset that finds nothing after the move has lost its directory.
		return eval.Countable(was) && eval.Countable(now) && now.LengthInt() > 0 && was.LengthInt() != now.LengthInt()
	})
}

// findsTheSame reports whether a fileset lists the same files as it is written, because they move with the unit:
//
//	fileset("${get_terragrunt_dir()}/..", "svc-*/terragrunt.hcl")
func (g goal) findsTheSame(call *hclsyntax.FunctionCallExpr) bool {
	findsAny := func(v viewer) bool {
		found := v.before(call)
		return v.move.Moves(v.unit.Dir) && eval.Countable(found) && found.LengthInt() > 0
	}
	return call.Name == "fileset" && slices.ContainsFunc(g.viewers, findsAny) && g.withRole(exactRole).holds(call, nil)
}

// mayFindAnother reports whether a search for a file is left to find what it will. The proof compares what comes of it:
//
//	try(read_terragrunt_config(find_in_parent_folders("region.hcl")).locals.region, "us-east-1")
func (g goal) mayFindAnother(expr hclsyntax.Expression) bool {
	if !g.role.IsPath() || !isCallOf("find_in_parent_folders", expr) {
		return false
	}
	failing := g.failing(expr, nil)
	return len(failing) > 0 && !slices.ContainsFunc(failing, func(v viewer) bool {
		foundNone := eval.Cause(eval.Text(v.before(expr))) != ""
		findsOne := eval.Known(v.after(expr))
		// find_in_parent_folders("region.hcl", "region.hcl") gives its second argument where it finds none.
		args := expr.(*hclsyntax.FunctionCallExpr).Args
		if len(args) == 2 && eval.Text(v.before(args[0])) == region.File {
			foundNone = v.before(expr).RawEquals(v.before(args[1])) && !v.after(expr).RawEquals(v.after(args[1]))
		}
		return !foundNone && (!g.role.unneeded || !findsOne)
	})
}

// findsItsWay reports whether a call that reads from a directory in a local needs no repair of that local.
func (f *file) findsItsWay(call *hclsyntax.FunctionCallExpr, r role) bool {
	v := f.viewers[0].view
	if call.Name == "fileset" {
		return startStays(call, exactRole, v)
	}
	return isTemplate(call.Args[0]) && startStays(call.Args[0], r, v)
}

// startStays reports whether a path needs no repair of the local that it starts with, as in "${local.parent}/vpc".
func startStays(expr hclsyntax.Expression, r role, v *view) bool {
	return len(expr.Variables()) > 0 && v.file != nil && !slices.ContainsFunc(v.file.viewers, func(v viewer) bool {
		return !v.holdsUnrepaired(expr, r)
	})
}
