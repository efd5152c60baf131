package split

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/spell"
)

// hasSecrets reports whether a plan hides any of a value.
func hasSecrets(value cty.Value) bool { return value != cty.NilVal && value.ContainsMarked() }

// isSecretByElement reports whether a plan hides each element of a value, as it does of random_password.user[*].result.
func isSecretByElement(value cty.Value) bool {
	return !slices.ContainsFunc(value.AsValueSlice(), func(element cty.Value) bool { return !element.IsMarked() })
}

// declaredType gives the type of the variable that takes a value of this type unchanged. Where it can, it leaves open
// how many instances there are, since that differs between environments and over time.
func declaredType(exact cty.Type, way selection) cty.Type {
	elements := elementTypes(exact)
	differs := func(element cty.Type) bool { return !element.Equals(elements[0]) }
	isUniform := way.indexed && len(elements) > 0 && !slices.ContainsFunc(elements, differs) &&
		canBeSpelled(elements[0])
	switch {
	case isUniform && exact.IsTupleType():
		return cty.List(elements[0])
	case isUniform && exact.IsObjectType():
		return cty.Map(elements[0])
	case isAsInJSON(exact) && (holdsTuple(exact) || way.byInstance && !exact.IsPrimitiveType()):
		return cty.DynamicPseudoType
	case !canBeSpelled(exact):
		return cty.DynamicPseudoType
	}
	return exact
}

// elementTypes lists the types directly inside another.
func elementTypes(kind cty.Type) []cty.Type {
	switch {
	case kind.IsCollectionType():
		return []cty.Type{kind.ElementType()}
	case kind.IsTupleType():
		return kind.TupleElementTypes()
	case kind.IsObjectType():
		return slices.Collect(maps.Values(kind.AttributeTypes()))
	}
	return nil
}

// holds reports whether a type, or one at any depth inside it, passes a test.
func holds(kind cty.Type, test func(cty.Type) bool) bool {
	innerHolds := func(inner cty.Type) bool { return holds(inner, test) }
	return test(kind) || slices.ContainsFunc(elementTypes(kind), innerHolds)
}

func holdsTuple(kind cty.Type) bool { return holds(kind, cty.Type.IsTupleType) }

// isAsInJSON reports whether a value that is sent as JSON to a variable of type any arrives with this very type.
func isAsInJSON(kind cty.Type) bool { return !holds(kind, cty.Type.IsCollectionType) }

// canBeSpelled is false for an object with a key such as "10.0.0.0/16", which no type constraint can name.
func canBeSpelled(kind cty.Type) bool {
	return !holds(kind, func(inner cty.Type) bool {
		if !inner.IsObjectType() {
			return false
		}
		return slices.ContainsFunc(slices.Collect(maps.Keys(inner.AttributeTypes())), func(name string) bool {
			return spell.Key(name) != name
		})
	})
}
