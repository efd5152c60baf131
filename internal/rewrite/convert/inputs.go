package convert

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// spellInputs gives each new input its expression, and so finds the dependencies that they read.
func (w *wiring) spellInputs() {
	slices.SortFunc(w.inputs, func(a, b input) int { return cmp.Compare(a.variable.name, b.variable.name) })
	w.producers = w.findProducers()
	// Loops come first, since they need their labels to follow a pattern.
	for i, in := range w.inputs {
		w.inputs[i].expr = w.overOwnList(in)
	}
	for i, in := range w.inputs {
		if in.expr == "" {
			w.inputs[i].expr = w.expression(in.feed.value)
			w.inputs[i].comment = cmp.Or(w.reminder(in), whyEmpty(in))
		}
	}
	slices.SortStableFunc(w.dependencies, func(a, b *dependency) int { return cmp.Compare(a.label, b.label) })
}

func (x *index) outputsOf(leaf inputValue) []string {
	switch {
	case leaf.lookup == nil:
		return nil
	case leaf.slot.Output != "":
		return []string{leaf.slot.Output}
	}
	names, _ := x.outputsSent(leaf.reach, leaf.lookup.Producer)
	return names
}

// needsOutputs is false for a lookup whose instances are only counted.
func (d inputValue) needsOutputs() bool {
	return d.lookup != nil && (d.reach.member.usage.Whole || len(d.reach.member.usage.Reads) > 0)
}

func (w *wiring) expression(d inputValue) string {
	if d.repeat == module.Single {
		return w.leafExpression(d)
	}
	lines := make([]string, len(d.items))
	for i, item := range d.items {
		lines[i] = w.expression(item) + ","
		if d.repeat == module.ForEach {
			lines[i] = spell.Key(d.keys[i]) + " = " + strings.TrimSuffix(lines[i], ",")
		}
	}
	brackets := map[module.Repeat]string{module.Count: "[]", module.ForEach: "{}"}[d.repeat]
	switch {
	case len(lines) == 0:
		return brackets
	case len(lines) == 1 && d.repeat == module.Count && !strings.Contains(lines[0], "\n"):
		return "[" + strings.TrimSuffix(lines[0], ",") + "]"
	}
	return brackets[:1] + "\n" + strings.Join(lines, "\n") + "\n" + brackets[1:]
}

func (w *wiring) leafExpression(leaf inputValue) string {
	switch {
	case leaf.lookup == nil:
		return "null"
	case !leaf.needsOutputs():
		return selectOutputs(leaf, "")
	}
	return selectOutputs(leaf, "dependency"+spell.Selector(w.reads(leaf, "").label)+".outputs")
}

// reads gives the dependency that a leaf is taken from, and notes the outputs that it takes.
func (w *wiring) reads(leaf inputValue, label string) *dependency {
	d := w.dependencyOn(leaf.lookup.Producer, label)
	d.outputs = union(d.outputs, w.index.outputsOf(leaf))
	return d
}

const outputFilter = " : k => v if contains("

// selectOutputs takes what a lookup needs from the expression of its producer's outputs.
func selectOutputs(leaf inputValue, outputs string) string {
	site, usage := leaf.slot.site, leaf.reach.member.usage
	element := leaf.slot.kind
	if site.form.Repeat != module.Single && element.IsCollectionType() {
		element = element.ElementType()
	}
	switch {
	case site.form.Level == bridge.Value:
		return outputs + spell.Selector(leaf.slot.Output)
	case element.IsObjectType() && len(element.OptionalAttributes()) == 0:
		// Before Terraform 1.3 every attribute must be given, so null stands for absent.
		var lines []string
		for _, name := range slices.Sorted(maps.Keys(element.AttributeTypes())) {
			value := "null"
			if usage.Whole || usage.Reads[name] != nil {
				value = "try(" + outputs + spell.Selector(name) + ", null)"
			}
			lines = append(lines, name+" = "+value)
		}
		return "{\n" + strings.Join(lines, "\n") + "\n}"
	case usage.Whole:
		return outputs
	case len(usage.Reads) == 0:
		return "{}"
	}
	return "{ for k, v in " + outputs + outputFilter + spell.List(leaf.reach.member.outputs()) + ", k) }"
}

// reminder ties a list or map that is written out to the variable that it must keep step with.
func (w *wiring) reminder(in input) string {
	for _, name := range in.variable.depends {
		value, _ := w.unit.Root.Var(name)
		if in.feed.value.repeat != module.Single && eval.Countable(value) &&
			value.LengthInt() == len(in.feed.value.items) {
			return emit.Reminder(name)
		}
	}
	return ""
}
