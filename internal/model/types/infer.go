package types

import (
	"maps"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// scope is a frame, and the names that for expressions and repeated blocks add to it.
type scope struct {
	*frame
	names map[string]Shape
	// element is the current element of a splat.
	element Shape
}

func (s scope) with(name string, shape Shape) scope {
	s.names = maps.Clone(s.names)
	if s.names == nil {
		s.names = map[string]Shape{}
	}
	s.names[name] = shape
	return s
}

func (s scope) inferAll(exprs []hclsyntax.Expression) []Shape {
	shapes := make([]Shape, len(exprs))
	for i, expr := range exprs {
		shapes[i] = s.infer(expr)
	}
	return shapes
}

func (s scope) infer(expr hclsyntax.Expression) Shape {
	switch expr := syntax.Bare(expr).(type) {
	case *hclsyntax.LiteralValueExpr:
		return ofValue(expr.Val)
	case *hclsyntax.TemplateExpr, *hclsyntax.TemplateJoinExpr:
		return stringShape
	case *hclsyntax.BinaryOpExpr:
		return Of(expr.Op.Type)
	case *hclsyntax.UnaryOpExpr:
		return Of(expr.Op.Type)
	case *hclsyntax.TupleConsExpr:
		return Shape{kind: tuple, elements: s.inferAll(expr.Exprs)}
	case *hclsyntax.ObjectConsExpr:
		return s.object(expr)
	case *hclsyntax.ScopeTraversalExpr:
		if bound, ok := s.names[expr.Traversal.RootName()]; ok {
			return traverse(bound, expr.Traversal[1:])
		}
		return s.reference(expr.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		return traverse(s.infer(expr.Source), expr.Traversal)
	case *hclsyntax.IndexExpr:
		return s.infer(expr.Collection).At(AnyKey)
	case *hclsyntax.AnonSymbolExpr:
		return s.element
	case *hclsyntax.SplatExpr:
		return s.splat(expr)
	case *hclsyntax.ForExpr:
		return s.loop(expr)
	case *hclsyntax.ConditionalExpr:
		return s.conditional(expr)
	case *hclsyntax.FunctionCallExpr:
		return s.call(expr)
	}
	return Shape{}
}

func traverse(shape Shape, steps hcl.Traversal) Shape {
	for _, step := range steps {
		if index, ok := step.(hcl.TraverseIndex); ok {
			shape = shape.At(eval.Text(index.Key))
		} else {
			shape = shape.At(syntax.StepName(step))
		}
	}
	return shape
}

func (s scope) object(expr *hclsyntax.ObjectConsExpr) Shape {
	fields, static := map[string]Shape{}, true
	var values []Shape
	for _, item := range expr.Items {
		name, ok := syntax.KeyName(item.KeyExpr)
		fields[name], static = s.infer(item.ValueExpr), static && ok
		values = append(values, fields[name])
	}
	if !static {
		return mappingOf(join(values...))
	}
	return Shape{kind: object, fields: fields}
}

// splat gives a list for a list or a set, and a tuple for anything else.
func (s scope) splat(expr *hclsyntax.SplatExpr) Shape {
	source := s.infer(expr.Source)
	many := source.isSequence() || source.isSet()
	s.element = source.notNull()
	if many || source.kind == plain {
		s.element = source.At(AnyKey)
	}
	each := s.infer(expr.Each)
	// null[*] is the empty tuple.
	filled := many && source.isFilled() && !source.mayBeBare()
	typ, known := each.firmType()
	switch {
	case many && source.kind == typed && known && !source.mayBeBare():
		return Of(cty.List(typ)).withHoles(each.holdsNull()).filledIf(filled)
	case many && !source.isTuple(), source.kind == unknown:
		return sequenceOf(Shape{})
	}
	return sequenceOf(each).filledIf(filled)
}

func (s scope) loop(expr *hclsyntax.ForExpr) Shape {
	collection := s.infer(expr.CollExpr)
	copies := expr.KeyExpr != nil && !expr.Group &&
		hcl.ExprAsKeyword(expr.KeyExpr) == expr.KeyVar && hcl.ExprAsKeyword(expr.ValExpr) == expr.ValVar
	if copies && collection.kind == object {
		// A filtered copy: each field keeps its shape, though not the whole its type.
		return Shape{kind: resource, attribute: collection.At}
	}
	var key Shape
	switch {
	case collection.isSequence():
		key = numberShape
	case collection.isMapping():
		key = stringShape
	}
	value := s.with(expr.KeyVar, key).with(expr.ValVar, collection.At(AnyKey)).infer(expr.ValExpr)
	filled := collection.isFilled() && expr.CondExpr == nil
	switch {
	case expr.KeyExpr == nil:
		return sequenceOf(value).filledIf(filled)
	case expr.Group:
		return mappingOf(sequenceOf(value).filledIf(true)).filledIf(filled)
	}
	return mappingOf(value).filledIf(filled)
}
