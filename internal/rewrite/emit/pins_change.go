package emit

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/model/pins"
)

// ChangePins takes some entries out of a file's tables and adds others, as AddPins does. A table goes only if it is
// left with none.
func ChangePins(doc *edit.Doc, dropped []pins.Pin, added map[string]map[string]string) {
	var unreplaced []pins.Pin
	for _, pin := range dropped {
		if len(added[pin.Table]) == 0 {
			unreplaced = append(unreplaced, pin)
			continue
		}
		_, _, object := pins.Table(doc.File, pin.Table)
		item := object.Items[slices.IndexFunc(object.Items, pin.Is)]
		where := item.KeyExpr.Range()
		where.End = item.ValueExpr.Range().End
		doc.Remove(where)
	}
	if len(unreplaced) > 0 {
		removePinsFrom(doc, unreplaced)
	}
	AddPins(doc, added)
}

// InlinePins writes a table that takes the place of local.NAME in a key. It gives "" for no entries.
func InlinePins(name string, entries map[string]string) string {
	if len(entries) == 0 {
		return ""
	}
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		lines = append(lines, spell.Quote(key)+" = "+entries[key])
	}
	note := fmt.Sprintf("# tfrewire pins, version %d: these units have moved, and their state has not.\n"+
		"# `tfrewire state move` removes this table.\n", pins.InlineVersion)
	return "{\n" + note + block(name+" =", lines...) + "\n}." + name
}
