package repair

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// table is a table of pins, as this move adds to it.
type table struct {
	name string
	// original is the source of the expression that the entries stand in for.
	original string
	// sources and values hold the new entries, by the selector's value.
	sources map[string]string
	values  map[string]cty.Value
	// dropped holds the selector's values whose entries go.
	dropped map[string]bool
	// extended marks a table that a state key read before this move.
	extended bool
}

// add leaves out an entry that has no source. The proof then finds its unit on another key.
func (t *table) add(key, source string, value cty.Value) {
	if source != "" {
		t.sources[key] = source
		t.values[key] = value
	}
}

// readAt makes an expression read the table.
func (t *table) readAt(expr hclsyntax.Expression, selector string) patches {
	changes := replacing(expr.Range(), emit.PinnedKey(t.name, selector, t.original), "")
	changes[0].tables = []*table{t}
	return changes
}

// pinTables holds the tables of one file, those of repairs that were tried and dropped among them.
type pinTables struct {
	file   *syntax.File
	tables []*table
}

// standingFor gives the table whose entries stand in for an expression, which may be new.
func (p *pinTables) standingFor(original string) *table {
	if i := slices.IndexFunc(p.tables, func(t *table) bool { return t.original == original }); i >= 0 {
		return p.tables[i]
	}
	t := &table{
		original: original,
		sources:  map[string]string{},
		values:   map[string]cty.Value{},
		dropped:  map[string]bool{},
	}
	for _, use := range pins.Uses(p.file) {
		if p.file.Text(use.Original.Range()) == original {
			t.name = use.Table
		}
	}
	if t.name == "" {
		t.name = p.freeName(func(name string) bool { return p.named(name) != nil })
	}
	p.tables = append(p.tables, t)
	return t
}

func (p *pinTables) named(name string) *table {
	if i := slices.IndexFunc(p.tables, func(t *table) bool { return t.name == name }); i >= 0 {
		return p.tables[i]
	}
	return nil
}

// exists reports whether the file has a table, or a local of its name, already.
func (p *pinTables) exists(name string) bool {
	_, _, object := pins.Table(p.file, name)
	return object != nil || p.file.Local(name) != nil
}

func (p *pinTables) freeName(taken func(name string) bool) string {
	for n := 1; ; n++ {
		if name := pins.TableName(n); !p.exists(name) && !taken(name) {
			return name
		}
	}
}

// tablesInUse gives the entries to write among the locals, by table. The tables that were not taken leave gaps among
// the names, which renamer closes. It also puts each inline table in its key.
func (f *file) tablesInUse(found repairs) (entries map[string]map[string]string, renamer *strings.Replacer) {
	p := &f.tables
	used := map[*table]bool{}
	for _, changes := range found {
		for _, change := range changes {
			for _, t := range change.tables {
				used[t] = true
			}
		}
	}
	entries = map[string]map[string]string{}
	taken := map[string]bool{}
	var renames []string
	for _, t := range p.tables {
		if len(t.sources) == 0 && len(t.dropped) == 0 || !used[t] && !t.extended {
			continue
		}
		name := t.name
		if !p.exists(name) {
			name = p.freeName(func(name string) bool { return taken[name] })
		}
		taken[name] = true
		source := "local." + name
		if f.holdsInline(name) {
			source = f.inlineTable(name, t.sources)
		} else if len(t.sources) > 0 {
			entries[name] = t.sources
		}
		renames = append(renames, "lookup(local."+t.name+",", "lookup("+source+",")
	}
	return entries, strings.NewReplacer(renames...)
}

// pinTable gives the value that a table of pins will have.
func (v *view) pinTable(name string) (cty.Value, bool) {
	if v.file == nil {
		return eval.Null, false
	}
	t := v.file.tables.named(name)
	if t == nil {
		return eval.Null, false
	}
	entries := t.values
	if _, _, object := pins.Table(v.file.File, name); object != nil {
		entries, _ = eval.Fields(eval.Expr(before{v}, object))
		maps.DeleteFunc(entries, func(key string, _ cty.Value) bool { return t.dropped[key] })
		maps.Copy(entries, t.values)
	}
	return cty.ObjectVal(entries), true
}
