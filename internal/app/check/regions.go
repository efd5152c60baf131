package check

import (
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/region"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// regions checks what no plan shows of the units that are in a region.
func (c *checker) regions(units []*graph.Unit) {
	for _, finding := range slices.Concat(region.Mismatches(c.graph, units), region.Collisions(c.graph, units)) {
		if finding.Code == RegionBound {
			// A unit that is applied may reach into another region on purpose, and an id does not say whose it is.
			finding.Severity = diag.Warning
		}
		c.addUnit(c.graph.Unit(finding.Unit), finding.Subject, finding.Diagnostic)
	}
	for _, u := range units {
		c.crossRegionDependencies(u)
	}
}

// crossRegionDependencies warns of each edge from one region into another.
func (c *checker) crossRegionDependencies(u *graph.Unit) {
	own := region.PlaceOf(c.graph, u)
	if own.Region == "" {
		return
	}
	for _, edge := range u.Edges() {
		producer := c.graph.Unit(edge.To)
		if producer == nil || !producer.Runs() {
			continue
		}
		other := region.PlaceOf(c.graph, producer)
		if !own.Crosses(other) {
			continue
		}
		subject := path.Join(other.Region, tree.Rel(other.Dir, producer.Dir))
		c.addUnit(u, subject, diag.Warnf(CrossRegion, "A unit depends on another region",
			"In %s, which is under %s, a dependency names %s, so the unit cannot be applied without %s. "+
				"Depend on a unit of its own region or of the global directory, or accept this one in a baseline.",
			u.Dir, own.Region, producer.Dir, other.Region).At(placeOf(unit.Setting{Expr: edge.Expr})))
	}
}
