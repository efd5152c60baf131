package usage

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// Choice is an expression that converts a whole instance of the lookup and its other branches to one type:
//
//	var.dedicated ? data.terraform_remote_state.net : data.terraform_remote_state.shared
//
// A converted instance has nothing but outputs, so each branch must be a lookup, and all must convert together.
type Choice struct {
	// Own is the branch that holds the lookup, and Others are the rest, without the null and empty ones.
	Own    hclsyntax.Expression
	Others []hclsyntax.Expression
}

// chooseInstance follows whole instances through an expression that gives one of its branches.
func (t *tracer) chooseInstance(at place, branches []hclsyntax.Expression, f flow) {
	others := slices.DeleteFunc(slices.Clone(branches), func(branch hclsyntax.Expression) bool {
		return branch == at.expr || isNothing(branch)
	})
	t.usage.Choices = append(t.usage.Choices, Choice{Own: at.expr, Others: others})
	f.chosen = true
	t.unifyInstances(at, f)
}

// unifyInstances follows instances that are converted to one type, which depends on every output that is there.
func (t *tracer) unifyInstances(at place, f flow) {
	t.usage.Whole = true
	t.onward(at, f)
}

// isNothing reports whether an expression is null, [] or {}.
func isNothing(expr hclsyntax.Expression) bool {
	switch expr := syntax.Bare(expr).(type) {
	case *hclsyntax.TupleConsExpr:
		return len(expr.Exprs) == 0
	case *hclsyntax.ObjectConsExpr:
		return len(expr.Items) == 0
	default:
		return syntax.IsNull(expr)
	}
}

// selects reports whether an expression may leave out one of its operands, for another that is not the lookup.
// What is read of the result is then asked of the lookup only sometimes.
func selects(node hclsyntax.Node) bool {
	switch node := node.(type) {
	case *hclsyntax.ConditionalExpr:
		return true
	case *hclsyntax.FunctionCallExpr:
		return slices.Contains([]string{"try", "coalesce", "coalescelist"}, node.Name)
	}
	return false
}

// mixes reports whether an expression puts an operand in one collection with others.
func mixes(node hclsyntax.Node) bool {
	switch node := node.(type) {
	case *hclsyntax.TupleConsExpr:
		return len(node.Exprs) > 1
	case *hclsyntax.ObjectConsExpr:
		return len(node.Items) > 1
	case *hclsyntax.FunctionCallExpr:
		return len(node.Args) > 1 && (node.Name == "concat" || node.Name == "merge")
	}
	return false
}

// through notes what the node above an expression means for the outputs that are selected later.
func (f flow) through(node hclsyntax.Node) flow {
	if f.stage != value {
		f.chosen = f.chosen || selects(node)
		f.mixed = f.mixed || mixes(node)
	}
	return f
}
