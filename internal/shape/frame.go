package shape

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/bridge"
	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/syntax"
)

// frame is a module as a producer calls it. One frame stands for all instances of a call.
type frame struct {
	types  *Types
	unit   *graph.Unit
	module *module.Module
	parent *frame
	site   *module.Call
	// instance is the frame's only instance, or nil below a repeated call.
	instance *module.Instance
	known    map[string]Shape
	children map[*module.Call]*frame
	depth    int
}

// once gives an unknown shape for a name that needs itself.
func (f *frame) once(name string, infer func() Shape) Shape {
	if shape, ok := f.known[name]; ok || f.types.depth > eval.MaxChain {
		return shape
	}
	if f.known == nil {
		f.known = map[string]Shape{}
	}
	f.known[name] = Shape{}
	f.types.depth++
	f.known[name] = infer()
	f.types.depth--
	return f.known[name]
}

func (f *frame) output(name string) Shape {
	output := f.module.Outputs()[name]
	if output == nil || output.Expr("value") == nil {
		return Shape{}
	}
	return f.once("output."+name, func() Shape { return scope{frame: f}.infer(output.Expr("value")) })
}

func (f *frame) reference(traversal hcl.Traversal) Shape {
	if len(traversal) < 2 {
		return Shape{}
	}
	root, name := traversal.RootName(), syntax.StepName(traversal[1])
	switch root {
	case "var":
		return traverse(f.once("var."+name, func() Shape { return f.variable(name) }), traversal[2:])
	case "local":
		return traverse(f.once("local."+name, func() Shape { return f.local(name) }), traversal[2:])
	case "module":
		return traverse(f.called(f.module.Call(name)), traversal[2:])
	case "path", "terraform":
		return stringShape
	case "data":
		if len(traversal) < 3 {
			return Shape{}
		}
		return traverse(f.resource(true, name, syntax.StepName(traversal[2])), traversal[3:])
	}
	return traverse(f.resource(false, root, name), traversal[2:])
}

func (f *frame) local(name string) Shape {
	local, ok := f.module.Locals[name]
	if !ok {
		return Shape{}
	}
	// A bridge's local is read from the state's side alone, so that bridging a producer changes none of its types.
	if either, ok := local.Expr.(*hclsyntax.FunctionCallExpr); ok && either.Name == "try" {
		for _, side := range either.Args {
			for _, ref := range syntax.RefsIn(side) {
				lookup := f.module.Lookup(ref.Name(2))
				if ref.Is("data", module.RemoteState) && lookup != nil && bridge.Find(f.module, lookup) != nil {
					return scope{frame: f}.infer(side)
				}
			}
		}
	}
	return scope{frame: f}.infer(local.Expr)
}

func (f *frame) variable(name string) Shape {
	variable := f.module.Variables()[name]
	if variable == nil {
		return Shape{}
	}
	given := f.given(variable)
	declared := module.Type(variable)
	if declared == cty.DynamicPseudoType {
		return given
	}
	return Of(declared).orNull(given.nullable || given.kind == null || given.kind == unknown && f.parent != nil)
}

func (f *frame) given(variable *module.Item) Shape {
	if f.parent == nil {
		value, _ := f.instance.Var(variable.Name)
		if f.unit.Vars.Set[variable.Name].AsText && variable.Attr("type") == nil && !value.IsNull() {
			return stringShape
		}
		return ofValue(value)
	}
	argument := f.site.Expr(variable.Name)
	if argument == nil {
		return scope{frame: f}.infer(variable.Expr("default"))
	}
	outer := scope{frame: f.parent}
	element := outer.infer(f.site.Expr("for_each")).At(AnyKey)
	return outer.with("count", Of(cty.Object(map[string]cty.Type{"index": cty.Number}))).
		with("each", Shape{kind: object, fields: map[string]Shape{"key": stringShape, "value": element}}).infer(argument)
}

func (f *frame) called(call *module.Call) Shape {
	if call == nil {
		return Shape{}
	}
	if call.Dir == "" || f.depth > module.MaxCallDepth || f.types.frames > module.MaxInstances {
		return repeated(call.Item, Shape{})
	}
	if f.children[call] == nil {
		child := &frame{types: f.types, unit: f.unit, module: f.types.graph.Loader.Load(call.Dir), parent: f, site: call, depth: f.depth + 1}
		if f.instance != nil && !call.Repeated() && f.instance.Children(call).Err == nil {
			child.instance = f.instance.Children(call).Instances[0]
		}
		if f.children == nil {
			f.children = map[*module.Call]*frame{}
		}
		f.children[call] = child
		f.types.frames++
	}
	return repeated(call.Item, Shape{kind: resource, attribute: f.children[call].output})
}

func repeated(block *module.Item, instance Shape) Shape {
	switch block.Repetition().Repeat {
	case module.Count:
		return sequenceOf(instance)
	case module.ForEach:
		return mappingOf(instance)
	default:
		return instance
	}
}

func (f *frame) resource(data bool, resourceType, name string) Shape {
	address := resourceType + "." + name
	if data {
		address = "data." + address
	}
	block := f.module.Resources()[address]
	if block == nil {
		return Shape{}
	}
	attribute := func(name string) Shape { return f.attribute(data, resourceType, name) }
	if resourceType == module.RemoteState {
		outputs := Shape{kind: resource, attribute: func(output string) Shape { return f.types.passedThrough(block, output) }}
		attribute = Shape{kind: object, fields: map[string]Shape{"outputs": outputs}}.At
	}
	return repeated(block, Shape{kind: resource, attribute: attribute})
}
