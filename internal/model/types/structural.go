package types

import (
	"maps"
	"slices"
)

func merged(args []Shape) Shape {
	joined := join(args...)
	switch {
	case all(args, func(arg Shape) bool { return arg.kind == object && !arg.MayBeNull() }):
		fields := map[string]Shape{}
		for _, arg := range args {
			maps.Copy(fields, arg.fields)
		}
		return Shape{kind: object, fields: fields}
	case joined.kind == typed && !joined.mayBeBare():
		// Only maps of one type give a map.
		return joined.notNull().filledIf(joined.filled && !joined.MayBeNull())
	case slices.ContainsFunc(args, surelyObject):
		return mappingOf(elementOf(args))
	}
	return mappingOf(Shape{})
}

func surelyObject(s Shape) bool { return s.isObject() && !s.MayBeNull() }

// elementOf is the shape of any element of any of the collections.
func elementOf(collections []Shape) Shape {
	elements := make([]Shape, len(collections))
	for i, collection := range collections {
		elements[i] = collection.At(AnyKey)
	}
	return join(elements...)
}

// structural serves the functions that make a tuple when they are given a tuple or an object.
func structural(name string, args []Shape) Shape {
	first := args[0]
	switch {
	case name == "flatten":
		return sequenceOf(leaf(first.notNull()))
	case name == "concat" && slices.ContainsFunc(args, Shape.isTuple):
		return sequenceOf(elementOf(args)).filledIf(slices.ContainsFunc(args, Shape.isFilled))
	case name == "keys" && first.isObject():
		return sequenceOf(stringShape).filledIf(first.isFilled())
	case name == "values" && first.isObject(), name == "reverse" && first.isTuple():
		return sequenceOf(first.At(AnyKey)).filledIf(first.isFilled())
	case name == "slice" && first.isTuple():
		return sequenceOf(first.At(AnyKey))
	case name == "zipmap" && len(args) == 2 && args[1].isTuple():
		return mappingOf(args[1].At(AnyKey))
	case name == "zipmap":
		return mappingOf(Shape{})
	case slices.Contains([]string{"concat", "keys", "values", "slice", "reverse", "chunklist"}, name):
		return sequenceOf(Shape{})
	}
	return Shape{}
}

// leaf is the shape of what flatten makes of one element.
func leaf(element Shape) Shape {
	switch {
	case element.kind == plain:
		return element.or(bareNull)
	case !element.isSequence() && !element.isSet():
		return element
	case element.MayBeNull():
		// A null list stays an element.
		return Shape{}
	case element.kind == tuple:
		leaves := make([]Shape, len(element.elements))
		for i, part := range element.elements {
			leaves[i] = leaf(part)
		}
		return join(leaves...)
	}
	return leaf(element.At(AnyKey))
}

// expanded serves a call that ends in "...", which may stand for any number of arguments, or for none.
func expanded(name string, args []Shape) Shape {
	last := len(args) - 1
	args[last] = args[last].At(AnyKey)
	// In merge(var.tags, local.objects...) the result is a map while there are no objects.
	certain := args[:max(last, 1)]
	switch {
	case name == "merge" && slices.ContainsFunc(certain, surelyObject):
		return mappingOf(elementOf(args))
	case name == "merge":
		return mappingOf(Shape{})
	case name == "concat" && slices.ContainsFunc(certain, Shape.isTuple):
		return sequenceOf(elementOf(args))
	case name == "concat":
		return sequenceOf(Shape{})
	}
	return Shape{}
}
