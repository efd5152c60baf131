package syntax

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Literal gives the text of an expression that is a plain string.
func Literal(expr hclsyntax.Expression) (string, bool) {
	if template, ok := expr.(*hclsyntax.TemplateExpr); ok {
		text := ""
		for _, part := range template.Parts {
			piece, ok := Literal(part)
			if !ok {
				return "", false
			}
			text += piece
		}
		return text, true
	}
	literal, ok := expr.(*hclsyntax.LiteralValueExpr)
	if ok && literal.Val.Type() == cty.String && literal.Val.IsKnown() {
		return literal.Val.AsString(), true
	}
	return "", false
}

// LiteralAttribute is Literal for a body's attribute. It gives "" when there is none.
func LiteralAttribute(body *hclsyntax.Body, name string) string {
	if attr, ok := body.Attributes[name]; ok {
		text, _ := Literal(attr.Expr)
		return text
	}
	return ""
}

// KeyName gives an object key that is a bare word or a plain string.
func KeyName(key hclsyntax.Expression) (string, bool) {
	if wrapper, ok := key.(*hclsyntax.ObjectConsKeyExpr); ok {
		if word := hcl.ExprAsKeyword(wrapper.Wrapped); word != "" && !wrapper.ForceNonLiteral {
			return word, true
		}
		key = wrapper.Wrapped
	}
	return Literal(key)
}

// Bare strips the parentheses and the "${...}" around an expression.
func Bare(expr hclsyntax.Expression) hclsyntax.Expression {
	switch wrapper := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return Bare(wrapper.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return Bare(wrapper.Wrapped)
	}
	return expr
}

// NameUnder gives n for an expression that is exactly root.n.
func NameUnder(root string, expr hclsyntax.Expression) (string, bool) {
	ref, ok := Bare(expr).(*hclsyntax.ScopeTraversalExpr)
	if !ok || len(ref.Traversal) != 2 || ref.Traversal.RootName() != root {
		return "", false
	}
	return StepName(ref.Traversal[1]), true
}

// IsNull reports whether an expression is the keyword null.
func IsNull(expr hclsyntax.Expression) bool {
	literal, ok := Bare(expr).(*hclsyntax.LiteralValueExpr)
	return ok && literal.Val.IsNull()
}

// IsIdentifier is hclsyntax.ValidIdentifier, without starting the lexer for a name in ASCII.
func IsIdentifier(name string) bool {
	word := (&skimmer{src: []byte(name)}).word()
	return name != "" && len(word) == len(name) || hclsyntax.ValidIdentifier(name)
}

// Entry gives the entry that an object has for a name, or nil, also for any other expression. Of two, the last wins.
func Entry(expr hclsyntax.Expression, name string) *hclsyntax.ObjectConsItem {
	if object, ok := expr.(*hclsyntax.ObjectConsExpr); ok {
		for i, item := range slices.Backward(object.Items) {
			if key, _ := KeyName(item.KeyExpr); key == name {
				return &object.Items[i]
			}
		}
	}
	return nil
}
