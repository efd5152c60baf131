package emit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/pins"
)

// PinnedKey makes an expression give the table's entry for the units that have one.
func PinnedKey(table, selector, original string) string {
	return fmt.Sprintf("lookup(local.%s, %s, %s)", table, selector, original)
}

// AddPins writes entries, which map a selector's value to the source of the old value, into tables by name.
func AddPins(doc *edit.Doc, tables map[string]map[string]string) {
	var fresh []string
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		var lines []string
		for _, key := range slices.Sorted(maps.Keys(tables[name])) {
			lines = append(lines, spell.Quote(key)+" = "+tables[name][key])
		}
		if _, _, object := pins.Table(doc.File, name); object != nil {
			doc.AddEntries(object, strings.Join(lines, "\n"))
			continue
		}
		note := fmt.Sprintf("# tfrewire pins, version %d: these units have moved, and their state has not.\n"+
			"# Only a state key may read this. `tfrewire state move` removes it.\n", pins.Version)
		fresh = append(fresh, note+block(name+" =", lines...))
	}
	if len(fresh) > 0 {
		addLocals(doc, string(edit.Format([]byte(strings.Join(fresh, "\n\n")))))
	}
}

// addLocals uses the file's locals block if it has one, since Terragrunt allows no second.
func addLocals(doc *edit.Doc, text string) {
	blocks := syntax.Blocks(doc.Body(), "locals")
	if len(blocks) == 0 {
		doc.Append("locals {\n" + text + "\n}")
		return
	}
	last := syntax.LastAttribute(blocks[0].Body)
	if last != nil {
		text = "\n" + text
	}
	doc.AddAttribute(blocks[0], last, text)
}

// PinOverride is the content of a pins.OverrideFile. The paths start from the unit, and workspaces may be empty.
func PinOverride(state, workspaces string) string {
	settings := "path = " + spell.Quote(state)
	if workspaces != "" {
		settings += "\nworkspace_dir = " + spell.Quote(workspaces)
	}
	return string(edit.Format(fmt.Appendf(nil, "# tfrewire pins, version %d: this unit has moved, and its state has not.\n"+
		"# `tfrewire state move` removes this file.\nterraform {\nbackend \"local\" {\n%s\n}\n}\n", pins.Version, settings)))
}

// RemovePins takes pins out. A table goes with its last entry, and the key that read it is again what it was.
func RemovePins(session *edit.Session, held []pins.Pin) {
	byFile := map[string][]pins.Pin{}
	for _, pin := range held {
		if pin.Table == "" {
			session.Delete(pin.File)
		} else {
			byFile[pin.File] = append(byFile[pin.File], pin)
		}
	}
	for file, inFile := range byFile {
		removePinsFrom(session.File(file), inFile)
	}
}

func removePinsFrom(doc *edit.Doc, held []pins.Pin) {
	var locals *hclsyntax.Block
	emptied, seen := map[string]*hclsyntax.Attribute{}, map[string]bool{}
	for _, use := range pins.Uses(doc.File) {
		if use.Inline != nil {
			if removeEntries(doc, use.Table, use.Inline, held) {
				doc.Replace(use.Call.Range(), doc.Text(use.Original.Range()))
			}
			continue
		}
		if !seen[use.Table] {
			seen[use.Table] = true
			block, attr, object := pins.Table(doc.File, use.Table)
			if removeEntries(doc, use.Table, object, held) {
				locals, emptied[use.Table] = block, attr
			}
		}
		if emptied[use.Table] != nil {
			doc.Replace(use.Call.Range(), doc.Text(use.Original.Range()))
		}
	}
	if locals != nil && len(locals.Body.Attributes) == len(emptied) {
		doc.Remove(locals.Range())
		return
	}
	for _, attr := range emptied {
		doc.Remove(attr.SrcRange)
	}
}

// removeEntries takes the pins out of a table, unless they are all of it, which it reports.
func removeEntries(doc *edit.Doc, name string, object *hclsyntax.ObjectConsExpr, held []pins.Pin) (all bool) {
	going := slices.DeleteFunc(slices.Clone(object.Items), func(item hclsyntax.ObjectConsItem) bool {
		return !slices.ContainsFunc(held, func(pin pins.Pin) bool { return pin.Table == name && pin.Is(item) })
	})
	if len(going) == len(object.Items) {
		return true
	}
	for _, item := range going {
		where := item.KeyExpr.Range()
		where.End = item.ValueExpr.Range().End
		doc.Remove(where)
	}
	return false
}
