package relocate

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/repath"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/unit"
)

// keepInputs gives units explicit inputs for those that would change, and reports whether it wrote any.
func (p *planner) keepInputs(differences []difference) bool {
	kept := map[*graph.Unit]map[string]cty.Value{}
	for _, d := range differences {
		if was, ok := d.unit.Vars.Set[d.input]; ok && p.mayWrite(d.unit, was.Value) {
			if kept[d.unit] == nil {
				kept[d.unit] = map[string]cty.Value{}
			}
			kept[d.unit][d.input] = was.Value
		}
	}
	for u, values := range kept {
		own, _ := p.graph.Tree.Resolve(u.Own.File.Path)
		writeOut(p.session.File(own), values)
		p.report(diag.Warnf("input-written-out", "An input was written out",
			"No repair of the expression keeps %s, so the unit now states the value itself. It no longer follows what it was computed from.",
			strings.Join(slices.Sorted(maps.Keys(values)), ", ")).In(p.move.Path(own), 0))
	}
	return len(kept) > 0
}

// mayWrite reports whether a value can be committed: it is the same in every checkout, and cannot be a secret.
func (p *planner) mayWrite(u *graph.Unit, value cty.Value) bool {
	text := eval.Fingerprint(value)
	if !eval.Known(value) || strings.Contains(text, p.graph.Tree.Abs(".")) || p.readsIgnored(u) {
		return false
	}
	for name, setting := range p.graph.UnitLoader(u.Dir).Env {
		if setting != "" && strings.Contains(text, setting) && slices.ContainsFunc(u.Configs(), func(config *unit.Config) bool {
			return bytes.Contains(config.File.Src, []byte(`"`+name+`"`))
		}) {
			return false
		}
	}
	return !u.Excluded && !u.Own.File.JSON && p.graph.Tree.Writable(u.Own.File.Path)
}

func (p *planner) readsIgnored(u *graph.Unit) bool {
	return slices.ContainsFunc(u.Reads, func(read unit.Read) bool { return p.move.Ignores(read.Path) })
}

// writeOut states the values in a unit's own inputs.
func writeOut(doc *edit.Doc, values map[string]cty.Value) {
	var lines []string
	noted := map[int]bool{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		source, item := edit.Literal(values[name]), syntax.Entry(doc.FinalInputs(), name)
		if item == nil {
			lines = append(lines, repath.NoteKept, edit.Key(name)+" = "+source)
			continue
		}
		doc.Replace(item.ValueExpr.Range(), source)
		at := item.KeyExpr.Range().Start.Byte
		if !bytes.HasSuffix(bytes.TrimRight(doc.Src[:at], " \t"), []byte("\n")) {
			at = doc.Body().Attributes["inputs"].SrcRange.Start.Byte
		}
		if !noted[at] && !bytes.HasSuffix(bytes.TrimSpace(doc.Src[:at]), []byte(repath.NoteKept)) {
			noted[at] = true
			doc.AddAbove(at, repath.NoteKept)
		}
	}
	doc.AddInputs(strings.Join(lines, "\n"))
}
