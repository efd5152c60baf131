package relocate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/region"
)

// mostTypes is how many types of resource a suggestion names for one unit.
const mostTypes = 3

// suggestGlobal tells of the units that go into a region, and make nothing that is in one.
func (l *layout) suggestGlobal(regions placement) diag.List {
	var candidates []*graph.Unit
	for _, dir := range slices.Sorted(maps.Keys(regions)) {
		// What the config places by name is where a person wants it.
		placed := config.MatchAny(slices.Collect(maps.Keys(l.places)), tree.Rel(l.dir, dir))
		if regions[dir] != l.globalDir && !placed {
			candidates = append(candidates, l.graph.Unit(dir))
		}
	}
	types := region.OnlyGlobal(l.graph, candidates)
	l.dropReadersOfRegions(types, regions)

	var lines, flags []string
	for _, u := range candidates {
		if made, suggested := types[u]; suggested {
			lines = append(lines, fmt.Sprintf("%s (%s)", u.Dir, words.Some(made, mostTypes)))
			flags = append(flags, "--global", tree.Rel(l.dir, u.Dir))
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return diag.List{diag.Warnf("global-unit", "Some units belong in "+l.globalDir,
		"%s\nEach makes only global resources, so a copy in a second region would claim the same names. "+
			"Relocate with %s, or move them later with tfrewire mv.",
		words.Listed(lines), words.Command(flags...)).With(diag.Note)}
}

// dropReadersOfRegions takes out each unit that reads a regional one, such as the DNS record of a load balancer: each
// region needs its own. Those that read such a unit go with it.
func (l *layout) dropReadersOfRegions(types map[*graph.Unit][]string, regions placement) {
	isRegional := func(dir string) bool {
		producer := l.graph.Unit(dir)
		if _, suggested := types[producer]; suggested || producer == nil {
			return false
		}
		if goesTo, moves := regions[dir]; moves {
			return goesTo != l.globalDir
		}
		return l.holds(producer) && region.PlaceOf(l.graph, producer).Region != ""
	}
	for dropped := true; dropped; {
		dropped = false
		for u := range types {
			if slices.ContainsFunc(producersOf(u), isRegional) {
				delete(types, u)
				dropped = true
			}
		}
	}
}

// producersOf lists the directories of the units that a unit depends on or looks up.
func producersOf(u *graph.Unit) []string {
	var dirs []string
	for _, edge := range u.Edges() {
		dirs = append(dirs, edge.To)
	}
	for lookup := range u.Lookups() {
		if lookup.Producer != nil && lookup.Reach.Used {
			dirs = append(dirs, lookup.Producer.Dir)
		}
	}
	return dirs
}
