package types

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// producersOf lists the units that a block reads in this frame's unit, and reports whether they are all known.
// Another unit of the same module may read a state with other types, so it has no say.
func (f *frame) producersOf(block *module.Item) ([]*graph.Unit, bool) {
	var producers []*graph.Unit
	complete := len(f.unit.Cut) == 0
	for _, r := range f.unit.Reaches {
		if r.Block != block || f.instance != nil && r.Instance != f.instance {
			continue
		}
		complete = complete && r.Problem == nil
		for _, lookup := range r.Lookups {
			if lookup.Producer == nil {
				complete = false
			} else {
				producers = append(producers, lookup.Producer)
			}
		}
	}
	return producers, complete
}

// passedOn is the shape of an output that a producer itself reads through a lookup. It claims no more than the type
// that the lookup's variable would get, so that converting the producer first changes nothing here.
func (f *frame) passedOn(block *module.Item, name string) Shape {
	producers, complete := f.producersOf(block)
	if !complete || name == AnyKey || block.Attr("defaults") != nil {
		return Shape{}
	}
	shapes := make([]Shape, len(producers))
	for i, producer := range producers {
		// A null output is absent, and the reference fails.
		shapes[i] = f.types.Output(producer, name).Shape.notNull()
	}
	joined := join(shapes...)
	if _, ok := joined.Type(); !ok && joined.kind != never {
		return Shape{}
	}
	return joined
}

func (f *frame) lookupOutputs(block *module.Item) Shape {
	return Shape{kind: resource, attribute: func(name string) Shape { return f.passedOn(block, name) }}
}

func (f *frame) lookupInstance(block *module.Item) Shape {
	return Shape{kind: resource, attribute: func(name string) Shape {
		if name != "outputs" {
			return Shape{}
		}
		return f.lookupOutputs(block)
	}}
}

// dependencyOutput finds the output that an input is, where that is exactly dependency.NAME.outputs.OUTPUT.
func (f *frame) dependencyOutput(value cty.Value) (Output, bool) {
	for _, origin := range eval.Origins(value) {
		producer := f.types.graph.Unit(origin.Path)
		if origin.Kind != eval.DependencyOutputs || producer == nil {
			continue
		}
		names, _ := f.types.Names(producer)
		outputs := eval.Unknown(origin)
		for _, name := range names {
			if eval.Field(outputs, name).RawEquals(value) {
				return f.types.Output(producer, name), true
			}
		}
	}
	return Output{}, false
}

// fromDependency is the shape of an input that is not known offline. One that a dependency gives with the declared
// type is what the lookup was that it replaced.
func (f *frame) fromDependency(value cty.Value, declared cty.Type) Shape {
	output, found := f.dependencyOutput(value)
	typ, known := output.Shape.Type()
	if !found || !known || !typ.Equals(declared) {
		return Shape{}
	}
	return output.Shape.notNull()
}
