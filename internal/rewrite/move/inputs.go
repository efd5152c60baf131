package move

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
	"github.com/tfrewire/tfrewire/internal/rewrite/move/repair"
)

// keepInputs gives units explicit inputs for those that would change, and warns of each unit.
func keepInputs(m *mapping, d *draft.Draft, differences []compare.Difference) ([]repair.Permanent, diag.List) {
	kept := map[*graph.Unit]map[string]cty.Value{}
	for _, found := range differences {
		if found.Subject != compare.OfInput {
			continue
		}
		if was, ok := found.Root.Vars.Set[found.Name]; ok && mayWrite(m, found.Root, was.Value) {
			if kept[found.Root] == nil {
				kept[found.Root] = map[string]cty.Value{}
			}
			kept[found.Root][found.Name] = was.Value
		}
	}
	var written []repair.Permanent
	var warnings diag.List
	for u, values := range kept {
		own, _ := m.Before.Resolve(u.Own.File.Path)
		names := slices.Sorted(maps.Keys(values))
		file := emit.Unit(d, u)
		for _, name := range names {
			written = append(written, repair.Permanent{Name: compare.InputName(name), File: own})
			file.SetInput(emit.Input{Name: name, Value: spell.Literal(values[name]), Comment: repair.NoteKept(m.Move)})
		}
		file.Write()
		warnings = append(warnings, diag.Warnf("input-written-out", "An input was written out",
			"No repair of the expression keeps %s, so the unit now states the value itself. "+
				"It no longer follows what it was computed from.",
			strings.Join(names, ", ")).In(m.Path(own), 0))
	}
	return written, warnings
}

// mayWrite reports whether a value can be committed: it is the same in every checkout, and cannot be a secret.
func mayWrite(m *mapping, u *graph.Unit, value cty.Value) bool {
	text := eval.Fingerprint(value)
	if !eval.Known(value) || strings.Contains(text, m.Before.Abs(".")) || readsIgnored(m, u) {
		return false
	}
	for name, setting := range m.graph.UnitLoader(u.Dir).Env {
		// inputs = { token = get_env("TOKEN") }
		asksFor := func(config *unit.Config) bool { return bytes.Contains(config.File.Src, []byte(`"`+name+`"`)) }
		if setting != "" && strings.Contains(text, setting) && slices.ContainsFunc(u.Configs(), asksFor) {
			return false
		}
	}
	return !u.Excluded && !u.Own.File.JSON && emit.MayEdit(m.graph, u.Own.File.Path)
}

func readsIgnored(m *mapping, u *graph.Unit) bool {
	return slices.ContainsFunc(u.Reads, func(read unit.Read) bool { return m.Ignores(read.Path) })
}
