package region

import (
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// Presence is one region of an environment. Its JSON is a contract.
type Presence struct {
	Name string `json:"name"`
	// Listed says that the environment's block in the config names it.
	Listed bool `json:"listed"`
	// Units is 0 for a listed region that is missing.
	Units int `json:"units"`
}

// In gives the regions of the environment in a directory: those that the config lists, and then the others.
func In(g *graph.Graph, environment string) []Presence {
	var regions []Presence
	for _, block := range g.Options.Config.Environments {
		if len(block.Regions) == 0 {
			continue
		}
		if dir, _ := g.Environment(block.Name); dir == environment {
			for _, name := range block.Regions {
				regions = append(regions, Presence{Name: name, Listed: true})
			}
		}
	}
	for _, u := range g.Units {
		if u.Environment != environment || u.Excluded || !u.Runs() {
			continue
		}
		name := PlaceOf(g, u).Region
		// A listed region may have a name of the repository's own, such as dublin.
		at := slices.IndexFunc(regions, func(region Presence) bool {
			return region.Name == name || tree.Within(path.Join(environment, region.Name), u.Dir)
		})
		if at >= 0 {
			regions[at].Units++
		} else if name != "" {
			regions = append(regions, Presence{Name: name, Units: 1})
		}
	}
	return regions
}

// Missing names the regions that have no unit.
func Missing(regions []Presence) []string {
	var names []string
	for _, region := range regions {
		if region.Units == 0 {
			names = append(names, region.Name)
		}
	}
	return names
}

// Crosses reports whether two places are different regions of one cloud.
func (p Place) Crosses(other Place) bool {
	return p.Region != other.Region && CloudOf(p.Region) == CloudOf(other.Region)
}
