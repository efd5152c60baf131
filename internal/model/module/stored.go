package module

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// Stores reports whether an output can be counted on to be in the state, which holds no null ones. That turns on
// how many instances the resources have:
//
//	output "id" {
//	  value = try(aws_nat_gateway.this[0].id, null)
//	}
//
// An attribute of an instance that exists is taken to be set.
func (in *Instance) Stores(output string) bool {
	block := in.Module.Outputs()[output]
	if block == nil {
		return false
	}
	seen := &nullSigns{}
	value := newCounting(in, seen).value(block.Expr("value"))
	if !eval.IsSymbol(value) {
		return !value.IsNull()
	}
	undecided := seen.undecided || slices.ContainsFunc(eval.Origins(value), eval.Origin.FromState)
	return !seen.fallback || !undecided
}

// nullSigns is what an evaluation met on its way to a value that is not known.
type nullSigns struct {
	// fallback is a null that some expression can give, and undecided a count or a condition that is not known.
	fallback, undecided bool
}

// counting is the scope of an instance, in which a repeated block is a collection of its instances.
type counting struct {
	*Instance
	seen   *nullSigns
	locals eval.Lazy
}

func newCounting(in *Instance, seen *nullSigns) *counting {
	return &counting{Instance: in, seen: seen, locals: eval.Lazy{Depth: &in.Run.depth}}
}

func (c *counting) value(expr hclsyntax.Expression) cty.Value {
	if expr == nil {
		return eval.Null
	}
	syntax.Visit(expr, c.noteSigns)
	return eval.Expr(c, expr)
}

func (c *counting) noteSigns(node hclsyntax.Node) {
	switch node := node.(type) {
	case *hclsyntax.FunctionCallExpr:
		if node.Name == "one" || slices.ContainsFunc(node.Args, syntax.IsNull) {
			c.seen.fallback = true
		}
	case *hclsyntax.TupleConsExpr:
		// concat(aws_eip.this[*].id, [null])[0]
		if slices.ContainsFunc(node.Exprs, syntax.IsNull) {
			c.seen.fallback = true
		}
	case *hclsyntax.ConditionalExpr:
		if syntax.IsNull(node.TrueResult) || syntax.IsNull(node.FalseResult) {
			c.seen.fallback = true
			known := eval.Known(eval.Expr(c, node.Condition))
			c.seen.undecided = c.seen.undecided || !known
		}
	}
}

// Variable implements eval.Scope.
func (c *counting) Variable(traversal hcl.Traversal) (cty.Value, int, error) {
	names := syntax.FirstNames(traversal)
	address, used := names[0]+"."+names[1], 2
	switch names[0] {
	case "local":
		if local, ok := c.Module.Locals[names[1]]; ok {
			value, err := c.locals.Get(address, func() cty.Value { return c.value(local.Expr) })
			return value, used, err
		}
	case "module":
		if call := c.Module.Call(names[1]); call != nil {
			return c.called(call, names[2]), used, nil
		}
	case "data":
		address, used = address+"."+names[2], 3
	}
	if block := c.Module.Resources()[address]; block != nil && names[1] != RemoteState {
		return c.instances(block, func(int) cty.Value { return c.unknown(eval.Resource, address) }), used, nil
	}
	return c.Instance.Variable(traversal)
}

// called gives a call's instances. A single one has only the output that is wanted, if that is named.
func (c *counting) called(call *Call, wanted string) cty.Value {
	return c.instances(call.Item, func(i int) cty.Value {
		if call.Dir == "" || c.Children(call).Err != nil {
			return c.unknown(eval.ModuleOutput, "module."+call.Name)
		}
		child := newCounting(c.Children(call).Instances[i], c.seen)
		outputs := map[string]cty.Value{}
		for name, output := range child.Module.Outputs() {
			if call.Repeated() || wanted == "" || name == wanted {
				key := child.Address() + name
				outputs[name], _ = c.locals.Get(key, func() cty.Value { return child.value(output.Expr("value")) })
			}
		}
		return cty.ObjectVal(outputs)
	})
}

// instances gives what a reference to a block does: its instance, or a tuple or an object of them.
func (c *counting) instances(block *Item, instance func(i int) cty.Value) cty.Value {
	all, err := c.Expand(block.Repetition())
	if err != nil || slices.ContainsFunc(all, func(each Each) bool { return !eval.KnownText(each.Key) }) {
		c.seen.undecided = true
		return c.unknown(eval.Resource, block.Name)
	}
	list, byKey := []cty.Value{}, map[string]cty.Value{}
	for i, each := range all {
		list = append(list, instance(i))
		byKey[each.Key] = list[i]
	}
	switch block.Repetition().Repeat {
	case Count:
		return cty.TupleVal(list)
	case ForEach:
		return cty.ObjectVal(byKey)
	default:
		return list[0]
	}
}
