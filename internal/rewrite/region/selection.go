package region

import (
	"maps"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// pair is a unit of the first region, and the directory of its copy.
type pair struct {
	from, to string
	// neededBy is the copy that depends on this one, where no glob asked for it.
	neededBy string
	// exists says that the copy is there already, and is left as it is.
	exists bool
}

// selectUnits gives the units that the globs match, and those of the region that they depend on, by directory.
func selectUnits(g *graph.Graph, l *layout, globs []string) ([]pair, error) {
	queue, err := matchUnits(g, l, globs)
	if err != nil {
		return nil, err
	}
	chosen := map[string]pair{}
	for ; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		if _, seen := chosen[p.from]; seen {
			continue
		}
		p.to = l.twin(p.from)
		p.exists = unit.FileIn(g.Tree, p.to) != ""
		chosen[p.from] = p
		if err := checkOriginal(g.Unit(p.from), p); err != nil {
			return nil, err
		}
		for _, dir := range neededFor(g, l, p) {
			queue = append(queue, pair{from: dir, neededBy: p.to})
		}
	}
	var pairs []pair
	for _, dir := range slices.Sorted(maps.Keys(chosen)) {
		pairs = append(pairs, chosen[dir])
	}
	return pairs, nil
}

func matchUnits(g *graph.Graph, l *layout, globs []string) ([]pair, error) {
	var dirs, names []string
	for _, u := range g.Units {
		if l.holds(u.Dir) && tree.Within(l.environment, u.Dir) && isRun(u) && !u.Excluded {
			dirs = append(dirs, u.Dir)
			names = append(names, tree.Rel(l.dirOf(u.Dir), u.Dir))
		}
	}
	var matched []pair
	for _, glob := range globs {
		if glob == "" || !doublestar.ValidatePattern(glob) {
			return nil, diag.Errorf("region", "Invalid glob",
				"%q is not a glob. Write it from the region's directory, as in app or 'data/**'.", glob)
		}
		earlier := len(matched)
		for i, name := range names {
			if config.Match(glob, name) || config.Match(glob, l.flatName(dirs[i])) {
				matched = append(matched, pair{from: dirs[i]})
			}
		}
		if len(matched) == earlier {
			const mostNames = 20
			return nil, diag.Errorf("no-match", "No unit matches",
				"%q matches no unit of %s. A glob starts at that directory, which has: %s.",
				glob, l.dirs[0], words.Some(names, mostNames))
		}
	}
	return matched, nil
}

func checkOriginal(u *graph.Unit, p pair) error {
	switch {
	case p.exists:
		return nil
	case u.Broken != nil:
		return *u.Broken
	case u.Module != nil && u.Module.Broken != nil && tree.Within(u.Dir, u.Module.Broken.File):
		return *u.Module.Broken
	case u.Excluded:
		return diag.Errorf("excluded", "A unit that is needed is excluded",
			"%s would depend on a copy of %s, which the config excludes. Write %s yourself, or take it out of "+
				"exclude, and run this again.", p.neededBy, p.from, p.to)
	}
	return nil
}

// neededFor lists the units of the first region whose copies a copy cannot do without.
func neededFor(g *graph.Graph, l *layout, p pair) []string {
	needed := producersOf(g.Unit(p.from))
	if existing := g.Unit(p.to); existing != nil {
		// Somebody may have taken a dependency out of the copy, and then deleted that unit.
		kept := producersOf(existing)
		needed = slices.DeleteFunc(needed, func(dir string) bool {
			return g.Unit(p.from).Declares(dir) && !slices.Contains(kept, l.twin(dir))
		})
	}
	return slices.DeleteFunc(needed, func(dir string) bool { return !l.holds(dir) || !isRun(g.Unit(dir)) })
}

// producersOf lists the directories that must be applied before a unit: its dependencies, and whose states it reads.
func producersOf(u *graph.Unit) []string {
	var dirs []string
	for _, edge := range u.Edges() {
		dirs = append(dirs, edge.To)
	}
	for _, lookup := range liveLookups(u) {
		if lookup.Producer != nil {
			dirs = append(dirs, lookup.Producer.Dir)
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// applyOrder groups the copies so that each group needs only those before it. Units on a cycle come last.
func applyOrder(g *graph.Graph, pairs []pair) [][]string {
	waiting := map[string][]string{}
	for _, p := range pairs {
		if u := g.Unit(p.to); u != nil {
			waiting[p.to] = producersOf(u)
		}
	}
	order := [][]string{}
	for len(waiting) > 0 {
		left := slices.Sorted(maps.Keys(waiting))
		ready := slices.DeleteFunc(slices.Clone(left), func(dir string) bool {
			return slices.ContainsFunc(waiting[dir], func(producer string) bool {
				_, waits := waiting[producer]
				return waits && producer != dir
			})
		})
		if len(ready) == 0 {
			ready = left
		}
		for _, dir := range ready {
			delete(waiting, dir)
		}
		order = append(order, ready)
	}
	return order
}
