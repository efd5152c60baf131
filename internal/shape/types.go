package shape

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/providers"
	"github.com/tfrewire/tfrewire/internal/typefile"
)

// Sources is what is known besides the code and the config. Either may be nil.
type Sources struct {
	Recorded *typefile.File
	Schemas  *providers.Schemas
}

// Types answers for the producers of one graph. It is for one goroutine.
type Types struct {
	graph   *graph.Graph
	sources Sources
	roots   map[*graph.Unit]*frame
	outputs map[outputKey]Output
	// producers lists the units that each block reads.
	producers     map[*module.Item][]*graph.Unit
	escapes       map[*module.Module]bool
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
	// Markers says that the value may hold text which Terraform would take for a template, or a number that needs care.
	Markers bool
	Large   bool
	// Filled says that the value is a collection with at least one element.
	Filled bool
}

// New prepares to answer for a graph.
func New(g *graph.Graph, sources Sources) *Types {
	if sources.Recorded == nil {
		sources.Recorded = &typefile.File{}
	}
	t := &Types{graph: g, sources: sources, roots: map[*graph.Unit]*frame{}, outputs: map[outputKey]Output{},
		producers: map[*module.Item][]*graph.Unit{}, escapes: map[*module.Module]bool{}}
	for _, u := range g.Units {
		for lookup := range u.Lookups() {
			if lookup.Producer != nil {
				t.producers[lookup.Reach.Block] = append(t.producers[lookup.Reach.Block], lookup.Producer)
			}
		}
	}
	return t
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
		if value, _ := producer.Root.Output(name); !value.IsNull() {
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
			output = Output{Shape: Of(recorded.Type), Declared: true, MayBeAbsent: output.Shape.nullable,
				Sensitive: recorded.Sensitive, Markers: recorded.Markers, Large: recorded.Large}
		} else {
			output.MayBeAbsent = true
		}
	}
	if declared, ok := t.graph.Options.Config.TypeFor(producer.Dir, producer.ModuleDir(), name); ok {
		output.Shape = Of(declared)
	}
	t.outputs[key] = output
	return output
}

func (t *Types) fromSource(producer *graph.Unit, name string) Output {
	if !producer.Inspected() {
		return Output{Declared: true, MayBeAbsent: true}
	}
	block := producer.Module.Outputs()[name]
	if block == nil {
		return Output{Shape: Shape{kind: null}, MayBeAbsent: true}
	}
	if t.roots[producer] == nil {
		t.roots[producer] = &frame{types: t, unit: producer, module: producer.Module, instance: producer.Root}
	}
	t.frames = 0
	output := Output{Shape: t.roots[producer].output(name), Declared: true}
	value, _ := producer.Root.Output(name)
	text := eval.Fingerprint(value)
	output.MayBeAbsent = output.Shape.MayBeNull() || value.IsNull()
	output.Sensitive = producer.Root.Eval(block.Expr("sensitive"), module.Each{}).RawEquals(cty.True)
	output.Filled = eval.Countable(value) && value.LengthInt() > 0
	output.Large = len(text) > typefile.MaxInputSize
	output.Markers = typefile.HasMarkers(text) || longNumber.MatchString(text) || !eval.Known(value) && t.mayComputeMarkers(producer, value)
	return output
}

// passedThrough is the shape of an output that a producer itself reads through a lookup. It is the type
// that the lookup's variable would get, so that converting the producer first changes nothing here.
func (t *Types) passedThrough(block *module.Item, name string) Shape {
	var shapes []Shape
	for _, producer := range t.producers[block] {
		shapes = append(shapes, t.Output(producer, name).Shape)
	}
	if typ, ok := join(shapes...).Type(); ok {
		return Of(typ)
	}
	return Shape{}
}
