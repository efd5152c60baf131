package syntax

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

var keywords = map[string]cty.Value{"true": cty.True, "false": cty.False, "null": cty.NullVal(cty.DynamicPseudoType)}

// simple builds an expression of nothing but strings, numbers, references, calls, lists and objects. It gives nil for
// any other, and may then have stopped anywhere in it.
func (b *builder) simple() hclsyntax.Expression {
	var expr hclsyntax.Expression
	switch c := b.next(); {
	case c == '"':
		expr = b.buildTemplate()
	case c == '[':
		expr = b.buildTuple()
	case c == '{':
		expr = b.buildObject()
	case isDigit(c):
		expr = b.buildNumber()
	case isLetter(c):
		expr = b.buildNamed()
	}
	// An operator, an index or a ... makes it part of something more. The = of an object's entry does not.
	if c := b.next(); strings.IndexByte(".[?!<>&|+-*/%", c) >= 0 || c == '=' && b.byteAt(1) == '=' {
		return nil
	}
	return expr
}

func (b *builder) buildNumber() hclsyntax.Expression {
	start := b.pos()
	b.number()
	value, _ := cty.ParseNumberVal(b.text[start.Byte:b.at])
	return &hclsyntax.LiteralValueExpr{Val: value, SrcRange: b.since(start)}
}

// buildNamed builds what starts with a name: f(x), true or var.x.
func (b *builder) buildNamed() hclsyntax.Expression {
	name, where := b.name()
	if b.next() == '(' {
		call := &hclsyntax.FunctionCallExpr{Name: name, NameRange: where, OpenParenRange: b.symbol()}
		var ok bool
		if call.Args, ok = b.buildList(')'); !ok {
			return nil
		}
		call.CloseParenRange = b.symbol()
		return call
	}
	if value, ok := keywords[name]; ok {
		return &hclsyntax.LiteralValueExpr{Val: value, SrcRange: where}
	}
	traversal := hcl.Traversal{hcl.TraverseRoot{Name: name, SrcRange: where}}
	for b.next() == '.' && isLetter(b.byteAt(1)) {
		dot := b.symbol()
		step, _ := b.name()
		traversal = append(traversal, hcl.TraverseAttr{Name: step, SrcRange: b.since(dot.Start)})
	}
	return &hclsyntax.ScopeTraversalExpr{Traversal: traversal, SrcRange: traversal.SourceRange()}
}

// buildList builds the expressions up to a closing bracket, which it leaves.
func (b *builder) buildList(closing byte) (list []hclsyntax.Expression, ok bool) {
	ok = b.inside(true, func() bool {
		if b.keyword("for") {
			return false
		}
		for b.next() != closing {
			expr := b.simple()
			if expr == nil {
				return false
			}
			list = append(list, expr)
			b.take(",")
		}
		return true
	})
	return list, ok
}

func (b *builder) buildTuple() hclsyntax.Expression {
	open := b.symbol()
	elements, ok := b.buildList(']')
	if !ok {
		return nil
	}
	return &hclsyntax.TupleConsExpr{Exprs: elements, OpenRange: open, SrcRange: hcl.RangeBetween(open, b.symbol())}
}

func (b *builder) buildObject() hclsyntax.Expression {
	object := &hclsyntax.ObjectConsExpr{OpenRange: b.symbol()}
	if !b.inside(false, func() bool { return b.buildEntries(object) }) {
		return nil
	}
	object.SrcRange = b.since(object.OpenRange.Start)
	return object
}

func (b *builder) buildEntries(object *hclsyntax.ObjectConsExpr) bool {
	for b.blankLines(); !b.take("}"); b.blankLines() {
		if b.keyword("for") {
			return false
		}
		key := b.simple()
		if key == nil {
			return false
		}
		b.symbol()
		value := b.simple()
		if value == nil {
			return false
		}
		wrapped := &hclsyntax.ObjectConsKeyExpr{Wrapped: key}
		object.Items = append(object.Items, hclsyntax.ObjectConsItem{KeyExpr: wrapped, ValueExpr: value})
		b.take(",")
	}
	return true
}

func (b *builder) buildTemplate() hclsyntax.Expression {
	start := b.symbol().Start
	startsInterpolated := b.byteAt(0) == '$'
	var parts []hclsyntax.Expression
	for b.byteAt(0) != '"' {
		part := b.buildPart()
		if part == nil {
			return nil
		}
		parts = append(parts, part)
	}
	b.at++
	// Even "" has a part, which the parser places after the quotes.
	if len(parts) == 0 {
		parts = append(parts, &hclsyntax.LiteralValueExpr{Val: cty.StringVal(""), SrcRange: b.since(b.pos())})
	}
	if startsInterpolated && len(parts) == 1 {
		return &hclsyntax.TemplateWrapExpr{Wrapped: parts[0], SrcRange: b.since(start)}
	}
	return &hclsyntax.TemplateExpr{Parts: parts, SrcRange: b.since(start)}
}

// buildPart builds an interpolation, or the text up to one. It gives nil at what may be an escape.
func (b *builder) buildPart() (part hclsyntax.Expression) {
	if strings.HasPrefix(b.text[b.at:], "${") {
		b.at += len("${")
		b.inside(true, func() bool {
			part = b.simple()
			return b.take("}")
		})
		return part
	}
	start := b.pos()
	b.at += strings.IndexAny(b.text[b.at:], `"$%\`)
	if b.byteAt(0) != '"' && !strings.HasPrefix(b.text[b.at:], "${") {
		return nil
	}
	return &hclsyntax.LiteralValueExpr{Val: cty.StringVal(b.text[start.Byte:b.at]), SrcRange: b.since(start)}
}
