package usage

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/types"
)

// unifies notes a value that is converted to one type with others, as the branches of a conditional are. In
//
//	var.pinned ? ["c", "a"] : data.terraform_remote_state.net.outputs.zones
//
// a set sorts the other branch, and a tuple does not. A map of objects that arrives as an object may have no type in
// common with the other branch at all.
func (t *tracer) unifies(at place, f flow, what string, sides ...hclsyntax.Expression) {
	others := slices.DeleteFunc(slices.Clone(sides), func(side hclsyntax.Expression) bool {
		return side == at.expr || syntax.IsNull(side)
	})
	harmless := func(other hclsyntax.Expression) bool {
		switch {
		case isPrimitive(at.module, other):
			// Only a primitive goes with a primitive.
			return true
		case isEmpty(other):
			// var.on ? [X] : []
			return hasOnePart(at.expr) || t.passedAsPrimitive(at, f)
		}
		// var.on ? [X, Y] : ["a"]
		return len(f.wraps) == 1 && isListOfPrimitives(at.module, other)
	}
	_, inText := at.parents[len(at.parents)-2].(*hclsyntax.TemplateExpr)
	if f.stage == value && len(others) > 0 && !inText && !slices.ContainsFunc(others, harmless) {
		t.sink(at, f, what)
	}
}

func partsOf(expr hclsyntax.Expression) (int, bool) {
	switch literal := syntax.Bare(expr).(type) {
	case *hclsyntax.TupleConsExpr:
		return len(literal.Exprs), true
	case *hclsyntax.ObjectConsExpr:
		return len(literal.Items), true
	}
	return 0, false
}

func isEmpty(expr hclsyntax.Expression) bool {
	parts, literal := partsOf(expr)
	return literal && parts == 0
}

func hasOnePart(expr hclsyntax.Expression) bool {
	parts, _ := partsOf(expr)
	return parts == 1
}

// isPrimitive reports whether an expression is a string, number or bool in every unit.
func isPrimitive(m *module.Module, expr hclsyntax.Expression) bool {
	return syntax.IsNull(expr) || types.Primitive(m, expr)
}

// passedAsPrimitive reports whether the result of the node above an expression goes straight into a variable whose type
// takes only a primitive where the lookup's value lies. A primitive keeps its type in JSON.
//
//	config = merge(local.config, { topics = var.off ? [] : local.topics }) # object({ topics = list(string) })
func (t *tracer) passedAsPrimitive(at place, f flow) bool {
	if f.blurred {
		return false
	}
	keys := slices.Clone(f.wraps)
	for i := len(at.parents) - 2; i >= 0; i-- {
		switch parent := at.parents[i].(type) {
		case *hclsyntax.ParenthesesExpr:
		case *hclsyntax.FunctionCallExpr:
			if parent.Name != "merge" || parent.ExpandFinal {
				return false
			}
		case *hclsyntax.ObjectConsExpr:
			keys = append(keys, keyOf(parent, at.parents[i+1]))
		case *hclsyntax.Attribute:
			return primitiveAt(t.argumentType(at, parent.Name), keys)
		default:
			return false
		}
	}
	return false
}

func keyOf(object *hclsyntax.ObjectConsExpr, value hclsyntax.Node) string {
	for _, item := range object.Items {
		if key, static := syntax.KeyName(item.KeyExpr); static && item.ValueExpr == value {
			return key
		}
	}
	return types.AnyKey
}

// argumentType gives the type of the variable that an attribute of a call sets, and any for another attribute.
func (t *tracer) argumentType(at place, name string) cty.Type {
	block, isBlock := at.parents[0].(*hclsyntax.Block)
	if !isBlock || block.Type != "module" {
		return cty.DynamicPseudoType
	}
	if call := at.module.Call(syntax.Label(block)); call != nil && call.Dir != "" {
		if variable := t.graph.Loader.Load(call.Dir).Variables()[name]; variable != nil {
			return module.Type(variable)
		}
	}
	return cty.DynamicPseudoType
}

// primitiveAt follows keys into a type, the outermost last.
func primitiveAt(typ cty.Type, keys []string) bool {
	for _, key := range slices.Backward(keys) {
		switch {
		case typ.IsCollectionType():
			typ = typ.ElementType()
		case typ.IsObjectType() && typ.HasAttribute(key):
			typ = typ.AttributeType(key)
		default:
			return false
		}
	}
	return typ.IsPrimitiveType()
}
