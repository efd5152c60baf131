package types

import (
	"maps"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"
)

// AnyKey selects whichever element of a collection.
const AnyKey = "*"

type kind uint8

const (
	unknown kind = iota
	// never is what has no value: an element of an empty tuple, or a reference that fails.
	never
	// null is always a null of no type.
	null
	// typed is a primitive, list, set or map whose whole type is known.
	typed
	// loose is a list, set or map of one primitive type, which has no element type while it holds no value.
	loose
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

// nulls says which nulls a value may be. A state stores the type of a null, and JSON does not.
type nulls uint8

const (
	// typedNull has the type of the shape, as an unset variable of type string has.
	typedNull nulls = 1 << iota
	// bareNull has no type, as the keyword has none.
	bareNull
	anyNull = typedNull | bareNull
)

// Shape is what is known of a value's type. The zero Shape knows nothing.
type Shape struct {
	kind     kind
	typ      cty.Type
	fields   map[string]Shape
	elements []Shape
	// attribute looks up an attribute of a resource.
	attribute func(name string) Shape
	nulls     nulls
	// holes says that a typed collection may hold a null, at any depth.
	holes bool
	// filled says that a collection has at least one element.
	filled bool
}

var (
	stringShape = Of(cty.String)
	numberShape = Of(cty.Number)
	boolShape   = Of(cty.Bool)
)

// Of gives the shape of a type whose values hold no null.
func Of(typ cty.Type) Shape {
	switch {
	case typ.IsObjectType():
		fields := map[string]Shape{}
		for name, field := range typ.AttributeTypes() {
			fields[name] = Of(field)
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

func (s Shape) or(more nulls) Shape {
	s.nulls |= more
	return s
}

func (s Shape) orNull(nullable bool) Shape {
	if nullable {
		return s.or(typedNull)
	}
	return s
}

func (s Shape) notNull() Shape {
	if s.kind == null {
		return Shape{kind: never}
	}
	s.nulls = 0
	return s
}

func (s Shape) filledIf(filled bool) Shape {
	s.filled = filled
	return s
}

// withHoles lets every part of a value of known type be null.
func (s Shape) withHoles(holes bool) Shape {
	if !holes {
		return s
	}
	s.holes = s.kind == typed && s.typ.IsCollectionType()
	s.fields, s.elements = maps.Clone(s.fields), slices.Clone(s.elements)
	for name, field := range s.fields {
		s.fields[name] = field.withHoles(true).or(typedNull)
	}
	for i, element := range s.elements {
		s.elements[i] = element.withHoles(true).or(typedNull)
	}
	return s
}

// hasHoles reports whether a part of the value could be null.
func (s Shape) hasHoles() bool {
	opaque := s.kind == unknown || s.kind == plain || s.kind == resource
	return opaque || s.holes || slices.ContainsFunc(s.parts(), Shape.holdsNull)
}

func (s Shape) holdsNull() bool { return s.MayBeNull() || s.hasHoles() }

func (s Shape) possibleNulls() nulls {
	switch s.kind {
	case unknown:
		return anyNull
	case null:
		return bareNull
	default:
		return s.nulls
	}
}

// MayBeNull reports whether the value could be null, which for an output means absent.
func (s Shape) MayBeNull() bool { return s.possibleNulls() != 0 }

func (s Shape) mayBeBare() bool { return s.possibleNulls()&bareNull != 0 }

func (s Shape) isFilled() bool {
	return s.filled || (s.kind == tuple || s.kind == object) && len(s.parts()) > 0
}

// Null reports whether the value is always null.
func (s Shape) Null() bool { return s.kind == null }

// Plain reports whether a value that is not null comes back from JSON with the type that it had.
// A list, set or map does not, and nor does a value that holds a null with a type.
func (s Shape) Plain() bool {
	switch s.kind {
	case never, null, plain:
		return true
	case typed:
		return s.typ.IsPrimitiveType()
	case object, tuple, objectOf, tupleOf:
		return !slices.ContainsFunc(s.parts(), func(part Shape) bool { return !part.PlainPart() })
	default:
		return false
	}
}

// PlainPart is Plain for a part of an output, which unlike the whole is stored when it is null.
func (s Shape) PlainPart() bool { return s.Plain() && s.nulls&typedNull == 0 }

// MayBeSet reports whether the value itself could be a set.
func (s Shape) MayBeSet() bool { return s.kind == unknown || s.isSet() }

func (s Shape) isCollection() bool {
	return s.kind == loose || s.kind == typed && s.typ.IsCollectionType()
}
func (s Shape) isPrimitive() bool { return s.kind == typed && s.typ.IsPrimitiveType() }
func (s Shape) isString() bool    { return s.kind == typed && s.typ == cty.String }
func (s Shape) isSet() bool       { return s.isCollection() && s.typ.IsSetType() }

// isTuple and isObject are false for what may be a list or a map.
func (s Shape) isTuple() bool {
	return s.kind == tuple || s.kind == tupleOf && s.elements[0].kind != unknown
}

func (s Shape) isObject() bool {
	return s.kind == object || s.kind == objectOf && s.elements[0].kind != unknown
}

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
	return s.kind == tuple || s.kind == tupleOf || s.isCollection() && s.typ.IsListType()
}

func (s Shape) isMapping() bool {
	return s.kind == object || s.kind == objectOf || s.isCollection() && s.typ.IsMapType()
}

// At gives the shape of what a key selects.
func (s Shape) At(key string) Shape {
	switch s.kind {
	case typed:
		if s.typ.IsCollectionType() {
			return Of(s.typ.ElementType()).withHoles(s.holes).orNull(s.holes)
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
	case objectOf, tupleOf, loose:
		return s.elements[0]
	case plain:
		return Shape{kind: plain, nulls: bareNull}
	case never, null:
		return Shape{kind: never}
	case resource:
		return s.attribute(key)
	default:
	}
	return Shape{}
}
