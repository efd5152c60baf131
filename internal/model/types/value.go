package types

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
)

// ofValue gives the shape of an evaluated value.
func ofValue(value cty.Value) Shape {
	switch typ := value.Type(); {
	case value.IsNull() && typ == cty.DynamicPseudoType:
		return Shape{kind: null}
	case value.IsNull():
		return Of(typ).withHoles(true).or(typedNull)
	case eval.IsSymbol(value) || value.CanIterateElements() && !eval.Countable(value):
		return Shape{}
	case typ.IsObjectType() || typ.IsTupleType():
		return ofStructure(value, ofValue)
	case typ.IsCollectionType() && !eval.Known(value):
		return Shape{}
	default:
		return Of(typ).withHoles(hasHoles(value)).filledIf(isFilled(value))
	}
}

// ofJSON gives the shape that a value has once it has travelled as JSON.
func ofJSON(value cty.Value) Shape {
	switch {
	case value.IsNull():
		return Shape{kind: null}
	case eval.Countable(value):
		return ofStructure(value, ofJSON)
	}
	return ofValue(value)
}

// ofStructure gives the object or the tuple of a value's parts.
func ofStructure(value cty.Value, of func(cty.Value) Shape) Shape {
	if eval.IsMapping(value) {
		fields := map[string]Shape{}
		for name, field := range value.AsValueMap() {
			if !eval.KnownText(name) {
				return mappingOf(Shape{})
			}
			fields[name] = of(field)
		}
		return Shape{kind: object, fields: fields}
	}
	shape := Shape{kind: tuple}
	for _, element := range value.Elements() {
		shape.elements = append(shape.elements, of(element))
	}
	return shape
}

// ofStored gives the shape of a type in a state, where only a null or an empty collection leaves a type open.
func ofStored(typ cty.Type) Shape {
	switch {
	case typ.IsCollectionType() && typ.ElementType() == cty.DynamicPseudoType:
		return Shape{kind: loose, typ: typ, elements: []Shape{{}}}
	case typ.IsObjectType():
		fields := map[string]Shape{}
		for name, field := range typ.AttributeTypes() {
			switch {
			case field == cty.DynamicPseudoType:
				fields[name] = Shape{kind: plain, nulls: bareNull}
			case field.HasDynamicTypes():
				fields[name] = ofStored(field)
			default:
				fields[name] = Of(field).withHoles(true).or(typedNull)
			}
		}
		return Shape{kind: object, fields: fields}
	}
	return Of(typ).withHoles(true)
}

func isFilled(value cty.Value) bool { return eval.Countable(value) && value.LengthInt() > 0 }

// hasHoles reports whether a part of a value is null, or is not known.
func hasHoles(value cty.Value) bool {
	if value.IsNull() || !value.CanIterateElements() {
		return eval.IsSymbol(value)
	}
	for _, part := range value.Elements() {
		if part.IsNull() || hasHoles(part) {
			return true
		}
	}
	return false
}
