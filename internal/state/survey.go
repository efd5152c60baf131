package state

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tfrewire/tfrewire/internal/backend"
	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/pins"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// survey lists the units that are pinned or were copied, and says from the repository alone which may move.
func survey(g *graph.Graph, options Options) ([]*job, error) {
	held, err := pins.Find(g, options.Environment)
	if err != nil {
		return nil, err
	}
	final, err := without(g, held)
	if err != nil {
		return nil, err
	}
	readers := newReaders(g)
	var jobs []*job
	for _, u := range g.Units {
		if !tree.Within(options.Environment, u.Dir) || !tree.Within(cmp.Or(options.Within, "."), u.Dir) {
			continue
		}
		j := &job{Row: Row{Unit: u.Dir}, unit: u, pins: slices.DeleteFunc(slices.Clone(held), func(pin pins.Pin) bool { return pin.Unit != u })}
		if len(j.pins) > 0 {
			j.planned(g, final, readers, options.AssumeNoReaders)
		} else if err := j.recorded(g, readers); err != nil {
			return nil, err
		}
		if j.Status != "" {
			jobs = append(jobs, j)
		}
	}
	return jobs, nil
}

func without(g *graph.Graph, held []pins.Pin) (*graph.Graph, error) {
	removal, err := pins.Remove(g, held)
	if err != nil || len(removal) == 0 {
		return g, err
	}
	return g.Reload(g.Tree.With(removal)), nil
}

// planned prepares the job of a pinned unit, given the repository without pins.
func (j *job) planned(g, final *graph.Graph, readers *readers, assumeNoReaders bool) {
	next := final.Unit(j.Unit)
	j.From, j.To, j.Status = j.unit.Location.String(), next.Location.String(), Ready
	j.copied = pins.Copied{From: j.From, To: j.To, Settings: changedSettings(g.Tree, j.unit, next), Workspaces: map[string]pins.Snapshot{}}
	j.Detail = cmp.Or(obstacle(g, final, j.unit, next), readers.certain(j.unit, j.unit.Location))
	if j.Detail == "" && !assumeNoReaders {
		j.Detail = readers.possible(j.unit)
	}
	if j.Detail != "" {
		j.Status = Blocked
	}
}

// obstacle says why the removal of a unit's pin would do more than change its key, or gives "".
func obstacle(g, final *graph.Graph, was, next *graph.Unit) string {
	if was.Broken != nil {
		return fmt.Sprintf("%s does not load: %s. Repair it first.", was.Broken.File, was.Broken.Summary)
	}
	for name, assignment := range was.Vars.Set {
		if after, ok := next.Vars.Set[name]; !pins.IsTable(name) && (!ok || eval.Fingerprint(assignment.Value) != eval.Fingerprint(after.Value)) {
			return fmt.Sprintf("The input %s would change with the pin. Only a state key may read a pin: give the input a value of its own.", name)
		}
	}
	for _, other := range slices.Concat(g.Roots, final.Roots) {
		for _, location := range []backend.Location{was.Location, next.Location} {
			if other.Dir != was.Dir && !other.Stateless && other.Stack == "" && other.Location.Same(location) {
				return fmt.Sprintf("%s also uses %s. Give each unit a key of its own.", other.Dir, location)
			}
		}
	}
	return ""
}

// recorded prepares the job of a unit whose state an earlier run copied. Any other keeps an empty status.
func (j *job) recorded(g *graph.Graph, readers *readers) error {
	record, environment, err := pins.RecordOf(g.Tree, j.Unit)
	if record == nil {
		return err
	}
	copied := record.Units[tree.Rel(environment, j.Unit)].State
	if copied == nil {
		return nil
	}
	j.copied, j.From, j.To, j.Status = *copied, copied.From, copied.To, Current
	j.copied.Workspaces = map[string]pins.Snapshot{}
	maps.Copy(j.copied.Workspaces, copied.Workspaces)
	if former, ok := formerLocation(g.Tree, j.unit, copied.Settings); ok {
		if j.Detail = cmp.Or(newOwner(g, j.unit, former), readers.certain(nil, former)); j.Detail != "" {
			j.Status = Blocked
		}
	}
	return nil
}

// newOwner reports a unit that was put at a vacated path, and so took over a state that was left as a backup.
func newOwner(g *graph.Graph, moved *graph.Unit, former backend.Location) string {
	for _, other := range g.Roots {
		if other != moved && !other.Stateless && other.Location.Same(former) {
			return fmt.Sprintf("%s now uses the old key, and would plan to destroy this unit's resources. Give it another key, or delete the old state.", other.Dir)
		}
	}
	return ""
}
