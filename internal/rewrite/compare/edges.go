package compare

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// edges compares the units that Terragrunt must visit before this one.
func (r *root) edges() {
	if r.was.Own == nil || r.was.Own == r.now.Own && len(r.declared.Producers) == 0 && !r.moving() {
		return
	}
	want := slices.Clone(r.declared.Producers)
	for _, dir := range targets(r.was) {
		want = append(want, r.move.Path(dir))
	}
	// Whoever reads a unit's config inherits its new dependencies, and waited for that unit already.
	for _, config := range r.was.ReadConfigs() {
		want = append(want, r.expect.Units[path.Dir(config.File.Path)].Producers...)
	}
	now := targets(r.now)
	want = r.withHalves(want, now)
	slices.Sort(want)
	want = slices.DeleteFunc(want, func(dir string) bool {
		return slices.Contains(r.declared.Dropped, dir) && !slices.Contains(now, dir)
	})
	if !slices.Equal(slices.Compact(want), now) {
		r.differ(OfDependency, "the units that it depends on", hcl.Range{})
	}
}

func targets(u *graph.Unit) []string {
	var dirs []string
	for _, edge := range u.Edges() {
		dirs = append(dirs, edge.To)
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// newCycles finds the cycles that a declared edge closes. Terragrunt refuses some, and hangs on others.
func (s *step) newCycles() []Difference {
	addsEdges := len(s.expect.NewUnits) > 0
	for _, declared := range s.expect.Units {
		addsEdges = addsEdges || len(declared.Producers) > 0
	}
	if !addsEdges {
		return nil
	}
	var found []Difference
	old := s.before.DeclaredEdges()
	for _, cycle := range s.after.DeclaredEdges().Cycles() {
		for i := 1; i < len(cycle); i++ {
			from, to := s.move.Former(cycle[i-1]), s.move.Former(cycle[i])
			if !slices.Contains(old[from], to) {
				what := "the order of the units, and close the cycle " + strings.Join(cycle, " -> ")
				found = append(found, Difference{Subject: OfDependency, Dir: from, What: what})
				break
			}
		}
	}
	return found
}
