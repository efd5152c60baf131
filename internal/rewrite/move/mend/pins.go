package mend

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
	"github.com/tfrewire/tfrewire/internal/rewrite/move/repair"
)

// Pin is one that a merge lost.
type Pin struct {
	// Unit is the directory of its unit, and Key the key that it keeps.
	Unit, Key string
	Move      Move
}

// lost is a unit whose key has followed its directory.
type lost struct {
	Pin
	// has is the key that it has now, and former are the directories that it has had.
	has    string
	former []string
}

func lostPins(g *graph.Graph, known places) ([]lost, error) {
	strays, err := pins.Astray(g)
	var all []lost
	for _, stray := range strays {
		home, moved := path.Dir(stray.Record), stray.Moved
		l := lost{Pin: Pin{Unit: stray.Unit.Dir, Key: moved.Key}, has: stray.Key, former: moved.Former(home)}
		l.Move = known.into(l.Unit)[0]
		// A record of version 1 has no key.
		if stray.Want == "" {
			l.Key = strings.Replace(l.has, tree.Rel(home, l.Unit), moved.From, 1)
		}
		// Once the state has been copied, the key of an earlier move is no longer the one to keep.
		isCurrent := moved.State == nil || strings.HasSuffix(moved.State.To, l.Key)
		if l.Key != "" && isCurrent && !stray.Unit.Excluded {
			all = append(all, l)
		}
	}
	return all, err
}

// entry gives what must stand for a value inside the unit's key, for the key to be the recorded one.
func (l lost) entry(value string) (string, bool) {
	for at := range len(l.has) {
		if value == "" || !strings.HasPrefix(l.has[at:], value) {
			continue
		}
		rest, starts := strings.CutPrefix(l.Key, l.has[:at])
		entry, ends := strings.CutSuffix(rest, l.has[at+len(value):])
		// A record that was copied with its environment holds the keys of the original.
		own := namesIn(value + " " + strings.Join(l.former, " "))
		isForeign := slices.ContainsFunc(namesIn(entry), func(name string) bool { return !slices.Contains(own, name) })
		if starts && ends && !isForeign {
			return entry, true
		}
	}
	return "", false
}

func namesIn(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// slot is a part of a key that reads a table of pins, or could.
type slot struct {
	file     *syntax.File
	table    string
	selector string
	original hclsyntax.Expression
	// isRead says that the lookup is there, and only entries are missing.
	isRead bool
}

// slotsOf lists the slots in a unit's files, the likeliest first.
func slotsOf(u *graph.Unit) []slot {
	var read, unread []slot
	for _, config := range u.Own.Layers() {
		file := config.File
		uses := pins.Uses(file)
		for _, use := range uses {
			read = append(read, slot{file, use.Table, file.Text(use.Selector.Range()), use.Original, true})
		}
		table := unreadTable(uses)
		for _, part := range keyParts(file) {
			for _, selector := range repair.Selectors {
				unread = append(unread, slot{file, table, selector, part, false})
			}
		}
	}
	return append(read, unread...)
}

// unreadTable gives the first name of a table that no key reads. The file may have that table, or not.
func unreadTable(uses []pins.Use) string {
	for n := 1; ; n++ {
		name := pins.TableName(n)
		if !slices.ContainsFunc(uses, func(use pins.Use) bool { return use.Table == name }) {
			return name
		}
	}
}

// keyParts lists the calls and references that could make a key.
func keyParts(file *syntax.File) []hclsyntax.Expression {
	if file.JSON {
		return nil
	}
	var parts []hclsyntax.Expression
	for _, kind := range []string{"remote_state", "generate", "terraform", "locals"} {
		for _, block := range file.Blocks(kind) {
			for _, attr := range syntax.Attributes(block.Body) {
				syntax.Visit(attr.Expr, func(node hclsyntax.Node) {
					switch part := node.(type) {
					case *hclsyntax.FunctionCallExpr:
						parts = append(parts, part)
					case *hclsyntax.ScopeTraversalExpr:
						parts = append(parts, part)
					}
				})
			}
		}
	}
	return parts
}

// valueFor evaluates an expression of the slot's file for a unit. It gives "" if the unit does not include the file.
func (s slot) valueFor(u *graph.Unit, expr hclsyntax.Expression) string {
	// An error in a part that the unit never evaluates must not become a problem of the unit.
	problems := u.Problems
	defer func() { u.Problems = problems }()
	layers := u.Own.Layers()
	i := slices.IndexFunc(layers, func(config *unit.Config) bool { return config.File.Path == s.file.Path })
	if i < 0 {
		return ""
	}
	return eval.Text(layers[i].Eval(expr))
}

// edit pins each lost unit that the slot can serve, and gives those.
func (s slot) edit(d *draft.Draft, all []lost) []lost {
	g := d.Graph()
	name, err := g.Tree.Resolve(s.file.Path)
	if err != nil || !emit.MayEdit(g, name) {
		return nil
	}
	selector, _ := syntax.ParseExpression(s.file.Path, []byte(s.selector))
	_, _, table := pins.Table(s.file, s.table)
	entries := map[string]string{}
	var served []lost
	for _, l := range all {
		u := g.Unit(l.Unit)
		entry, ok := l.entry(s.valueFor(u, s.original))
		key := s.valueFor(u, selector)
		if !ok || key == "" || key == "." || !eval.KnownText(key) {
			continue
		}
		served = append(served, l)
		if table == nil || syntax.Entry(table, key) == nil {
			entries[key] = spell.Quote(entry)
		}
	}
	if len(served) == 0 {
		return nil
	}
	doc := d.File(name)
	if !s.isRead {
		doc.Replace(s.original.Range(), emit.PinnedKey(s.table, s.selector, s.file.Text(s.original.Range())))
	}
	// A merge that kept both sides has also kept the pins of the states that have moved since.
	for _, u := range g.Units {
		if s.isRead || table == nil || slices.ContainsFunc(all, func(l lost) bool { return l.Unit == u.Dir }) {
			continue
		}
		if item := syntax.Entry(table, s.valueFor(u, selector)); item != nil {
			doc.Remove(hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range()))
		}
	}
	if len(entries) > 0 {
		emit.AddPins(doc, map[string]map[string]string{s.table: entries})
	}
	return served
}

// restorePins tries the slots of each unit that has lost its pin, until one gives the recorded key and changes
// nothing else.
func (r *Result) restorePins(known places) error {
	all, err := lostPins(r.After, known)
	if err != nil {
		return err
	}
	for len(all) > 0 {
		served := all[:1]
		for _, s := range slotsOf(r.After.Unit(all[0].Unit)) {
			if restored := r.tryPins(s, all); len(restored) > 0 {
				served = slices.Concat(served, restored)
				break
			}
		}
		all = slices.DeleteFunc(slices.Clone(all), func(l lost) bool {
			return slices.ContainsFunc(served, func(other lost) bool { return other.Unit == l.Unit })
		})
	}
	return nil
}

// tryPins restores the pins that one slot serves, and gives their units.
func (r *Result) tryPins(s slot, all []lost) []lost {
	d := draft.New(r.After)
	served := s.edit(d, all)
	if len(served) == 0 || served[0].Unit != all[0].Unit {
		return nil
	}
	var units []*graph.Unit
	for _, l := range served {
		units = append(units, r.After.Unit(l.Unit))
	}
	trial, err := d.Try(compare.NewStateKeys(units))
	if err != nil || len(trial.Differences) > 0 {
		return nil
	}
	if slices.ContainsFunc(served, func(l lost) bool { return trial.After.StateKey(trial.After.Unit(l.Unit)) != l.Key }) {
		return nil
	}
	for _, l := range served {
		r.Pins = append(r.Pins, l.Pin)
	}
	r.take(trial)
	return served
}
