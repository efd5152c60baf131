package types

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/types/providers"
	"github.com/tfrewire/tfrewire/internal/model/types/typefile"
)

// Sources is what is known besides the code and the config. Either may be nil.
type Sources struct {
	Recorded *typefile.File
	Schemas  *providers.Schemas
}

// Types answers for the producers of one graph. It is for one goroutine.
type Types struct {
	graph         *graph.Graph
	sources       Sources
	roots         map[*graph.Unit]*frame
	outputs       map[outputKey]Output
	depth, frames int
}

type outputKey struct {
	unit *graph.Unit
	name string
}

// Output is what is known of one output of one producer.
type Output struct {
	Shape Shape
	// Declared is also true where the producer's module cannot be read, and nothing says otherwise.
	Declared bool
	// MayBeAbsent is false only where the output is certain to be in the state.
	MayBeAbsent bool
	Sensitive   bool
	Content
	// Filled says that the value is a collection with at least one element, and no null.
	Filled bool
}

// New prepares to answer for a graph.
func New(g *graph.Graph, sources Sources) *Types {
	if sources.Recorded == nil {
		sources.Recorded = &typefile.File{}
	}
	return &Types{graph: g, sources: sources, roots: map[*graph.Unit]*frame{}, outputs: map[outputKey]Output{}}
}

// Names lists a producer's outputs, and reports whether the list is complete.
func (t *Types) Names(producer *graph.Unit) ([]string, bool) {
	recorded, ok := t.sources.Recorded.Units[producer.Dir]
	names := slices.Collect(maps.Keys(recorded))
	if producer.Inspected() {
		names = slices.AppendSeq(names, maps.Keys(producer.Module.Outputs()))
	}
	slices.Sort(names)
	return slices.Compact(names), ok || producer.Inspected()
}

// MayBeEmpty reports whether a producer's state could have no outputs at all, which a dependency block cannot read.
func (t *Types) MayBeEmpty(producer *graph.Unit) bool {
	if recorded, ok := t.sources.Recorded.Units[producer.Dir]; ok || !producer.Inspected() {
		return ok && len(recorded) == 0
	}
	for name := range producer.Module.Outputs() {
		if producer.Root.Stores(name) {
			return false
		}
	}
	return true
}

// Output takes the type from the config, else the record, else the producer's source.
func (t *Types) Output(producer *graph.Unit, name string) Output {
	key := outputKey{producer, name}
	if output, ok := t.outputs[key]; ok {
		return output
	}
	t.outputs[key] = Output{Declared: true, MayBeAbsent: true}
	output := t.fromSource(producer, name)
	if state, pulled := t.sources.Recorded.Units[producer.Dir]; pulled {
		if recorded, ok := state[name]; ok {
			output = output.recordedAs(recorded)
		} else {
			output.MayBeAbsent = true
		}
	}
	if declared, ok := t.graph.Options.Config.TypeFor(producer.Dir, producer.ModuleDir(), name); ok {
		output.Shape = output.Shape.statedAs(declared)
	}
	t.outputs[key] = output
	return output
}

// recordedAs puts what a state showed in the place of what the source suggests.
func (o Output) recordedAs(recorded typefile.Output) Output {
	// A record of the first version says nothing of control characters, or of a size below the limit.
	content := Content{
		Markers:  recorded.Markers,
		Controls: recorded.Controls || o.Controls,
		Size:     max(recorded.Bytes(), min(o.Size, typefile.MaxInputSize)),
	}
	return Output{
		Shape:       o.Shape.statedAs(recorded.Type),
		Declared:    true,
		MayBeAbsent: o.Shape.nulls != 0,
		Sensitive:   recorded.Sensitive,
		Content:     content,
	}
}

// statedAs gives the shape of a type from the record or the config. Neither says where the value holds a null, so
// what the source shows is kept where it agrees.
func (s Shape) statedAs(typ cty.Type) Shape {
	own, known := s.Type()
	switch {
	case known && own.Equals(typ):
		return s
	case typ.HasDynamicTypes():
		return ofStored(typ)
	}
	return Of(typ).withHoles(true)
}

func (t *Types) fromSource(producer *graph.Unit, name string) Output {
	if !producer.Inspected() {
		// Any output may be made of the unit's inputs.
		content := Content{Markers: ContentOf(producer.Inputs).Markers, Unread: inGit(producer.Source.Text)}
		return Output{Declared: true, MayBeAbsent: true, Content: content}
	}
	block := producer.Module.Outputs()[name]
	if block == nil && producer.Module.Broken != nil {
		// It may be declared in the file that does not parse.
		return Output{Declared: true, MayBeAbsent: true}
	}
	if block == nil {
		return Output{Shape: Shape{kind: null}, MayBeAbsent: true}
	}
	if t.roots[producer] == nil {
		t.roots[producer] = &frame{types: t, unit: producer, module: producer.Module, instance: producer.Root}
	}
	t.frames = 0
	output := Output{Shape: t.roots[producer].output(name), Declared: true}
	value, _ := producer.Root.Output(name)
	if output.Shape.kind == never {
		output.Shape = Shape{}
	}
	output.MayBeAbsent = output.Shape.MayBeNull() || value.IsNull()
	output.Sensitive = producer.Root.Eval(block.Expr("sensitive"), module.Each{}).RawEquals(cty.True)
	output.Filled = isFilled(value) && !output.Shape.hasHoles()
	output.Content = ContentOf(value)
	if !eval.Known(value) {
		output.Content = output.or(t.roots[producer].outputContent(name))
	}
	return output
}
