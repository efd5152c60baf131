package types

import (
	"maps"
	"slices"
)

// join gives what is known of a value that is one of several, with no conversion between them.
func join(shapes ...Shape) Shape {
	joined := Shape{kind: never}
	for _, next := range shapes {
		possible := joined.possibleNulls() | next.possibleNulls()
		joined = joinValues(joined, next)
		joined.nulls = possible
	}
	return joined
}

// joinValues joins two shapes, apart from their own nulls.
func joinValues(a, b Shape) Shape {
	filled := a.isFilled() && b.isFilled()
	switch {
	case a.kind == never, a.kind == null && b.kind != never:
		return b
	case b.kind == never, b.kind == null:
		return a
	case a.kind == typed && b.kind == typed && a.typ.Equals(b.typ):
		return a.withHoles(b.holes).filledIf(filled)
	case a.kind == object && b.kind == object && sameKeys(a.fields, b.fields):
		fields := map[string]Shape{}
		for name, field := range a.fields {
			fields[name] = join(field, b.fields[name])
		}
		return Shape{kind: object, fields: fields}
	case a.kind == tuple && b.kind == tuple && len(a.elements) == len(b.elements):
		elements := make([]Shape, len(a.elements))
		for i, element := range a.elements {
			elements[i] = join(element, b.elements[i])
		}
		return Shape{kind: tuple, elements: elements}
	case a.isSequence() && b.isSequence():
		return sequenceOf(joinParts(a, b)).filledIf(filled)
	case a.isMapping() && b.isMapping():
		return mappingOf(joinParts(a, b)).filledIf(filled)
	case a.Plain() && b.Plain():
		return Shape{kind: plain}
	}
	return Shape{}
}

func sameKeys(a, b map[string]Shape) bool {
	return maps.EqualFunc(a, b, func(Shape, Shape) bool { return true })
}

// joinParts keeps an element's shape only for tuples and objects, since it then also claims that the whole is one.
func joinParts(a, b Shape) Shape {
	if a.isCollection() || b.isCollection() {
		return Shape{}
	}
	return join(slices.Concat(a.parts(), b.parts())...)
}
