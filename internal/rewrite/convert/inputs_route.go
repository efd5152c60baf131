package convert

import (
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/model/types"
	"github.com/tfrewire/tfrewire/internal/model/types/typefile"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// maxEnvironment is how much of the environment a unit's new inputs may take. macOS allows 1 MiB for all of it.
const maxEnvironment = 512 << 10

// setInputs sends each input through the environment, or in a var file where it would not survive that.
func (w *wiring) setInputs(file *emit.UnitFile) {
	used := 0
	explained := map[string]bool{}
	for _, in := range w.inputs {
		switch content := w.content(in); {
		case content.Size > typefile.MaxInputSize || used+content.Size > maxEnvironment:
			file.SetLargeInput(in.variable.name, in.expr)
		case content.Controls:
			file.SetInputWithControls(in.variable.name, in.expr)
		default:
			used += content.Size
			value, why := emit.Encoded(in.expr, in.variable.kind, content)
			comments := []string{in.comment}
			// A reason is given once in a file, above the first input that needs it.
			for _, reason := range []string{whyFiltered(in), why} {
				if !explained[reason] {
					comments = append(comments, reason)
				}
				explained[reason] = true
			}
			// An input that is mended has its comments already.
			if emit.FindInput(w.unit.Own.File, in.variable.name) != nil {
				comments = nil
			}
			file.SetInput(emit.Input{
				Name:    in.variable.name,
				Value:   spell.Wrapped(in.variable.name, value),
				Comment: strings.Join(slices.DeleteFunc(comments, func(line string) bool { return line == "" }), "\n"),
			})
		}
	}
}

// content is that of all the outputs in an input, which share one variable of the environment.
func (w *wiring) content(in input) types.Content {
	var all types.Content
	for _, leaf := range in.feed.value.leaves() {
		for _, name := range w.index.outputsOf(leaf) {
			all = all.And(w.index.types.Output(leaf.lookup.Producer, name).Content)
		}
	}
	return all
}

// whyFiltered gives the comment of an input that picks its outputs with a for, or "".
func whyFiltered(in input) string {
	if strings.Contains(in.expr, outputFilter) {
		return "# Takes only the outputs that exist, since naming one that the producer lacks would fail."
	}
	return ""
}
