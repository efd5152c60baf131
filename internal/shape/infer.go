package shape

import (
	"maps"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/syntax"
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

// ofValue gives the shape of an evaluated value.
func ofValue(value cty.Value) Shape {
	switch typ := value.Type(); {
	case value.IsNull() && typ == cty.DynamicPseudoType:
		return Shape{kind: null}
	case value.IsNull():
		return Of(typ).orNull(true)
	case eval.IsSymbol(value) || value.CanIterateElements() && !eval.Countable(value):
		return Shape{}
	case typ.IsObjectType():
		fields := map[string]Shape{}
		for name, field := range value.AsValueMap() {
			fields[name] = ofValue(field)
		}
		return Shape{kind: object, fields: fields}
	case typ.IsTupleType():
		shape := Shape{kind: tuple}
		for _, element := range value.Elements() {
			shape.elements = append(shape.elements, ofValue(element))
		}
		return shape
	case typ.IsCollectionType() && !eval.Known(value):
		return Shape{}
	default:
		return Of(typ)
	}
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

func (s scope) splat(expr *hclsyntax.SplatExpr) Shape {
	source := s.infer(expr.Source)
	collection := source.kind == typed && (source.typ.IsListType() || source.typ.IsSetType())
	if s.element = source; collection || source.isSequence() {
		s.element = source.At(AnyKey)
	}
	each := s.infer(expr.Each)
	if typ, ok := each.Type(); ok && collection && !source.nullable {
		return Of(cty.List(typ))
	}
	if collection || source.kind == unknown || source.kind == tupleOf && s.element.kind == unknown {
		return sequenceOf(Shape{})
	}
	return sequenceOf(each)
}

func (s scope) loop(expr *hclsyntax.ForExpr) Shape {
	collection := s.infer(expr.CollExpr)
	copies := expr.KeyExpr != nil && !expr.Group && hcl.ExprAsKeyword(expr.KeyExpr) == expr.KeyVar && hcl.ExprAsKeyword(expr.ValExpr) == expr.ValVar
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
	switch {
	case expr.KeyExpr == nil:
		return sequenceOf(value)
	case expr.Group:
		return mappingOf(sequenceOf(value))
	}
	return mappingOf(value)
}

// conditional follows HCL: the branches are converted to one type, unless the one not taken fails.
func (s scope) conditional(expr *hclsyntax.ConditionalExpr) Shape {
	yes, no := s.infer(expr.TrueResult), s.infer(expr.FalseResult)
	nullable := yes.MayBeNull() || no.MayBeNull()
	types, known := typesOf([]Shape{yes, no})
	switch {
	case yes.kind == null || no.kind == null || known && types[0].Equals(types[1]):
		return join(yes, no)
	case isString(yes) && !mayFail(expr.TrueResult), isString(no) && !mayFail(expr.FalseResult):
		return stringShape.orNull(nullable)
	case known && !mayFail(expr.TrueResult) && !mayFail(expr.FalseResult):
		if unified, _ := convert.UnifyUnsafe(types); unified != cty.NilType {
			return Of(unified).orNull(nullable)
		}
	case yes.isSequence() && no.isSequence():
		return sequenceOf(Shape{}).orNull(nullable)
	case yes.isMapping() && no.isMapping():
		return mappingOf(Shape{}).orNull(nullable)
	case known && types[0].IsPrimitiveType() && types[1].IsPrimitiveType():
		return Shape{kind: plain, nullable: nullable}
	}
	return Shape{}
}

func isString(s Shape) bool { return s.kind == typed && s.typ == cty.String }

// mayFail is false only for constants, and for bare variables and locals.
func mayFail(expr hclsyntax.Expression) bool {
	_, variable := syntax.NameUnder("var", expr)
	_, local := syntax.NameUnder("local", expr)
	return !variable && !local && len(syntax.RefsIn(expr)) > 0
}
