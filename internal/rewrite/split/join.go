package split

import (
	"fmt"
	"path"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/types"
	"github.com/tfrewire/tfrewire/internal/model/types/typefile"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// declareCrossings gives the producer its new outputs, and the consumer its new variables.
func (w *writer) declareCrossings() error {
	if w.earlier != nil || len(w.crossings) == 0 {
		return nil
	}
	modules := emit.NewModules(w.now, func(name string) bool { return emit.MayEdit(w.now, name) })
	producer := w.consumer.other()
	for _, s := range sides {
		if len(modules.Variants(w.modules[s])) == 0 {
			return diag.Errorf("split", "A half would have no module",
				"All the code of %s is generated or lies beside the unit. Move it into %s, and run split again.",
				w.options.dir(s), w.unit.ModuleDir())
		}
	}
	for _, c := range w.crossings {
		if c.Added {
			output := emit.Output{Name: c.Output, Value: spell.Wrapped("value", c.Value), Sensitive: c.sensitive}
			modules.AddOutput(w.draft, w.modules[producer], output)
		}
		modules.AddVariable(w.draft, w.modules[w.consumer], emit.Variable{
			Name:        c.Variable,
			Description: fmt.Sprintf("The output %s of %s.", c.Output, path.Base(w.modules[producer])),
			Type:        c.kind,
			Sensitive:   c.sensitive,
		}, nil)
	}
	return nil
}

// joinHalves gives the consumer its dependency on the producer, and an input for each value that crosses.
func (w *writer) joinHalves() error {
	if !w.joined {
		return nil
	}
	consumer, producer := w.half(w.consumer), w.half(w.consumer.other())
	label := spell.FreeName(func(label string) bool { return hasLabel(consumer, label) }, labelOf(producer.Dir))
	file := emit.Unit(w.draft, consumer)
	file.DependOn(emit.Dependency{Label: label, Dir: producer.Dir, OrderOnly: len(w.crossings) == 0})
	changes := &w.changes[w.consumer]
	changes.Producers = []string{producer.Dir}
	explained := map[string]bool{}
	for _, c := range w.crossings {
		changes.Inputs = append(changes.Inputs, c.Variable)
		expr := "dependency." + label + ".outputs." + c.Output
		if c.value != cty.NilVal && c.value.IsNull() {
			// A state stores no null output.
			expr = "try(" + expr + ", null)"
		}
		switch content := types.ContentOf(c.value); {
		case content.Size > typefile.MaxInputSize:
			file.SetLargeInput(c.Variable, expr)
		case content.Controls:
			file.SetInputWithControls(c.Variable, expr)
		default:
			value, why := emit.Encoded(expr, c.kind, content)
			input := emit.Input{Name: c.Variable, Value: spell.Wrapped(c.Variable, value)}
			if !explained[why] {
				input.Comment = why
			}
			explained[why] = true
			file.SetInput(input)
		}
	}
	file.Write()
	return nil
}

// hasLabel reports whether any of a unit's files has a dependency block of this name.
func hasLabel(u *graph.Unit, label string) bool {
	has := func(c *unit.Config) bool { return len(c.File.Blocks("dependency", label)) > 0 }
	return slices.ContainsFunc(u.Configs(), has)
}
