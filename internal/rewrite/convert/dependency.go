package convert

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// dependency is a dependency block that a unit's new inputs read.
type dependency struct {
	label    string
	producer *graph.Unit
	// exists says that the unit has the block already, and unskip that its skip_outputs must go.
	exists, unskip bool
	outputs        []string
}

// dependencyOn gives the unit's block for a producer. A new one is labelled wanted, if that is given and free.
func (w *wiring) dependencyOn(producer *graph.Unit, wanted string) *dependency {
	if i := slices.IndexFunc(w.dependencies, func(d *dependency) bool { return d.producer == producer }); i >= 0 {
		return w.dependencies[i]
	}
	added := w.reusable(producer)
	if added == nil {
		added = &dependency{producer: producer, label: w.newLabel(producer, wanted)}
	}
	w.dependencies = append(w.dependencies, added)
	return added
}

func (w *wiring) leaves() []inputValue {
	var leaves []inputValue
	for _, in := range w.inputs {
		leaves = append(leaves, in.feed.value.leaves()...)
	}
	return slices.DeleteFunc(leaves, func(leaf inputValue) bool { return leaf.lookup == nil })
}

// labelTaken looks at every include too: a label in the unit would silently take over the same one there.
func (w *wiring) labelTaken(label string) bool {
	files := []*syntax.File{w.unit.Own.File}
	for _, include := range w.unit.Own.Includes {
		files = append(files, include.Config.File)
	}
	return slices.ContainsFunc(w.dependencies, func(d *dependency) bool { return d.label == label }) ||
		slices.ContainsFunc(files, func(file *syntax.File) bool {
			return len(file.Blocks("dependency", label)) > 0 || len(file.RefsTo("dependency", label)) > 0
		})
}

// reusable gives an existing block that yields the producer's real outputs and nothing else, or nil.
func (w *wiring) reusable(producer *graph.Unit) *dependency {
	for _, existing := range w.unit.Dependencies {
		has := func(name string) bool { return existing.Attributes[name] != nil }
		repeated := slices.ContainsFunc(w.unit.Dependencies, func(other unit.Dependency) bool {
			return other.Label == existing.Label && other.Block != existing.Block
		})
		switch {
		case existing.Dir != producer.Dir || has("enabled") || repeated || w.mocksShow(existing, producer):
		case !existing.SkipsOutputs:
			return &dependency{label: existing.Label, producer: producer, exists: true}
			// A block with skip_outputs = true only orders the units. If nothing reads it, it may give outputs.
		case existing.In == w.unit.Own && existing.Block.Body.Attributes["skip_outputs"] != nil &&
			!has("mock_outputs") && !w.isRead(existing.Label):
			return &dependency{label: existing.Label, producer: producer, exists: true, unskip: true}
		}
	}
	return nil
}

// mocksShow reports whether a block's mocks could end up in the new inputs, although the producer is applied.
func (w *wiring) mocksShow(existing unit.Dependency, producer *graph.Unit) bool {
	switch existing.MockMerge() {
	case unit.DeepMerge:
		// mock_outputs = { subnets = { mock = "x" } } adds a key to the real map.
		return true
	case unit.ShallowMerge:
		// They would fill in an output that must stay absent.
		return slices.ContainsFunc(w.producers.leaves[producer], func(leaf inputValue) bool {
			return leaf.slot.site.form.Level != bridge.Value
		})
	default:
		return false
	}
}

// isRead reports whether anything refers to a dependency, and so might notice that it gained outputs.
func (w *wiring) isRead(label string) bool {
	return slices.ContainsFunc(w.unit.Own.Layers(), func(layer *unit.Config) bool {
		return slices.ContainsFunc(layer.File.RefsTo("dependency"), func(ref *syntax.Ref) bool {
			return ref.Name(1) == label || ref.Name(1) == ""
		})
	})
}
