package syntax

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// StepKind is the kind of one link in a chain of selections.
type StepKind uint8

// The kinds of step.
const (
	// Select is .name or [key]. Its Name is empty unless the key is a plain string.
	Select StepKind = iota
	// Splat is [*] or .*; the steps up to the matching EndSplat apply to each element.
	Splat
	EndSplat
	// Parens is a pair of parentheses around the chain so far, with more steps after it.
	Parens
)

// Step is one link in a chain of selections.
type Step struct {
	Kind  StepKind
	Name  string
	Range hcl.Range
}

// Chain is the selections that follow an expression. The parser spreads them over several nodes.
type Chain struct {
	Steps []Step
	// Expr is the whole chain, and Parents the nodes above it.
	Expr    hclsyntax.Expression
	Parents []hclsyntax.Node
}

// Chain gives the selections after the reference's first n names.
func (r *Ref) Chain(n int) Chain {
	chain := ChainAfter(r.Expr, r.Parents)
	chain.Steps = append(traversalSteps(r.Expr.Traversal[min(n, len(r.Expr.Traversal)):]), chain.Steps...)
	return chain
}

// ChainAfter gives the selections applied to expr, whose ancestors are parents.
func ChainAfter(expr hclsyntax.Expression, parents []hclsyntax.Node) Chain {
	chain := Chain{Expr: expr, Parents: parents}
	var pending []Step
	for i := len(parents) - 1; i >= 0; i-- {
		if parens, ok := parents[i].(*hclsyntax.ParenthesesExpr); ok {
			pending, expr = append(pending, Step{Kind: Parens, Range: parens.SrcRange}), parens
			continue
		}
		source, steps := selection(parents[i])
		if source != expr {
			break
		}
		expr, _ = parents[i].(hclsyntax.Expression)
		chain = Chain{Steps: append(append(chain.Steps, pending...), steps...), Expr: expr, Parents: parents[:i]}
		pending = nil
	}
	return chain
}

// selection takes apart a node that selects from another.
func selection(node hclsyntax.Node) (source hclsyntax.Expression, steps []Step) {
	switch node := node.(type) {
	case *hclsyntax.RelativeTraversalExpr:
		return node.Source, traversalSteps(node.Traversal)
	case *hclsyntax.IndexExpr:
		name, _ := Literal(node.Key)
		return node.Collection, []Step{{Name: name, Range: node.BracketRange}}
	case *hclsyntax.SplatExpr:
		steps = append([]Step{{Kind: Splat, Range: node.MarkerRange}}, elementSteps(node.Each)...)
		return node.Source, append(steps, Step{Kind: EndSplat})
	}
	return nil, nil
}

func elementSteps(each hclsyntax.Expression) []Step {
	source, steps := selection(each)
	if source == nil {
		return nil
	}
	return append(elementSteps(source), steps...)
}

func traversalSteps(traversal hcl.Traversal) []Step {
	steps := make([]Step, len(traversal))
	for i, step := range traversal {
		steps[i] = Step{Name: StepName(step), Range: step.SourceRange()}
	}
	return steps
}
