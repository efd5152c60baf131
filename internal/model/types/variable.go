package types

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

func (f *frame) variable(name string) Shape {
	variable := f.module.Variables()[name]
	if variable == nil {
		return Shape{}
	}
	given := f.given(variable)
	if refusesNull(variable) && given.MayBeNull() {
		// With nullable = false, a null gives way to the default.
		given = join(given.notNull(), f.byDefault(variable))
	}
	declared := module.Type(variable)
	if declared == cty.DynamicPseudoType {
		return given
	}
	return f.declared(name, declared, given).orNull(given.MayBeNull() && !refusesNull(variable))
}

func refusesNull(variable *module.Item) bool {
	if variable.Attr("nullable") == nil {
		return false
	}
	nullable, err := eval.Constant(variable.Expr("nullable"))
	return err == nil && eval.Text(nullable) == "false"
}

// declared is the shape of a variable with a type, apart from its own null.
func (f *frame) declared(name string, declared cty.Type, given Shape) Shape {
	typ := declared.WithoutOptionalAttributesDeep()
	if f.instance != nil && !typ.HasDynamicTypes() {
		value, _ := f.instance.Var(name)
		if !value.IsNull() && eval.Known(value) && value.Type().Equals(typ) {
			return ofValue(value)
		}
	}
	// An optional attribute that is left out is a null of its type.
	holes := given.hasHoles() || !typ.Equals(declared)
	return Of(typ).withHoles(holes).filledIf(given.isFilled())
}

func (f *frame) byDefault(variable *module.Item) Shape {
	if variable.Required() {
		return Shape{kind: never}
	}
	return scope{frame: f}.infer(variable.Expr("default"))
}

// given is the shape of what a variable is set to, before its type converts that.
func (f *frame) given(variable *module.Item) Shape {
	if f.parent == nil {
		return f.assigned(variable)
	}
	argument := f.site.Expr(variable.Name)
	if argument == nil {
		return f.byDefault(variable)
	}
	outer := scope{frame: f.parent}
	switch repetition := f.site.Repetition(); repetition.Repeat {
	case module.Count:
		outer = outer.with("count", Shape{kind: object, fields: map[string]Shape{"index": numberShape}})
	case module.ForEach:
		element := outer.infer(repetition.Expr).At(AnyKey)
		outer = outer.with("each", Shape{kind: object, fields: map[string]Shape{"key": stringShape, "value": element}})
	case module.Single:
	}
	return outer.infer(argument)
}

// assigned is the shape of what a unit gives a variable of its own module.
func (f *frame) assigned(variable *module.Item) Shape {
	value, _ := f.instance.Var(variable.Name)
	assignment := f.unit.Vars.Set[variable.Name]
	asText := assignment.AsText && !assignment.Value.IsNull()
	literal := asText && variable.Attr("type") == nil || module.Type(variable).IsPrimitiveType()
	switch {
	case value.IsNull():
		return Shape{kind: null}
	case literal && f.mayBeNull(value):
		// kms_key = try(dependency.base.outputs.kms_key, null)
		return stringShape.or(bareNull)
	case literal:
		return stringShape
	case eval.IsSymbol(value):
		return f.fromDependency(value, module.Type(variable))
	case asText:
		return ofJSON(value)
	}
	return ofValue(value)
}

// textOrigins are the unknowns that are always text.
var textOrigins = []eval.OriginKind{eval.Command, eval.EnvVariable, eval.RunFunction, eval.Secret, eval.Variable}

func (f *frame) mayBeNull(value cty.Value) bool {
	if !eval.IsSymbol(value) {
		return false
	}
	if origin, _, ok := eval.Leaf(value.AsString()); ok {
		return !slices.Contains(textOrigins, origin.Kind)
	}
	_, found := f.dependencyOutput(value)
	return !found
}
