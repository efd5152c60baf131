package picture

import (
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/region"
)

// Region is one region of an environment that has a unit in scope.
type Region struct {
	Environment string `json:"environment"`
	region.Presence
}

// addRegions gives the units and the edges their regions, and lists those of each environment.
func (p *Picture) addRegions(g *graph.Graph, scope graph.Scope) {
	places := map[string]region.Place{}
	var inScope []*graph.Unit
	var environments []string
	for _, node := range p.Units {
		u := g.Unit(node.Dir)
		if u == nil {
			continue
		}
		places[u.Dir] = region.PlaceOf(g, u)
		if scope.Has(u) {
			inScope = append(inScope, u)
			environments = append(environments, u.Environment)
		}
	}
	mismatched := map[string]bool{}
	for _, finding := range region.Mismatches(g, inScope) {
		mismatched[finding.Unit] = mismatched[finding.Unit] || finding.Severity == diag.Error
	}
	for i, node := range p.Units {
		p.Units[i].Region = places[node.Dir].Region
		p.Units[i].RegionMismatch = mismatched[node.Dir]
	}
	for i, edge := range p.Edges {
		p.Edges[i].CrossRegion = places[edge.From].Crosses(places[edge.To])
	}
	slices.Sort(environments)
	for _, environment := range slices.Compact(environments) {
		for _, presence := range region.In(g, environment) {
			p.Regions = append(p.Regions, Region{environment, presence})
		}
	}
}

// title is the label of an environment's box. It names the regions where there are several.
func (p *Picture) title(environment string) string {
	var names []string
	for _, r := range p.Regions {
		switch {
		case r.Environment != environment:
		case r.Units == 0:
			names = append(names, r.Name+" missing")
		default:
			names = append(names, r.Name)
		}
	}
	if len(names) < 2 {
		return environment
	}
	return environment + " (" + strings.Join(names, ", ") + ")"
}
