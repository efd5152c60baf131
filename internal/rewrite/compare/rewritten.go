package compare

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

func (c codeComparison) sameBytes(was, now hclsyntax.Expression) bool {
	return bytes.Equal(was.Range().SliceBytes(c.files.was.Src), now.Range().SliceBytes(c.files.now.Src))
}

// sameText reports whether two expressions differ in nothing but layout and comments.
func (c codeComparison) sameText(was, now hclsyntax.Expression) bool {
	if c.sameBytes(was, now) {
		return true
	}
	before, after := was.Range().SliceBytes(c.files.was.Src), now.Range().SliceBytes(c.files.now.Src)
	// The text of a template has no quotes of its own here, and every space in it counts.
	_, isLiteral := was.(*hclsyntax.LiteralValueExpr)
	_, isTemplate := was.(*hclsyntax.TemplateExpr)
	return !isLiteral && !isTemplate && !c.files.was.JSON && slices.EqualFunc(tokens(before), tokens(after), bytes.Equal)
}

func tokens(src []byte) [][]byte {
	all, _ := hclsyntax.LexExpression(src, "", hcl.InitialPos)
	var significant [][]byte
	for _, token := range all {
		if token.Type != hclsyntax.TokenNewline && token.Type != hclsyntax.TokenComment {
			significant = append(significant, token.Bytes)
		}
	}
	return significant
}

// rewritten reports whether an expression changed only where it refers to what the step names. So
//
//	{ id = data.terraform_remote_state.vpc.outputs.id, port = 80 }
//
// may become { id = local.vpc_id, port = 80 }, and its port must stay.
func (c codeComparison) rewritten(was, now hclsyntax.Expression) bool {
	wasShape, wasParts := parts(was)
	nowShape, nowParts := parts(now)
	if wasShape == "" || wasShape != nowShape || len(wasParts) != len(nowParts) {
		return c.refersToNamed(was) && c.refersToNamed(now) || c.sameText(was, now)
	}
	return slices.EqualFunc(wasParts, nowParts, c.rewritten)
}

// parts takes apart the expressions that a rewritten reference leaves in place around it. The shape is "" for any
// other: a reference's own selections are rewritten with it, and a for expression may have its names changed.
func parts(expr hclsyntax.Expression) (shape string, operands []hclsyntax.Expression) {
	switch expr := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return "()", []hclsyntax.Expression{expr.Expression}
	case *hclsyntax.TemplateExpr:
		return `""`, expr.Parts
	case *hclsyntax.TupleConsExpr:
		return "[]", expr.Exprs
	case *hclsyntax.ConditionalExpr:
		return "?:", []hclsyntax.Expression{expr.Condition, expr.TrueResult, expr.FalseResult}
	case *hclsyntax.ObjectConsExpr:
		for _, item := range expr.Items {
			operands = append(operands, item.KeyExpr, item.ValueExpr)
		}
		return "{}", operands
	case *hclsyntax.FunctionCallExpr:
		if expr.ExpandFinal {
			return expr.Name + "(...)", expr.Args
		}
		return expr.Name + "()", expr.Args
	}
	return "", nil
}

func (c codeComparison) refersToNamed(node hclsyntax.Node) bool {
	return len(c.names) > 0 && slices.ContainsFunc(syntax.RefsIn(node), func(ref *syntax.Ref) bool {
		name := ref.Name(0) + "." + ref.Name(1)
		if ref.Name(0) == "data" {
			name += "." + ref.Name(2)
		}
		return c.names[Name(name)]
	})
}

// sameDependsOn lets a list lose the blocks that the step names, and go with the last of them.
func (c codeComparison) sameDependsOn(attr attributePair) bool {
	others := func(attr *hclsyntax.Attribute) []hclsyntax.Expression {
		if attr == nil {
			return nil
		}
		list, ok := attr.Expr.(*hclsyntax.TupleConsExpr)
		if !ok {
			return []hclsyntax.Expression{attr.Expr}
		}
		return slices.DeleteFunc(slices.Clone(list.Exprs), func(entry hclsyntax.Expression) bool {
			return c.refersToNamed(entry)
		})
	}
	return slices.EqualFunc(others(attr.was), others(attr.now), c.sameText)
}
