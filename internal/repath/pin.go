package repath

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/pins"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// table is a table of pins, as this move adds to it.
type table struct {
	name string
	// original is the source of the expression that the entries stand in for.
	original string
	// sources and values hold the new entries, by the selector's value.
	sources map[string]string
	values  map[string]cty.Value
	// extended marks a table that a state key read before this move.
	extended bool
}

// selectors tell a file's units apart. The first that works is used.
var selectors = []string{"path_relative_to_include()", "get_path_from_repo_root()", `trimprefix(get_original_terragrunt_dir(), "${get_repo_root()}/")`}

// selector gives an expression whose value after the move differs for each unit that sees the file, and those values.
func (f *file) selector() (string, map[*view]string) {
	for _, source := range selectors {
		expr, _ := syntax.ParseExpression(f.Path, []byte(source))
		keys, owners := map[*view]string{}, map[string]string{}
		usable := !slices.ContainsFunc(f.viewers, func(v viewer) bool {
			if v.config == nil || source != selectors[0] && !f.move.inGit() {
				return true
			}
			key := eval.Text(v.after(expr))
			subject := v.unit.Dir
			if source != selectors[2] {
				// A unit that reads another's config sees the key of the other.
				subject = v.dir
			}
			owner, taken := owners[key]
			keys[v.view], owners[key] = key, subject
			return key == "." || !eval.KnownText(key) || taken && owner != subject || v.graph.Unit(subject) == nil
		})
		if usable {
			return source, keys
		}
	}
	return "", nil
}

// pin makes an expression give each moved unit its old value, until the pins are removed.
func (f *file) pin(expr hclsyntax.Expression, changes patches, viewers []viewer) patches {
	selector, keys := f.selector()
	original := f.source(expr.Range(), changes)
	if selector == "" || f.JSON {
		return nil
	}
	t := f.tableFor(original)
	for _, v := range f.failing(expr, changes, role{kind: exact}, viewers) {
		if !t.add(keys[v.view], f.oldSource(expr, v, 0), v.before(expr)) {
			return nil
		}
	}
	return t.wrap(expr, selector, original)
}

// pinInside pins a relative path to a local state that lies inside the unit, whether or not its text changes.
// It gives nil for any other value.
func (f *file) pinInside(expr hclsyntax.Expression, viewers []viewer) patches {
	r := role{kind: onePath, base: unitDir, stay: true}
	outside := func(v viewer) bool {
		was := eval.Text(v.before(expr))
		return v.config == nil || v.unit.Backend.Type != "local" || !eval.KnownText(was) || tree.IsAbs(was) || tree.Outside(path.Clean(was))
	}
	if !f.isTemplate(expr) || f.frozen || f.JSON || slices.ContainsFunc(viewers, outside) {
		return nil
	}
	selector, keys := f.selector()
	original, failing := f.Text(expr.Range()), f.failing(expr, nil, r, viewers)
	if selector == "" || len(failing) == 0 {
		return nil
	}
	t := f.tableFor(original)
	for _, v := range failing {
		source, value := f.oldFile(expr, v)
		t.add(keys[v.view], source, value)
	}
	if changes := t.wrap(expr, selector, original); f.holds(expr, changes, r, viewers) {
		return changes
	}
	return nil
}

// extendPins adds the units of this move to a table of an earlier one.
func (f *file) extendPins(use pins.Use, viewers []viewer) patches {
	t := f.tableFor(f.Text(use.Original.Range()))
	t.extended = true
	for _, v := range viewers {
		was, key := v.before(use.Call), eval.Text(v.after(use.Selector))
		switch local := v.unit.Backend.Type == "local" && f.isTemplate(use.Original); {
		case !f.move.Moves(v.subject()):
		case local:
			source, value := f.oldFile(use.Original, v)
			t.add(key, source, value)
		case !f.move.Exact().Same(was, v.after(use.Original)):
			t.add(key, f.oldSource(use.Original, v, 0), was)
		}
	}
	return nil
}

func (f *file) tableFor(original string) *table {
	if i := slices.IndexFunc(f.tables, func(t *table) bool { return t.original == original }); i >= 0 {
		return f.tables[i]
	}
	t := &table{original: original, sources: map[string]string{}, values: map[string]cty.Value{}}
	for _, use := range pins.Uses(f.File) {
		if f.Text(use.Original.Range()) == original {
			t.name = use.Table
		}
	}
	if t.name == "" {
		t.name = f.freeName(func(name string) bool {
			return slices.ContainsFunc(f.tables, func(t *table) bool { return t.name == name })
		})
	}
	f.tables = append(f.tables, t)
	return t
}

func (f *file) freeName(taken func(name string) bool) string {
	for n := 1; ; n++ {
		if name := pins.TableName(n); f.Local(name) == nil && !taken(name) {
			return name
		}
	}
}

// tablesInUse gives the entries to write, by table. Repairs that were tried and dropped leave gaps among
// the names, which renamer closes.
func (f *file) tablesInUse(repairs map[*hclsyntax.Attribute]patches) (entries map[string]map[string]string, renamer *strings.Replacer) {
	used := map[*table]bool{}
	for _, changes := range repairs {
		for _, change := range changes {
			for _, t := range change.tables {
				used[t] = true
			}
		}
	}
	entries = map[string]map[string]string{}
	var renames []string
	for _, t := range f.tables {
		name := t.name
		if len(t.sources) == 0 || !used[t] && !t.extended {
			continue
		}
		if f.Local(name) == nil {
			name = f.freeName(func(name string) bool { return entries[name] != nil })
		}
		entries[name], renames = t.sources, append(renames, "lookup(local."+t.name+",", "lookup(local."+name+",")
	}
	return entries, strings.NewReplacer(renames...)
}

func (t *table) add(key, source string, value cty.Value) bool {
	if source != "" {
		t.sources[key], t.values[key] = source, value
	}
	return source != ""
}

func (t *table) wrap(expr hclsyntax.Expression, selector, original string) patches {
	changes := replacing(expr.Range(), pins.Wrap(t.name, selector, original), "")
	changes[0].tables = []*table{t}
	return changes
}

// pinTable gives the value that a table of pins will have.
func (v *view) pinTable(name string) (cty.Value, bool) {
	if v.file == nil || !pins.IsTable(name) {
		return eval.Null, false
	}
	i := slices.IndexFunc(v.file.tables, func(t *table) bool { return t.name == name })
	if i < 0 {
		return eval.Null, false
	}
	entries := v.file.tables[i].values
	if _, attr := v.local(name); attr != nil {
		entries, _ = eval.Fields(eval.Expr(before{v}, attr.Expr))
		maps.Copy(entries, v.file.tables[i].values)
	}
	return cty.ObjectVal(entries), true
}
