package usage

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/types"
)

// Usage is what a module does with one lookup.
type Usage struct {
	Reads map[string]*Read
	// Whole says that the object of outputs is used as such, or under a key that varies.
	Whole   bool
	Sinks   []Sink
	Choices []Choice
	// Unsupported is the first use of anything but the outputs, or nil.
	Unsupported *hcl.Range
}

// Read is all the references to one output.
type Read struct {
	// Required is a reference that fails if the output is absent, or nil.
	Required *hcl.Range
	// Optional says that a reference asks whether it is there, with try, can, lookup or defaults.
	Optional bool
	// Conditional says that a reference may go unevaluated.
	Conditional bool
}

// Sink is a use whose result depends on the type of a value.
type Sink struct {
	// Path is the output, and the keys below it. Any of them may be types.AnyKey.
	Path []string
	// OnlySets marks a use that minds only whether the value itself is a set.
	OnlySets bool
	What     string
	Where    hcl.Range
}

// Notices reports whether the use could tell that an output of this shape went through JSON untyped.
func (s Sink) Notices(output string, value types.Shape) bool {
	if s.Path[0] != output && s.Path[0] != types.AnyKey {
		return false
	}
	for _, key := range s.Path[1:] {
		value = value.At(key)
	}
	switch {
	case s.OnlySets:
		return value.MayBeSet()
	case len(s.Path) > 1:
		return !value.PlainPart()
	}
	return !value.Plain()
}

// Analyser traces the lookups of one graph.
type Analyser struct {
	graph *graph.Graph
	// run marks the modules whose outputs a state stores.
	run map[string]bool
	// variants lists each module as units run it, with their generated files.
	variants map[string][]*module.Module
	// switched marks the modules that may not run at all.
	switched map[string]bool
}

// New prepares to trace a graph's lookups.
func New(g *graph.Graph) *Analyser {
	a := &Analyser{graph: g, run: map[string]bool{}, variants: map[string][]*module.Module{}}
	a.switched = switchedModules(g)
	for _, u := range g.Units {
		if dir := u.ModuleDir(); dir != "" && !slices.Contains(a.variants[dir], u.Module) {
			a.run[dir], a.variants[dir] = true, append(a.variants[dir], u.Module)
		}
	}
	return a
}

// Of traces a block. Where it has a bridge, the uses are those of the bridge's locals.
func (a *Analyser) Of(m *module.Module, block *module.Item, bridged *bridge.Bridge) *Usage {
	t := &tracer{
		Analyser: a,
		usage:    &Usage{Reads: map[string]*Read{}},
		seen:     map[string]bool{},
		defaults: block.Attr("defaults") != nil,
	}
	if bridged == nil || bridged.Edited != nil {
		start := flow{stage: instance}
		if block.Repeated() {
			start.stage = instances
		}
		for _, use := range m.LookupUses(block.Name) {
			t.follow(m, use.Chain(3), start)
		}
		return t.usage
	}
	for _, slot := range bridged.Slots {
		stages := [...]stage{bridge.Value: value, bridge.Outputs: outputs, bridge.Instance: instance}
		start := flow{stage: stages[bridged.Level]}
		if bridged.Level == bridge.Value {
			start.path = []string{slot.Output}
		}
		if bridged.Repeat != module.Single {
			start = start.wrapped(types.AnyKey)
		}
		uses := m.Uses("local", slot.Local)
		if slices.Contains(bridged.Silent, slot) {
			// This local does not fail on a missing output, so its uses say whether the module needs one.
			for _, use := range uses {
				t.read(place{m, use.Expr, use.Parents}, start, slot.Output, false)
			}
		} else if bridged.Level == bridge.Value && len(uses) > 0 {
			t.usage.Reads[slot.Output] = &Read{Required: &uses[0].Expr.SrcRange}
		}
		t.followAll(m, uses, 2, start)
	}
	return t.usage
}

type tracer struct {
	*Analyser
	usage    *Usage
	seen     map[string]bool
	defaults bool
}

// followAll follows each use, after its first n names, unless the same flow has been there.
func (t *tracer) followAll(m *module.Module, uses []module.Use, n int, f flow) {
	for _, use := range uses {
		key := fmt.Sprintf("%p %p %s", m, use.Expr, f.key())
		if !t.seen[key] {
			t.seen[key] = true
			t.follow(m, use.Chain(n), f)
		}
	}
}
