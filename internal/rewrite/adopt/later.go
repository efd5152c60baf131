package adopt

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/roots"
)

// withNewRuns gives the adopted roots whose block has gained an environment since, with only the runs that have
// no unit.
func withNewRuns(g *graph.Graph, adopted []roots.Root) []roots.Root {
	var found []roots.Root
	for _, root := range adopted {
		root.Runs = slices.DeleteFunc(root.Runs, g.HasUnitFor)
		if len(root.Runs) > 0 || root.Unexplained != nil && lacksUnits(g, root.Dir) {
			found = append(found, root)
		}
	}
	return found
}

// lacksUnits reports whether a root has more environments than units.
func lacksUnits(g *graph.Graph, dir string) bool {
	block := g.AdoptBlock(dir)
	if block == nil {
		return false
	}
	// Explain has reported a block that cannot be evaluated.
	runs, _ := block.Evaluate(dir)
	units := slices.DeleteFunc(slices.Clone(g.Units), func(u *graph.Unit) bool { return u.ModuleDir() != dir })
	return len(runs) > len(units)
}
