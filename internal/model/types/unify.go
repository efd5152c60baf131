package types

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// unified is the shape of values that are converted to one type, apart from its own nulls.
func unified(shapes ...Shape) Shape {
	types, known := typesOf(shapes)
	if !known {
		return Shape{}
	}
	typ, _ := convert.UnifyUnsafe(types)
	if typ == cty.NilType || typ.HasDynamicTypes() {
		return Shape{}
	}
	return Of(typ).withHoles(slices.ContainsFunc(shapes, Shape.hasHoles))
}

// conditional follows HCL: the branches are converted to one type, unless the one not taken fails or is a bare null.
func (s scope) conditional(expr *hclsyntax.ConditionalExpr) Shape {
	yes, no := s.infer(expr.TrueResult), s.infer(expr.FalseResult)
	yesFirm := alwaysTyped(expr.TrueResult) && !yes.mayBeBare()
	noFirm := alwaysTyped(expr.FalseResult) && !no.mayBeBare()
	result := converted(yes, no, yesFirm, noFirm)
	result.nulls = nullsBeside(yes, noFirm) | nullsBeside(no, yesFirm)
	return result
}

// nullsBeside gives the nulls that a branch can yield. In on ? aws_eip.nat[0].id : null, the null is a string while
// the instance exists, and has no type when it does not.
func nullsBeside(branch Shape, otherFirm bool) nulls {
	switch {
	case !branch.MayBeNull():
		return 0
	case branch.mayBeBare() && !otherFirm:
		return anyNull
	}
	return typedNull
}

// converted is what either branch becomes. A firm branch has its type whether or not it is taken.
func converted(yes, no Shape, yesFirm, noFirm bool) Shape {
	types, known := typesOf([]Shape{yes.notNull(), no.notNull()})
	switch {
	case yes.notNull().kind == never || no.notNull().kind == never || known && types[0].Equals(types[1]):
		return join(yes, no)
	case yes.isString() && yesFirm, no.isString() && noFirm:
		return stringShape
	case known && yesFirm && noFirm:
		return unified(yes, no)
	case yes.isPrimitive() && no.isPrimitive():
		return Shape{kind: plain}
	case yes.isSequence() && no.isSequence():
		return sequenceOf(Shape{})
	case yes.isMapping() && no.isMapping():
		return mappingOf(Shape{})
	}
	return Shape{}
}

// alwaysTyped is true of what cannot fail, and of a template, which is a string even when it does.
func alwaysTyped(expr hclsyntax.Expression) bool {
	_, variable := syntax.NameUnder("var", expr)
	_, local := syntax.NameUnder("local", expr)
	_, template := syntax.Bare(expr).(*hclsyntax.TemplateExpr)
	if variable || local || template {
		return true
	}
	value, err := eval.Constant(expr)
	return err == nil && len(syntax.RefsIn(expr)) == 0 && eval.Known(value)
}

// coalesced is the result of coalesce, which converts its arguments to one type. A bare null has no say in that:
// coalesce(try(var.ports.db, null), 5432) is a string or a number.
func coalesced(args []Shape) Shape {
	if slices.ContainsFunc(args, func(arg Shape) bool { return arg.isString() && !arg.mayBeBare() }) {
		return stringShape
	}
	values := slices.DeleteFunc(slices.Clone(args), func(arg Shape) bool { return arg.kind == null })
	if all(values, Shape.isPrimitive) {
		return join(values...).notNull()
	}
	return unified(args...)
}

func all(shapes []Shape, test func(Shape) bool) bool {
	return !slices.ContainsFunc(shapes, func(shape Shape) bool { return !test(shape) })
}

var collectionTypes = map[string]func(cty.Type) cty.Type{
	"tolist":   cty.List,
	"distinct": cty.List,
	"toset":    cty.Set,
	"tomap":    cty.Map,
}

// collected is the result of tolist and its kin. A tuple or an object gives it an element type only by holding a
// value, so toset(aws_eip.nat[*].id) has none while there is no instance.
func collected(function string, from Shape) Shape {
	collection := collectionTypes[function]
	open := collection(cty.DynamicPseudoType)
	var result Shape
	switch element := from.At(AnyKey); {
	case from.kind == typed && from.isCollection():
		result = Of(collection(from.typ.ElementType())).withHoles(from.holes)
	case from.kind != loose && !from.isTuple() && !from.isObject():
		result = Of(open)
	default:
		typ, known := elementType(from)
		switch {
		case known:
			result = Of(collection(typ)).withHoles(from.hasHoles())
		case element.kind == never, element.isPrimitive() && element.PlainPart():
			// A bare null takes the type of its neighbours, if it has any.
			result = Shape{kind: loose, typ: open, elements: []Shape{element.orNull(element.MayBeNull())}}
		default:
			result = Of(open)
		}
	}
	result.filled = from.isFilled()
	if from.kind == typed && !from.mayBeBare() {
		return result.or(from.nulls)
	}
	// Any other null becomes one of a type that is not the result's.
	if from.MayBeNull() {
		return result.or(anyNull)
	}
	return result
}

// elementType gives the one type to which the parts of a tuple or an object are converted.
func elementType(from Shape) (cty.Type, bool) {
	if !from.isFilled() {
		return cty.NilType, false
	}
	parts := from.parts()
	firm := slices.DeleteFunc(slices.Clone(parts), Shape.mayBeBare)
	typ, known := unified(firm...).Type()
	// In ["a", null] the null becomes a string. In [1, try(var.name, null)] the type depends on the value.
	follows := func(part Shape) bool {
		same := part.kind == null || part.isPrimitive() && part.typ == typ
		return !part.mayBeBare() || typ.IsPrimitiveType() && same
	}
	return typ, known && all(parts, follows)
}

// combinedSets is the result of setunion and its kin.
func combinedSets(args []Shape) Shape {
	isTyped := func(arg Shape) bool { return arg.kind == typed || arg.isFilled() }
	ofStrings := func(arg Shape) bool {
		element := arg.At(AnyKey)
		return !arg.MayBeNull() && (element.kind == never || element.isString() && !element.mayBeBare())
	}
	if all(args, ofStrings) && slices.ContainsFunc(args, isTyped) {
		return Of(cty.Set(cty.String)).withHoles(slices.ContainsFunc(args, Shape.hasHoles))
	}
	if all(args, Shape.isSet) {
		return unified(args...)
	}
	return Shape{}
}
