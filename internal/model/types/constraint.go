package types

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// Constraint gives the type of a variable that turns the value's JSON back into the very value. It is Type, with any
// in the places where the type varies with the value and JSON tells which it is:
//
//	toset(aws_eip.nat[*].id)                                     set(any)
//	{ zones = var.zones, nat = one(aws_nat_gateway.main[*].id) } object({ zones = list(string), nat = any })
//
// It reports false where there is none, and for a Plain value of no fixed type, which needs none.
func (s Shape) Constraint() (cty.Type, bool) {
	if typ, ok := s.Type(); ok || s.Plain() {
		return typ, ok
	}
	switch s.kind {
	case loose:
		return s.typ, true
	case object:
		attributes := map[string]cty.Type{}
		for name, field := range s.fields {
			typ, ok := field.partConstraint()
			if !ok {
				return cty.NilType, false
			}
			attributes[name] = typ
		}
		return cty.Object(attributes), declarable(cty.Object(attributes))
	default:
		return cty.NilType, false
	}
}

func (s Shape) partConstraint() (cty.Type, bool) {
	if typ, ok := s.firmType(); ok {
		return typ, true
	}
	if s.PlainPart() {
		return cty.DynamicPseudoType, true
	}
	typ, ok := s.Constraint()
	return typ, ok && !s.MayBeNull()
}

// firmType is Type, where a null would have that type too.
func (s Shape) firmType() (cty.Type, bool) {
	typ, ok := s.Type()
	return typ, ok && !s.mayBeBare()
}

// Type gives the type that the value has unless it is null, if that is known and a variable can declare it.
func (s Shape) Type() (cty.Type, bool) {
	switch s.kind {
	case typed:
		return s.typ, declarable(s.typ)
	case object:
		attributes := map[string]cty.Type{}
		for name, field := range s.fields {
			var ok bool
			if attributes[name], ok = field.firmType(); !ok {
				return cty.NilType, false
			}
		}
		return cty.Object(attributes), declarable(cty.Object(attributes))
	case tuple:
		types, ok := typesOf(s.elements)
		return cty.Tuple(types), ok
	default:
		return cty.NilType, false
	}
}

func typesOf(shapes []Shape) ([]cty.Type, bool) {
	types := make([]cty.Type, len(shapes))
	for i, shape := range shapes {
		var ok bool
		if types[i], ok = shape.firmType(); !ok {
			return nil, false
		}
	}
	return types, true
}

// declarable is false for an object type with a key that a type constraint cannot spell.
func declarable(typ cty.Type) bool {
	switch {
	case typ.IsCollectionType():
		return declarable(typ.ElementType())
	case typ.IsTupleType():
		return !slices.ContainsFunc(typ.TupleElementTypes(), func(part cty.Type) bool { return !declarable(part) })
	case typ.IsObjectType():
		for name, field := range typ.AttributeTypes() {
			if !syntax.IsIdentifier(name) || name == "for" || !declarable(field) {
				return false
			}
		}
	}
	return true
}
