package convert

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/bridge"
	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/shape"
)

// render spells the unit's new inputs, their dependencies, and the generate blocks of those that are too large to be inputs.
func (w *wiring) render() {
	// Loops come first, since they need their labels to follow a pattern.
	exprs := map[*port]string{}
	for _, in := range w.inputs {
		exprs[in.port] = w.overOwnList(in)
	}
	var lines, generated []string
	for _, in := range w.inputs {
		expr, comment := exprs[in.port], ""
		if expr == "" {
			expr, comment = w.expression(in.feed.value), w.reminder(in)
		}
		if w.carries(in, func(output shape.Output) bool { return output.Large }) {
			generated = append(generated, fmt.Sprintf("# Too large for an input, which travels in the environment.\ngenerate %s {\npath = %s\nif_exists = \"overwrite\"\n"+
				"disable_signature = true\ncontents = jsonencode({ %s = %s })\n}", edit.Quote("input_"+in.port.name), edit.Quote(in.port.name+".auto.tfvars.json"), in.port.name, expr))
			continue
		}
		lines = append(lines, comment+in.port.name+" = "+w.encoded(in, expr))
	}
	slices.SortStableFunc(w.dependencies, func(a, b *dependency) int { return cmp.Compare(a.label, b.label) })
	for _, d := range w.dependencies {
		if !d.exists {
			w.blocks = append(w.blocks, w.dependencyBlock(d))
		}
	}
	w.entries, w.blocks = strings.Join(lines, "\n"), append(w.blocks, generated...)
}

// encoded wraps a value so that it arrives unchanged. Terraform parses what it gets as HCL for every type but string.
func (w *wiring) encoded(in input, expr string) string {
	switch {
	case in.port.kind == cty.String:
		return expr
	case w.carries(in, func(output shape.Output) bool { return output.Markers }):
		return `replace(replace(jsonencode(` + expr + `), "$", "\\u0024"), "%", "\\u0025")`
	case in.port.kind == cty.DynamicPseudoType:
		return "jsonencode(" + expr + ")"
	}
	return expr
}

// carries reports whether any of the outputs in an input passes a test.
func (w *wiring) carries(in input, test func(shape.Output) bool) bool {
	return slices.ContainsFunc(in.feed.value.leaves(), func(leaf delivery) bool {
		return slices.ContainsFunc(w.outputsOf(leaf), func(name string) bool { return test(w.types.Output(leaf.lookup.Producer, name)) })
	})
}

func (a *Analysis) outputsOf(leaf delivery) []string {
	switch {
	case leaf.lookup == nil:
		return nil
	case leaf.slot.Output != "":
		return []string{leaf.slot.Output}
	}
	names, _ := a.outputsSent(leaf.reach, leaf.lookup.Producer)
	return names
}

// needsOutputs is false for a lookup whose instances are only counted.
func (d delivery) needsOutputs() bool {
	return d.lookup != nil && (d.reach.member.usage.Whole || len(d.reach.member.usage.Reads) > 0)
}

func (w *wiring) expression(d delivery) string {
	if d.repeat == module.Single {
		return w.leafExpression(d)
	}
	lines := make([]string, len(d.items))
	for i, item := range d.items {
		if lines[i] = w.expression(item) + ","; d.repeat == module.ForEach {
			lines[i] = edit.Key(d.keys[i]) + " = " + strings.TrimSuffix(lines[i], ",")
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

func (w *wiring) leafExpression(leaf delivery) string {
	switch {
	case leaf.lookup == nil:
		return "null"
	case !leaf.needsOutputs():
		return selectOutputs(leaf, "")
	}
	return selectOutputs(leaf, "dependency"+edit.Selector(w.reads(leaf, "").label)+".outputs")
}

// reads gives the dependency that a leaf is taken from, and notes the outputs that it takes.
func (w *wiring) reads(leaf delivery, label string) *dependency {
	d := w.dependencyOn(leaf.lookup.Producer, label)
	d.outputs = union(d.outputs, w.outputsOf(leaf))
	return d
}

// selectOutputs takes what a lookup needs from the expression of its producer's outputs.
func selectOutputs(leaf delivery, outputs string) string {
	site, usage := leaf.slot.site, leaf.reach.member.usage
	element := leaf.slot.kind
	if site.form.Repeat != module.Single && element.IsCollectionType() {
		element = element.ElementType()
	}
	switch {
	case site.form.Level == bridge.Value:
		return outputs + edit.Selector(leaf.slot.Output)
	case element.IsObjectType() && len(element.OptionalAttributes()) == 0:
		// Before Terraform 1.3 every attribute must be given, so null stands for absent.
		var lines []string
		for _, name := range slices.Sorted(maps.Keys(element.AttributeTypes())) {
			value := "null"
			if usage.Whole || usage.Reads[name] != nil {
				value = "try(" + outputs + edit.Selector(name) + ", null)"
			}
			lines = append(lines, name+" = "+value)
		}
		return "{\n" + strings.Join(lines, "\n") + "\n}"
	case usage.Whole:
		return outputs
	case len(usage.Reads) == 0:
		return "{}"
	}
	return "{ for k, v in " + outputs + " : k => v if contains(" + edit.List(leaf.reach.member.outputs()) + ", k) }"
}

// reminder ties a list or map that is written out to the variable that it must keep step with.
func (w *wiring) reminder(in input) string {
	for _, name := range in.port.depends {
		if value, _ := w.unit.Root.Var(name); in.feed.value.repeat != module.Single && eval.Countable(value) && value.LengthInt() == len(in.feed.value.items) {
			return "# One entry for each of var." + name + ": keep the two in step.\n"
		}
	}
	return ""
}
