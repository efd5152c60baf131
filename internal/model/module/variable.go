package module

import (
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// Type gives a variable's type constraint, which is any when it has none that can be read.
func Type(variable *Item) cty.Type {
	kind, _ := constraint(variable)
	return kind
}

func constraint(variable *Item) (cty.Type, *typeexpr.Defaults) {
	expr := variable.Expr("type")
	if expr == nil {
		return cty.DynamicPseudoType, nil
	}
	word, quoted := syntax.Literal(expr)
	if !quoted {
		word = hcl.ExprAsKeyword(expr)
	}
	switch word {
	case "string":
		return cty.String, nil
	case "list":
		return cty.List(cty.DynamicPseudoType), nil
	case "map":
		return cty.Map(cty.DynamicPseudoType), nil
	}
	kind, defaults, problems := typeexpr.TypeConstraintWithDefaults(expr)
	if problems.HasErrors() {
		return cty.DynamicPseudoType, nil
	}
	return kind, defaults
}

// conform converts a value to the variable's type, as far as its symbols allow.
func conform(variable *Item, value cty.Value) cty.Value {
	kind, defaults := constraint(variable)
	if value.IsNull() || eval.IsSymbol(value) || value.CanIterateElements() && !eval.Countable(value) {
		return value
	}
	if defaults != nil {
		value = defaults.Apply(value)
	}
	if converted, err := convert.Convert(value, kind); err == nil {
		return converted
	}
	return value
}

// received is the value that Terraform makes of an assignment. Text is taken literally by an
// untyped or primitive variable, and parsed as an expression by any other.
func received(variable *Item, assignment unit.Assignment) cty.Value {
	value := assignment.Value
	if !assignment.AsText || value.IsNull() || eval.IsSymbol(value) {
		return value
	}
	literal := variable.Attr("type") == nil || Type(variable).IsPrimitiveType()
	text, isText := eval.String(value)
	switch {
	case literal && !isText:
		if encoded, err := eval.Call("jsonencode", value); err == nil {
			return encoded
		}
	case !literal && isText:
		if expr, err := syntax.ParseExpression(assignment.Source, []byte(text)); err == nil {
			if parsed, err := eval.Constant(expr); err == nil {
				return parsed
			}
		}
	}
	return value
}
