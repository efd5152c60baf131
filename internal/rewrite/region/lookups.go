package region

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// liveLookups lists the lookups that a unit still reads from a state, since it feeds no bridge for them.
func liveLookups(u *graph.Unit) []*graph.Lookup {
	return slices.DeleteFunc(slices.Collect(u.Lookups()), func(l *graph.Lookup) bool { return l.Reach.Converted })
}

// producersByAddress gives the directory of each lookup's producer, where that is known.
func producersByAddress(u *graph.Unit) map[string]string {
	producers := map[string]string{}
	for _, lookup := range liveLookups(u) {
		if lookup.Producer != nil {
			producers[lookup.Address()] = lookup.Producer.Dir
		}
	}
	return producers
}

// checkLookups gives an error for each lookup by which a copy would read the wrong state, and a warning where that
// cannot be told.
func checkLookups(g *graph.Graph, l *layout, p pair) diag.List {
	var problems diag.List
	producers := producersByAddress(g.Unit(p.from))
	for _, lookup := range liveLookups(g.Unit(p.to)) {
		if !lookup.Reach.Used {
			continue
		}
		where, was := lookup.Reach.Block.Range(), producers[lookup.Address()]
		remedy := "Convert it first, and then run this again:\n\n  " +
			words.Command("tfrewire", "convert", "--env", l.environment)
		if lookup.Reach.Keep != nil {
			remedy = "The config keeps this lookup. Make its key follow the region, or take the keep block out and " +
				"convert it first. Then run this again."
		}
		switch read := firstRegionState(g, l, lookup); {
		case read != nil:
			problems = append(problems, diag.Errorf("hard-coded-lookup", "A lookup hard-codes the first region's state",
				"In %s, %s would read the state of %s, at %s. %s",
				p.to, lookup.Address(), read.Dir, lookup.Location, remedy).At(where))
		case was != "" && (lookup.Producer == nil || lookup.Producer.Dir != l.twin(was) && l.holds(was)):
			problems = append(problems, diag.Errorf("hard-coded-lookup", "A lookup would lose its producer",
				"In %s, %s would read %s, which is not the state of %s. %s",
				p.to, lookup.Address(), lookup.Location, l.twin(was), remedy).At(where))
		case lookup.Producer == nil && (!eval.KnownText(lookup.Location.Key) || l.name.in(lookup.Location.Key)):
			problems = append(problems, diag.Warnf("unchecked-lookup", "A lookup may read a state of the first region",
				"In %s, %s reads %s, which is not known to be any unit's. Check that %s is to use it.",
				p.to, lookup.Address(), lookup.Location, l.to).At(where))
		}
	}
	return problems
}

// firstRegionState gives the unit of the first region whose state a lookup reads, or nil. A key that is the same
// counts where the bucket is not known.
func firstRegionState(g *graph.Graph, l *layout, lookup *graph.Lookup) *graph.Unit {
	for _, u := range g.Units {
		if !l.holds(u.Dir) || u.Stateless {
			continue
		}
		hasKey := lookup.Location.Index() == u.Location.Index() && lookup.Location.CouldBe(u.Location)
		if lookup.Producer == u || lookup.Producer == nil && hasKey {
			return u
		}
	}
	return nil
}
