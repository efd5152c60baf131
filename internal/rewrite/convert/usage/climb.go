package usage

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/types"
)

// onward passes a flow to the parent expression, and to the selections applied to that.
func (t *tracer) onward(at place, f flow) {
	last := len(at.parents) - 1
	parent, _ := at.parents[last].(hclsyntax.Expression)
	t.follow(at.module, syntax.ChainAfter(parent, at.parents[:last]), f)
}

// climb works out what the node above an expression does with it.
func (t *tracer) climb(at place, f flow) {
	f = f.through(at.parents[len(at.parents)-1])
	switch parent := at.parents[len(at.parents)-1].(type) {
	case *hclsyntax.ParenthesesExpr, *hclsyntax.TemplateWrapExpr:
		t.onward(at, f)
	case *hclsyntax.TupleConsExpr:
		t.onward(at, f.wrapped(types.AnyKey))
	case *hclsyntax.ObjectConsExpr:
		t.inObject(at, parent, f)
	case *hclsyntax.ConditionalExpr:
		t.inConditional(at, parent, f)
	case *hclsyntax.BinaryOpExpr:
		t.inOperation(at, parent, f)
	case *hclsyntax.ForExpr:
		t.inLoop(at, parent, f)
	case *hclsyntax.FunctionCallExpr:
		t.inCall(at, parent, f)
	case *hclsyntax.Attribute:
		t.inAttribute(at, parent, f)
	default:
		t.consume(at, f)
	}
}

func (t *tracer) inObject(at place, object *hclsyntax.ObjectConsExpr, f flow) {
	for _, item := range object.Items {
		if key, static := syntax.KeyName(item.KeyExpr); item.ValueExpr == at.expr && static {
			t.onward(at, f.wrapped(key))
		} else if item.ValueExpr == at.expr {
			t.onward(at, f.wrapped(types.AnyKey))
		}
	}
}

func (t *tracer) inConditional(at place, conditional *hclsyntax.ConditionalExpr, f flow) {
	if at.expr != conditional.Condition {
		t.unifies(at, f, "a conditional", conditional.TrueResult, conditional.FalseResult)
	}
	switch {
	case at.expr == conditional.Condition:
		t.consume(at, f)
	case f.holdsInstances() && !syntax.IsNull(conditional.TrueResult) && !syntax.IsNull(conditional.FalseResult):
		t.chooseInstance(at, []hclsyntax.Expression{conditional.TrueResult, conditional.FalseResult}, f)
	case f.stage == value || syntax.IsNull(conditional.TrueResult) || syntax.IsNull(conditional.FalseResult):
		t.onward(at, f)
	default:
		// The branches are converted to one type, which depends on every output that is there.
		t.onward(at, t.consume(at, f))
	}
}

func (t *tracer) inOperation(at place, operation *hclsyntax.BinaryOpExpr, f flow) {
	other := operation.LHS
	if other == at.expr {
		other = operation.RHS
	}
	switch {
	case syntax.IsNull(other):
	case (operation.Op == hclsyntax.OpEqual || operation.Op == hclsyntax.OpNotEqual) && !isPrimitive(at.module, other):
		t.sink(at, f, "a comparison")
	default:
		t.consume(at, f)
	}
}

func (t *tracer) inLoop(at place, loop *hclsyntax.ForExpr, f flow) {
	if at.expr == loop.ValExpr {
		if loop.Group {
			f = f.wrapped(types.AnyKey)
		}
		t.onward(at, f.wrapped(types.AnyKey))
		return
	}
	if at.expr != loop.CollExpr {
		t.consume(at, f)
		return
	}
	element, alive := t.selected(at, f, "", false)
	outer := at.parents[:len(at.parents)-1]
	for _, ref := range syntax.RefsIn(loop) {
		switch {
		case ref.Binder != loop:
		case ref.Name(0) == loop.KeyVar:
			t.iterated(at, f, "the keys of a for expression")
		case alive:
			t.followBelow(at.module, outer, ref, 1, element)
		}
	}
}

// followBelow follows a reference that was found below a node, whose own ancestors are outer.
func (t *tracer) followBelow(m *module.Module, outer []hclsyntax.Node, ref *syntax.Ref, n int, f flow) {
	whole := &syntax.Ref{Expr: ref.Expr, Parents: slices.Concat(outer, ref.Parents)}
	t.followAll(m, []module.Use{{Ref: whole}}, n, f)
}

// carriers are the functions whose result may hold their arguments, or parts of them, with their types.
// A true entry gives a result whose own type may follow the argument's as well.
var carriers = map[string]bool{
	"chunklist":       false,
	"coalescelist":    false,
	"concat":          false,
	"distinct":        false,
	"flatten":         false,
	"keys":            false,
	"matchkeys":       false,
	"merge":           false,
	"reverse":         false,
	"setintersection": false,
	"setsubtract":     false,
	"setunion":        false,
	"slice":           false,
	"tolist":          false,
	"tomap":           false,
	"toset":           false,
	"values":          false,
	"zipmap":          false,
	"coalesce":        true,
	"element":         true,
	"one":             true,
	"setproduct":      true,
}

func (t *tracer) inCall(at place, call *hclsyntax.FunctionCallExpr, f flow) {
	if f.holdsInstances() && t.overInstances(at, call, f) {
		return
	}
	first := at.expr == call.Args[0]
	collection := first && !f.blurred && (len(f.wraps) > 0 || f.stage == instances)
	followsType, carries := carriers[call.Name]
	if call.Name == "coalesce" {
		t.unifies(at, f, "a call of coalesce", call.Args...)
	}
	switch name := call.Name; {
	case name == "try" || name == "sensitive" || name == "nonsensitive" ||
		name == "lookup" && len(call.Args) == 3 && at.expr == call.Args[2]:
		t.onward(at, f)
	case name == "can" || (name == "length" || name == "keys") && collection:
	case name == "lookup" && first && len(call.Args) > 1:
		key, _ := syntax.Literal(call.Args[1])
		t.onwardSelected(at, f, key, len(call.Args) == 3)
	case (name == "one" || name == "element") && first:
		t.onwardSelected(at, f, "", false)
	case name == "values" && collection:
		element, _ := t.selected(at, f, "", false)
		t.onward(at, element.wrapped(types.AnyKey))
	case (name == "concat" || name == "merge") && !call.ExpandFinal && (len(f.wraps) > 0 || f.stage == instances):
		t.onward(at, f)
	case name == "templatefile" || name == "templatestring":
		t.inTemplate(at, call, f)
	case name == "contains" && !first && !isListOfPrimitives(at.module, call.Args[0]):
		t.sink(at, f, "a comparison")
	case name == "toset" && isForEach(at.parents[len(at.parents)-2]), !carries:
		t.consume(at, f)
	default:
		result := t.consume(at, f)
		result.rebuilt = !followsType
		t.onward(at, result)
	}
}

func (t *tracer) onwardSelected(at place, f flow, key string, optional bool) {
	if element, alive := t.selected(at, f, key, optional); alive {
		t.onward(at, element)
	}
}

func isListOfPrimitives(m *module.Module, expr hclsyntax.Expression) bool {
	if list, ok := expr.(*hclsyntax.TupleConsExpr); ok {
		return !slices.ContainsFunc(list.Exprs, func(element hclsyntax.Expression) bool {
			return !isPrimitive(m, element)
		})
	}
	name, _ := syntax.NameUnder("var", expr)
	if variable := m.Variables()[name]; variable != nil && module.Type(variable).IsCollectionType() {
		return module.Type(variable).ElementType().IsPrimitiveType()
	}
	return false
}

func isForEach(node hclsyntax.Node) bool {
	attr, ok := node.(*hclsyntax.Attribute)
	return ok && attr.Name == "for_each"
}
