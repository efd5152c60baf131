package repair

import (
	"maps"
	"slices"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// holdsInline reports whether a table is written in the key that reads it. A new one is, where one more local
// would change a value:
//
//	inputs = { settings = jsonencode(include.root.locals) }
func (f *file) holdsInline(name string) bool {
	if _, attr, object := pins.Table(f.File, name); object != nil {
		return attr == nil
	}
	// With inputs = merge(include.root.locals, ...) the table is an input of its own, which no module declares.
	return slices.ContainsFunc(usesOfLocal(f, name), func(u use) bool { return u.name != compare.InputName(name) })
}

// inlineTable gives the source of a table with its old entries and the new ones, or "" if it is left with none.
func (f *file) inlineTable(name string, added map[string]string) string {
	entries := map[string]string{}
	if _, _, object := pins.Table(f.File, name); object != nil {
		for _, item := range object.Items {
			if key, _ := syntax.KeyName(item.KeyExpr); !f.tables.named(name).dropped[key] {
				entries[key] = f.Text(item.ValueExpr.Range())
			}
		}
	}
	maps.Copy(entries, added)
	return emit.InlinePins(name, entries)
}

// rewriteInline gives the patch for a key whose own table this move changes. It reads the table as a local, as every
// new pin does until it is written.
func rewriteInline(f *file, t *table, use pins.Use) patches {
	switch {
	case use.Inline == nil || len(t.sources) == 0 && len(t.dropped) == 0:
		return nil
	case f.inlineTable(t.name, t.sources) == "":
		return replacing(use.Call.Range(), t.original, "")
	}
	return t.readAt(use.Call, f.Text(use.Selector.Range()))
}
