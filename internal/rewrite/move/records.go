package move

import (
	"cmp"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
)

// entry is what a record says of one unit, with paths from the repository's root.
type entry struct {
	pins.Moved
	// home is the directory of the record.
	home string
	// former are the directories that the unit has had, oldest first.
	former []string
}

// recordUnits brings the records of moves up to date. The content of one that is left empty is nil.
func recordUnits(m *mapping, left []string) (contents, error) {
	if len(m.units) == 0 {
		return nil, nil
	}
	records, err := pins.Records(m.Before)
	if err != nil {
		return nil, err
	}
	before := map[string]entry{}
	var homes []string
	for _, dir := range slices.Sorted(maps.Keys(records)) {
		homes = append(homes, m.Path(dir))
		for name, moved := range records[dir].Units {
			before[path.Join(dir, name)] = entry{Moved: moved, home: dir, former: moved.Former(dir)}
		}
	}
	entries := entriesAfter(m, before, homes)
	return rewriteRecords(m, records, entries, leftAfter(m, records, entries, left))
}

// leftAfter lists the units that are at a flat path on purpose after the move: those that it or an earlier one has
// passed over, and those that it takes back to where they began.
func leftAfter(m *mapping, records map[string]*pins.Record, entries map[string]entry, passed []string) []string {
	left := slices.Clone(passed)
	for dir, record := range records {
		for _, name := range record.Left {
			left = append(left, m.Path(path.Join(dir, name)))
		}
	}
	for _, u := range m.units {
		left = append(left, m.Path(u.Dir))
	}
	slices.Sort(left)
	return slices.DeleteFunc(slices.Compact(left), func(dir string) bool {
		_, listed := entries[dir]
		return listed
	})
}

// entriesAfter gives the entries by the directories of their units after the move. homes are those of the records.
func entriesAfter(m *mapping, before map[string]entry, homes []string) map[string]entry {
	after := map[string]entry{}
	for dir, e := range before {
		// The entry of a unit that was deleted stays in its record, wherever that goes.
		if !slices.ContainsFunc(m.units, func(u *graph.Unit) bool { return u.Dir == dir }) {
			name := tree.Rel(e.home, dir)
			e.home = m.Path(e.home)
			after[path.Join(e.home, name)] = e
		}
	}
	for _, u := range m.units {
		to := m.Path(u.Dir)
		e, movedBefore := before[u.Dir]
		if movedBefore && e.State == nil && e.former[0] == to {
			// The unit is back where its state has been all along.
			delete(after, to)
			continue
		}
		home := homeOf(m, u, homes)
		staysInRegion := movedBefore && !e.Renamed && firstBelow(e.home, u.Dir) == firstBelow(home, to)
		e.Renamed = m.Hint == nil && !staysInRegion
		e.Key = m.graph.StateKey(u)
		e.home, e.former = home, append(e.former, u.Dir)
		after[to] = e
	}
	return after
}

// firstBelow gives the first name on the way from dir to name.
func firstBelow(dir, name string) string {
	first, _, _ := strings.Cut(tree.Rel(dir, name), "/")
	return first
}

// homeOf gives the directory whose record lists a unit after the move: the environment that it ends up in. Each
// environment has its own, so that branches which move different ones do not conflict.
func homeOf(m *mapping, u *graph.Unit, homes []string) string {
	if m.Hint != nil {
		return m.Hint.Environment
	}
	to := m.Path(u.Dir)
	environments := append(m.graph.Environments(), u.Environment)
	for dir := path.Dir(to); dir != "."; dir = path.Dir(dir) {
		if slices.Contains(homes, dir) || slices.Contains(environments, m.Former(dir)) {
			return dir
		}
	}
	// The unit starts an environment, which is taken to lie as deep as the one that it leaves.
	names := strings.Split(path.Dir(to), "/")
	return path.Join(names[:min(len(names), strings.Count(u.Environment, "/")+1)]...)
}

// rewriteRecords writes the records that change, under the paths that they have before the move.
func rewriteRecords(
	m *mapping, before map[string]*pins.Record, entries map[string]entry, left []string,
) (contents, error) {
	after := map[string]*pins.Record{}
	origins := map[string]string{}
	for dir := range before {
		after[m.Path(dir)] = pins.NewRecord()
		origins[m.Path(dir)] = dir
	}
	for dir, e := range entries {
		if after[e.home] == nil {
			after[e.home] = pins.NewRecord()
		}
		after[e.home].Units[tree.Rel(e.home, dir)] = e.WithFormer(e.home, e.former)
	}
	rewritten := contents{}
	for home, record := range after {
		dir := cmp.Or(origins[home], home)
		for _, name := range left {
			if record.Relocated() && tree.Within(home, name) {
				record.Left = append(record.Left, tree.Rel(home, name))
			}
		}
		old := before[dir]
		if old != nil && reflect.DeepEqual(old.Units, record.Units) && slices.Equal(old.Left, record.Left) {
			continue
		}
		change, err := record.Change(dir)
		if err != nil {
			return nil, err
		}
		rewritten[change.Path] = change.Data
		if len(record.Units) == 0 {
			rewritten[change.Path] = nil
		}
	}
	return rewritten, nil
}
