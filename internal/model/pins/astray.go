package pins

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// Stray is a moved unit that is not on its state. A merge does that: one branch takes the last pin out of a shared
// root, and with it the lookup in the key, while another adds pins to the table.
type Stray struct {
	Unit *graph.Unit
	// Record is the file that lists the unit, and Moved its entry.
	Record string
	Moved  Moved
	// Key is the key that the unit has, and Want the key or the location of its state. Want is empty in a record of
	// version 1, where only Unread tells.
	Key, Want string
	// Unread is a table of pins that no key reads, in a file that the unit includes.
	Unread hcl.Range
}

// Cause says in a sentence what is wrong.
func (s Stray) Cause() string {
	if s.Want == "" {
		return "Its state has not moved, and no key reads its pin, so it would plan to create everything."
	}
	return fmt.Sprintf("Its key is %s, and %s has its state at %s, so it would plan to create everything.",
		s.Key, s.Record, s.Want)
}

// Astray lists the units whose key is neither the old one nor the new one that their record knows.
func Astray(g *graph.Graph) ([]Stray, error) {
	records, err := Records(g.Tree)
	if err != nil {
		return nil, err
	}
	byUnit := map[string]Stray{}
	// In this order the nearest record of a unit comes last, and wins as it does in RecordOf.
	for _, dir := range slices.Sorted(maps.Keys(records)) {
		for name, moved := range records[dir].Units {
			if u := g.Unit(path.Join(dir, name)); u != nil {
				byUnit[u.Dir] = Stray{Unit: u, Record: path.Join(dir, RecordFile), Moved: moved}
			}
		}
	}
	found := parallel.Map(slices.Sorted(maps.Keys(byUnit)), func(dir string) Stray {
		return examine(g, byUnit[dir])
	})
	return slices.DeleteFunc(found, func(s Stray) bool { return s.Unit == nil }), nil
}

// examine completes a stray, or gives the zero value for a unit that is on its state as far as the code shows.
func examine(g *graph.Graph, s Stray) Stray {
	s.Key = g.StateKey(s.Unit)
	if s.Key == "" {
		return Stray{}
	}
	s.Unread = unreadTable(s.Unit)
	s.Want = s.Moved.Key
	if s.Moved.State != nil {
		s.Want = s.Moved.State.To
	}
	switch {
	case s.Want == "" && s.Unread.Filename != "":
		return s
	case s.Want == "" || s.Key == s.Moved.Key:
		return Stray{}
	case s.Moved.State == nil:
		// A key may be known in one checkout and not in another, as when it reads a file that git ignores.
		if unknownsIn(s.Key) != unknownsIn(s.Want) {
			return Stray{}
		}
	// `state move` records the key that its own environment gave.
	case unknownsIn(s.Key) > 0 || s.isAt(s.Moved.State.To) || s.isAt(s.Moved.State.From):
		return Stray{}
	}
	return s
}

func unknownsIn(key string) int { return strings.Count(key, "${") }

// isAt reports whether a location, as it is printed, has the unit's key.
func (s Stray) isAt(location string) bool {
	store := s.Unit.Location
	store.Key = ""
	if key, inStore := strings.CutPrefix(location, store.String()); inStore {
		return key == s.Key
	}
	// The name of the bucket comes from the account, and was known when the state moved.
	return strings.HasSuffix(location, "/"+s.Key)
}

// unreadTable finds a table that has an entry for the unit and that no key reads.
func unreadTable(u *graph.Unit) hcl.Range {
	for _, config := range u.Configs() {
		if !stamp.Match(config.File.Src) {
			continue
		}
		uses := Uses(config.File)
		for _, block := range config.File.Blocks("locals") {
			for _, attr := range syntax.Attributes(block.Body) {
				isRead := slices.ContainsFunc(uses, func(use Use) bool { return use.Table == attr.Name })
				if IsTable(attr.Name) && !isRead && hasEntryFor(attr, u.Dir) {
					return attr.NameRange
				}
			}
		}
	}
	return hcl.Range{}
}

// hasEntryFor looks for a key that ends the unit's path, as "us-east-1/app" ends stage/us-east-1/app. The selector
// that would tell for certain went with the lookup.
func hasEntryFor(table *hclsyntax.Attribute, dir string) bool {
	object, ok := table.Expr.(*hclsyntax.ObjectConsExpr)
	return ok && slices.ContainsFunc(object.Items, func(item hclsyntax.ObjectConsItem) bool {
		key, _ := syntax.KeyName(item.KeyExpr)
		return strings.HasSuffix("/"+dir, "/"+key)
	})
}
