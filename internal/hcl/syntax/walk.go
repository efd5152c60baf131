package syntax

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Visit calls each for a node, and for every block, attribute and expression below it. Unlike hclsyntax.VisitAll,
// it allocates nothing.
func Visit(node hclsyntax.Node, each func(hclsyntax.Node)) {
	each(node)
	eachChild(node, func(child hclsyntax.Node) { Visit(child, each) })
}

// eachChild calls each for the nodes directly below one.
func eachChild(node hclsyntax.Node, each func(hclsyntax.Node)) {
	all := func(exprs ...hclsyntax.Expression) {
		for _, expr := range exprs {
			// A for expression may have no key, and no condition.
			if expr != nil {
				each(expr)
			}
		}
	}
	switch node := node.(type) {
	case *hclsyntax.Body:
		for _, attr := range node.Attributes {
			each(attr)
		}
		for _, block := range node.Blocks {
			each(block)
		}
	case *hclsyntax.Block:
		each(node.Body)
	case *hclsyntax.Attribute:
		all(node.Expr)
	case *hclsyntax.ParenthesesExpr:
		all(node.Expression)
	case *hclsyntax.RelativeTraversalExpr:
		all(node.Source)
	case *hclsyntax.FunctionCallExpr:
		all(node.Args...)
	case *hclsyntax.ConditionalExpr:
		all(node.Condition, node.TrueResult, node.FalseResult)
	case *hclsyntax.IndexExpr:
		all(node.Collection, node.Key)
	case *hclsyntax.TupleConsExpr:
		all(node.Exprs...)
	case *hclsyntax.ObjectConsExpr:
		for _, item := range node.Items {
			all(item.KeyExpr, item.ValueExpr)
		}
	case *hclsyntax.ObjectConsKeyExpr:
		// The key of { name = 1 } is no reference.
		if hcl.ExprAsKeyword(node.Wrapped) == "" {
			all(node.Wrapped)
		}
	case *hclsyntax.ForExpr:
		all(node.CollExpr, node.KeyExpr, node.ValExpr, node.CondExpr)
	case *hclsyntax.SplatExpr:
		all(node.Source, node.Each)
	case *hclsyntax.BinaryOpExpr:
		all(node.LHS, node.RHS)
	case *hclsyntax.UnaryOpExpr:
		all(node.Val)
	case *hclsyntax.TemplateExpr:
		all(node.Parts...)
	case *hclsyntax.TemplateJoinExpr:
		all(node.Tuple)
	case *hclsyntax.TemplateWrapExpr:
		all(node.Wrapped)
	}
}
