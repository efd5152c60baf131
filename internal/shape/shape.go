package shape

import (
	"maps"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/syntax"
)

// AnyKey selects whichever element of a collection.
const AnyKey = "*"

type kind uint8

const (
	unknown kind = iota
	null
	// typed is a primitive, list, set or map whose whole type is known.
	typed
	object
	tuple
	// objectOf and tupleOf have any number of elements of one shape. With an unknown element
	// they also stand for a map or a list: all that is known is that it is no set.
	objectOf
	tupleOf
	// plain is any value that JSON carries unchanged.
	plain
	resource
)

// Shape is what is known of a value's type. The zero Shape knows nothing.
type Shape struct {
	kind     kind
	typ      cty.Type
	fields   map[string]Shape
	elements []Shape
	// attribute looks up an attribute of a resource.
	attribute func(name string) Shape
	nullable  bool
}

var (
	stringShape = Of(cty.String)
	numberShape = Of(cty.Number)
	boolShape   = Of(cty.Bool)
)

// Of gives the shape of a type.
func Of(typ cty.Type) Shape {
	switch {
	case typ.IsObjectType():
		fields := map[string]Shape{}
		for name, field := range typ.AttributeTypes() {
			fields[name] = Of(field).orNull(typ.AttributeOptional(name))
		}
		return Shape{kind: object, fields: fields}
	case typ.IsTupleType():
		shape := Shape{kind: tuple}
		for _, element := range typ.TupleElementTypes() {
			shape.elements = append(shape.elements, Of(element))
		}
		return shape
	case !typ.HasDynamicTypes():
		return Shape{kind: typed, typ: typ.WithoutOptionalAttributesDeep()}
	case typ.IsListType():
		return sequenceOf(Shape{})
	case typ.IsMapType():
		return mappingOf(Shape{})
	}
	return Shape{}
}

func sequenceOf(element Shape) Shape { return Shape{kind: tupleOf, elements: []Shape{element}} }
func mappingOf(element Shape) Shape  { return Shape{kind: objectOf, elements: []Shape{element}} }

func (s Shape) orNull(nullable bool) Shape {
	s.nullable = s.nullable || nullable
	return s
}

// MayBeNull reports whether the value could be null, which for an output means absent.
func (s Shape) MayBeNull() bool { return s.nullable || s.kind == unknown || s.kind == null }

// Null reports whether the value is always null.
func (s Shape) Null() bool { return s.kind == null }

// Type gives the value's type, if it is known and a variable can declare it.
func (s Shape) Type() (cty.Type, bool) {
	switch s.kind {
	case typed:
		return s.typ, declarable(s.typ)
	case object:
		attributes := map[string]cty.Type{}
		for name, field := range s.fields {
			var ok bool
			if attributes[name], ok = field.Type(); !ok {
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
		if types[i], ok = shape.Type(); !ok {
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
		return !slices.ContainsFunc(typ.TupleElementTypes(), func(element cty.Type) bool { return !declarable(element) })
	case typ.IsObjectType():
		for name, field := range typ.AttributeTypes() {
			if !syntax.IsIdentifier(name) || name == "for" || !declarable(field) {
				return false
			}
		}
	}
	return true
}

// Plain reports whether the value comes back from JSON with the type that it had.
// A list, set or map does not, and nor does a null that had a type.
func (s Shape) Plain() bool {
	switch s.kind {
	case null, plain:
		return true
	case typed:
		return s.typ.IsPrimitiveType()
	case object, tuple, objectOf, tupleOf:
		return !slices.ContainsFunc(s.parts(), func(part Shape) bool { return !part.Plain() || part.nullable })
	default:
		return false
	}
}

// MayBeSet reports whether the value itself could be a set.
func (s Shape) MayBeSet() bool { return s.kind == unknown || s.kind == typed && s.typ.IsSetType() }

func (s Shape) parts() []Shape {
	if s.kind != object {
		return s.elements
	}
	var parts []Shape
	for _, name := range slices.Sorted(maps.Keys(s.fields)) {
		parts = append(parts, s.fields[name])
	}
	return parts
}

func (s Shape) isSequence() bool {
	return s.kind == tuple || s.kind == tupleOf || s.kind == typed && s.typ.IsListType()
}

func (s Shape) isMapping() bool {
	return s.kind == object || s.kind == objectOf || s.kind == typed && s.typ.IsMapType()
}

// At gives the shape of what a key selects.
func (s Shape) At(key string) Shape {
	switch s.kind {
	case typed:
		if s.typ.IsCollectionType() {
			return Of(s.typ.ElementType())
		}
	case object:
		if key != AnyKey {
			return s.fields[key]
		}
		return join(s.parts()...)
	case tuple:
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(s.elements) {
			return s.elements[i]
		}
		return join(s.elements...)
	case objectOf, tupleOf:
		return s.elements[0]
	case plain:
		return s
	case resource:
		return s.attribute(key)
	default:
	}
	return Shape{}
}

// join gives what is known of a value that is one of several, with no conversion between them.
func join(shapes ...Shape) Shape {
	joined := Shape{kind: null}
	for i, next := range shapes {
		nullable := i > 0 && joined.MayBeNull() || next.MayBeNull()
		joined = joinTwo(joined, next)
		joined.nullable = nullable && joined.kind != null
	}
	return joined
}

func joinTwo(a, b Shape) Shape {
	typeA, knownA := a.Type()
	typeB, knownB := b.Type()
	switch {
	case a.kind == null:
		return b
	case b.kind == null, knownA && knownB && typeA.Equals(typeB):
		return a
	case a.isSequence() && b.isSequence():
		return sequenceOf(joinParts(a, b))
	case a.isMapping() && b.isMapping():
		return mappingOf(joinParts(a, b))
	case a.Plain() && b.Plain():
		return Shape{kind: plain}
	}
	return Shape{}
}

// joinParts keeps an element's shape only for tuples and objects, since it then also claims that the whole is one.
func joinParts(a, b Shape) Shape {
	if a.kind == typed || b.kind == typed {
		return Shape{}
	}
	return join(slices.Concat(a.parts(), b.parts())...)
}
