package types

import (
	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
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
	contents map[string]Content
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
	// An output that declares a type converts its value.
	if output == nil || output.Expr("value") == nil || output.Attr("type") != nil {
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
	if side := bridge.StateSide(f.module, local); side != nil {
		return scope{frame: f}.infer(side)
	}
	return scope{frame: f}.infer(local.Expr)
}

func (f *frame) called(call *module.Call) Shape {
	if call == nil {
		return Shape{}
	}
	var instance Shape
	if child := f.child(call); child != nil {
		instance = Shape{kind: resource, attribute: child.output}
	}
	return f.repeated(call.Repetition(), instance)
}

// child gives the frame of a call, or nil where its module cannot be followed.
func (f *frame) child(call *module.Call) *frame {
	if child, ok := f.children[call]; ok {
		return child
	}
	if call.Dir == "" || f.depth > module.MaxCallDepth || f.types.frames > module.MaxInstances {
		return nil
	}
	child := &frame{
		types:  f.types,
		unit:   f.unit,
		module: f.types.graph.Loader.Load(call.Dir),
		parent: f,
		site:   call,
		depth:  f.depth + 1,
	}
	if f.instance != nil && !call.Repeated() && f.instance.Children(call).Err == nil {
		child.instance = f.instance.Children(call).Instances[0]
	}
	if f.children == nil {
		f.children = map[*module.Call]*frame{}
	}
	f.children[call] = child
	f.types.frames++
	return child
}

// repeated is the shape of a block's instances together.
func (f *frame) repeated(repetition module.Repetition, instance Shape) Shape {
	switch repetition.Repeat {
	case module.Count:
		return sequenceOf(instance).filledIf(f.hasInstances(repetition))
	case module.ForEach:
		return mappingOf(instance).filledIf(f.hasInstances(repetition))
	default:
		return instance
	}
}

func (f *frame) hasInstances(repetition module.Repetition) bool {
	if f.instance == nil {
		return false
	}
	instances, err := f.instance.Expand(repetition)
	return err == nil && len(instances) > 0 && eval.KnownText(instances[0].Key)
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
	if resourceType == module.RemoteState {
		return f.repeated(block.Repetition(), f.lookupInstance(block))
	}
	attribute := func(name string) Shape { return f.attribute(data, resourceType, name) }
	return f.repeated(block.Repetition(), Shape{kind: resource, attribute: attribute})
}
