package convert

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/bridge"
	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/tree"
	"github.com/tfrewire/tfrewire/internal/unit"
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
		name := identifier(path.Base(producer.Dir), "unit")
		candidates := []string{wanted, name, joined(identifier(path.Base(path.Dir(producer.Dir)), "unit"), name), name + "_outputs"}
		if w.namesake(producer) {
			candidates = slices.Delete(candidates, 1, 2)
		}
		added = &dependency{producer: producer, label: firstFree(w.labelTaken, slices.DeleteFunc(candidates, func(c string) bool { return c == "" })...)}
		if w.labelTaken(name) && slices.ContainsFunc(w.unit.Dependencies, func(d unit.Dependency) bool { return d.Label == name && d.Dir == producer.Dir }) {
			added.label = firstFree(w.labelTaken, name+"_outputs")
		}
	}
	w.dependencies = append(w.dependencies, added)
	return added
}

// namesake reports whether a producer's directory has the name of the unit itself, or of another that it reads.
func (w *wiring) namesake(producer *graph.Unit) bool {
	return path.Base(w.unit.Dir) == path.Base(producer.Dir) || slices.ContainsFunc(w.leaves(), func(leaf delivery) bool {
		other := leaf.lookup.Producer
		return other != producer && path.Base(other.Dir) == path.Base(producer.Dir)
	})
}

func (w *wiring) leaves() []delivery {
	var leaves []delivery
	for _, in := range w.inputs {
		leaves = append(leaves, in.feed.value.leaves()...)
	}
	return slices.DeleteFunc(leaves, func(leaf delivery) bool { return leaf.lookup == nil })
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
		// Mocks that merge with the state would fill in an output that must stay absent.
		fills := (has("mock_outputs_merge_strategy_with_state") || has("mock_outputs_merge_with_state")) && slices.ContainsFunc(w.leaves(), func(leaf delivery) bool {
			return leaf.lookup.Producer == producer && leaf.slot.site.form.Level != bridge.Value
		})
		switch {
		case existing.Dir != producer.Dir || has("enabled") || repeated || fills:
		case !existing.SkipsOutputs:
			return &dependency{label: existing.Label, producer: producer, exists: true}
		case existing.In == w.unit.Own && existing.Block.Body.Attributes["skip_outputs"] != nil && !has("mock_outputs") && !w.isRead(existing.Label):
			return &dependency{label: existing.Label, producer: producer, exists: true, unskip: true}
		}
	}
	return nil
}

// isRead reports whether anything refers to a dependency, and so might notice that it gained outputs.
func (w *wiring) isRead(label string) bool {
	return slices.ContainsFunc(w.unit.Own.Layers(), func(layer *unit.Config) bool {
		return slices.ContainsFunc(layer.File.RefsTo("dependency"), func(ref *syntax.Ref) bool { return ref.Name(1) == label || ref.Name(1) == "" })
	})
}

func (w *wiring) dependencyBlock(d *dependency) string {
	text := "dependency " + edit.Quote(d.label) + " {\nconfig_path = " + edit.Quote(tree.Rel(w.unit.Dir, d.producer.Dir)) + "\n"
	if w.options.Mocks && len(d.outputs) > 0 {
		// Never plan: its mocks would be saved into a plan file, and then applied.
		text += "\nmock_outputs_allowed_terraform_commands = [\"init\", \"validate\", \"output\"]\nmock_outputs = {\n"
		for _, name := range slices.Sorted(slices.Values(d.outputs)) {
			typ, _ := w.types.Output(d.producer, name).Shape.Type()
			text += edit.Key(name) + " = " + mock(name, typ) + "\n"
		}
		text += "}\n"
	}
	return text + "}"
}

// mock spells a placeholder of a type. A collection has one element, so that code can index it.
func mock(name string, typ cty.Type) string {
	var parts []string
	switch {
	case typ == cty.Number:
		return "0"
	case typ == cty.Bool:
		return "false"
	case typ.IsListType() || typ.IsSetType():
		return "[" + mock(name, typ.ElementType()) + "]"
	case typ.IsMapType():
		return "{ mock = " + mock(name, typ.ElementType()) + " }"
	case typ.IsTupleType():
		for _, element := range typ.TupleElementTypes() {
			parts = append(parts, mock(name, element))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case typ.IsObjectType():
		for _, field := range slices.Sorted(maps.Keys(typ.AttributeTypes())) {
			parts = append(parts, edit.Key(field)+" = "+mock(field, typ.AttributeType(field)))
		}
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	return edit.Quote("mock-" + name)
}
