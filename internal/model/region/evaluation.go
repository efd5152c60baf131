package region

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// evaluator evaluates units further than the graph does, each once: into their resources, and through the outputs of
// their dependencies. It is for one goroutine, and leaves the graph as it is.
type evaluator struct {
	graph     *graph.Graph
	units     map[*graph.Unit]*evaluation
	providers map[*module.Module]map[string]*module.Item
	depth     int
}

func newEvaluator(g *graph.Graph) *evaluator {
	return &evaluator{
		graph: g, units: map[*graph.Unit]*evaluation{}, providers: map[*module.Module]map[string]*module.Item{},
	}
}

// evaluation is one unit's.
type evaluation struct {
	*evaluator
	unit        *graph.Unit
	place       Place
	environment string
	// root is the unit's module, or only what the unit adds to it where that cannot be read. It is nil while the
	// unit's inputs are worked out.
	root *module.Instance
	// received holds the texts that came from the outputs of other units.
	received []string
	computed eval.Lazy
}

func (r *evaluator) of(u *graph.Unit) *evaluation {
	if known, ok := r.units[u]; ok {
		return known
	}
	e := &evaluation{evaluator: r, unit: u, place: PlaceOf(r.graph, u), computed: eval.Lazy{Depth: &r.depth}}
	e.environment = EnvironmentOf(u, e.place)
	r.units[u] = e

	vars := unit.Vars{Set: map[string]unit.Assignment{}, Rest: u.Vars.Rest}
	for _, name := range sortedKeys(u.Vars.Set) {
		assignment := u.Vars.Set[name]
		assignment.Value = e.withOutputs(assignment.Value)
		vars.Set[name] = assignment
	}
	plain := RootOf(r.graph, u)
	run := &module.Run{
		Loader: r.graph.Loader, Dir: u.Dir, Workspace: plain.Run.Workspace, Vars: vars, Values: plain.Run.Values,
		Start: plain.Run.Start, Computed: e.reference,
	}
	e.root = run.Root(plain.Module)
	return e
}

// withOutputs puts the outputs of dependencies in place of their symbols, as far as their modules can be read.
func (e *evaluation) withOutputs(value cty.Value) cty.Value {
	if eval.Known(value) {
		return value
	}
	if text, isText := eval.String(value); isText {
		return e.textWithOutputs(text)
	}
	fields, elements := map[string]cty.Value{}, []cty.Value{}
	for key, element := range value.Elements() {
		element = e.withOutputs(element)
		fields[eval.Text(key)] = element
		elements = append(elements, element)
	}
	if eval.IsMapping(value) {
		return cty.ObjectVal(fields)
	}
	return cty.TupleVal(elements)
}

func (e *evaluation) textWithOutputs(text string) cty.Value {
	if eval.IsSymbol(cty.StringVal(text)) {
		return e.symbolWithOutputs(text)
	}
	known, symbols := eval.Split(text)
	var filled strings.Builder
	for i, symbol := range symbols {
		filled.WriteString(known[i])
		if part := e.symbolWithOutputs(symbol); !part.IsNull() && part.Type().IsPrimitiveType() {
			symbol = eval.Text(part)
		}
		filled.WriteString(symbol)
	}
	return cty.StringVal(filled.String() + known[len(symbols)])
}

// symbolWithOutputs follows dependency.iam.outputs.roles["app"], and gives any other symbol as it is.
func (e *evaluation) symbolWithOutputs(symbol string) cty.Value {
	step := eval.StepOf(symbol)
	if step.Operation != "index" || len(step.Operands) != 2 || !eval.IsSymbol(step.Operands[0]) {
		return cty.StringVal(symbol)
	}
	collection, key := step.Operands[0].AsString(), eval.Text(step.Operands[1])
	value := eval.Null
	if origin, _, isLeaf := eval.Leaf(collection); isLeaf && origin.Kind == eval.DependencyOutputs {
		value = e.outputOf(e.graph.Unit(origin.Path), key)
	} else if outer := e.symbolWithOutputs(collection); eval.IsMapping(outer) {
		value = eval.Field(outer, key)
	}
	if value.IsNull() {
		return cty.StringVal(symbol)
	}
	return value
}

// outputOf gives an output of another unit, or null where it cannot be evaluated.
func (e *evaluation) outputOf(producer *graph.Unit, name string) cty.Value {
	if producer == nil || !producer.Inspected() {
		return eval.Null
	}
	root := e.of(producer).root
	if root == nil {
		return eval.Null // The units wait on each other.
	}
	value, err := root.Output(name)
	// What the producer itself cannot tell is still one value for all who read it, and its own symbol says so.
	if err != nil || slices.ContainsFunc(eval.Origins(value), isDoubtful) {
		return eval.Null
	}
	e.received = append(e.received, eval.StringsIn(value)...)
	return value
}

// isDoubtful reports whether a symbol of this origin may stand for different values in two units, or two different
// symbols for one. The others are outputs of a state, the account, and what reference gives.
func isDoubtful(origin eval.Origin) bool {
	switch origin.Kind {
	case eval.DependencyOutputs, eval.RunFunction:
		return false
	case eval.Resource, eval.DataSource:
		return origin.Path == ""
	}
	return !isRandom(origin)
}

func isRandom(origin eval.Origin) bool {
	return origin.Kind == eval.Operation && (origin.Name == "uuid" || origin.Name == "timestamp")
}

func sortedKeys[V any](entries map[string]V) []string { return slices.Sorted(maps.Keys(entries)) }
