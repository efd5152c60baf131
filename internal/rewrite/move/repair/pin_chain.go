package repair

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/pins"
)

// extendPins brings the table of an earlier move up to date with this one.
func extendPins(g goal, use pins.Use) patches {
	f := g.file
	t := f.tables.standingFor(f.Text(use.Original.Range()))
	t.extended = true
	for _, v := range g.viewers {
		oldKey, key := eval.Text(v.before(use.Selector)), eval.Text(v.after(use.Selector))
		if !f.move.Moves(v.subject()) && oldKey == key {
			continue
		}
		was := v.before(use.Call)
		switch entry := entryOf(f, use.Table, oldKey); {
		case entry != nil:
			carryPin(f, t, use, entry, v)
		case namesLocalState(use, v):
			source, value := oldFile(f, use.Original, v)
			t.add(key, source, value)
		case !f.move.Exact().Same(was, v.after(use.Original)):
			t.add(key, oldSource(f, use.Original, v, 0), was)
		}
	}
	return rewriteInline(f, t, use)
}

// namesLocalState reports whether a pin stands for the whole path of a local state, which may start from the unit:
//
//	path = lookup(local.pinned_state, path_relative_to_include(), "app.tfstate")
func namesLocalState(use pins.Use, v viewer) bool {
	return v.unit.Backend.Type == "local" && isTemplate(use.Original)
}

// entryOf gives the value of a table's entry, or nil.
func entryOf(f *file, table, key string) hclsyntax.Expression {
	if _, _, object := pins.Table(f.File, table); object != nil {
		if item := syntax.Entry(object, key); item != nil {
			return item.ValueExpr
		}
	}
	return nil
}

// carryPin files the pin of a unit that moves again under its new path. It still gives the first key:
//
//	"stage/us-east-2/db" = "stage/db"    becomes    "stage/us-east-1/db" = "stage/db"
//
// A unit that is back where that key is its own needs no pin.
func carryPin(f *file, t *table, use pins.Use, entry hclsyntax.Expression, v viewer) {
	oldKey, key := eval.Text(v.before(use.Selector)), eval.Text(v.after(use.Selector))
	was, unpinned := v.before(entry), v.after(use.Original)
	isBack := f.move.Exact().Same(was, unpinned)
	if namesLocalState(use, v) {
		files := f.move.Before
		pinned := files.Join(v.subject(), eval.Text(was))
		isBack = isBack || pinned == files.Join(f.move.Path(v.subject()), eval.Text(unpinned))
	}
	switch {
	case isBack:
		t.dropped[oldKey] = true
	case !v.keeps(entry, entry, exactRole):
		// "${get_terragrunt_dir()}/../db/app.tfstate" depends on where the unit is.
		t.dropped[oldKey] = true
		t.add(key, oldSource(f, entry, v, 0), was)
	case key != oldKey:
		t.dropped[oldKey] = true
		t.add(key, f.Text(entry.Range()), was)
	}
}

// droppedPins lists the entries that the move takes out of a file's tables.
func (p *pinTables) droppedPins() []pins.Pin {
	var dropped []pins.Pin
	for _, t := range p.tables {
		// An inline table is written anew.
		if p.file.Local(t.name) == nil {
			continue
		}
		for key := range t.dropped {
			dropped = append(dropped, pins.Pin{File: p.file.Path, Table: t.name, Key: key})
		}
	}
	return dropped
}
