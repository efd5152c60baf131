package splits

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
)

// Units gives the two halves wherever they have moved since. One that is gone, or was split again, is nil.
func (s *Split) Units(g *graph.Graph) [2]*graph.Unit {
	var units [2]*graph.Unit
	for i, half := range s.Halves() {
		for _, dir := range placesOf(g, half.Unit) {
			units[i] = cmp.Or(units[i], g.Unit(dir))
		}
	}
	return units
}

// Parts lists the units that the whole one has become, through every later split of a half. It is nil if one is gone.
func (s *Split) Parts(g *graph.Graph, all []Split) []*graph.Unit {
	others := slices.DeleteFunc(slices.Clone(all), func(other Split) bool { return other.Unit == s.Unit })
	var parts []*graph.Unit
	for i, half := range s.Units(g) {
		if half != nil {
			parts = append(parts, half)
			continue
		}
		places := placesOf(g, s.Halves()[i].Unit)
		again := slices.IndexFunc(others, func(other Split) bool { return slices.Contains(places, other.Unit) })
		if again < 0 {
			return nil
		}
		below := others[again].Parts(g, others)
		if below == nil {
			return nil
		}
		parts = append(parts, below...)
	}
	return parts
}

// placesOf lists a unit's directory, and those that it has moved to from there.
func placesOf(g *graph.Graph, dir string) []string {
	// A record of moves that cannot be read is reported by whatever needs it.
	history, _ := pins.History(g.Tree)
	places := []string{dir}
	for _, later := range slices.Sorted(maps.Keys(history)) {
		if slices.Contains(history[later], dir) {
			places = append(places, later)
		}
	}
	return places
}
