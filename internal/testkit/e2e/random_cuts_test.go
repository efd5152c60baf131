//go:build e2e

package e2e

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture/random"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

var (
	cutsCount = flag.Int("cuts.count", 4, "how many cuts to draw")
	cutsSeed  = flag.Int("cuts.seed", 1, "the seed of the first")
)

// TestDrawnCutsPlanClean requires each drawn cut to be refused as the cycle that it is, or to plan clean with every
// instance in one half.
func TestDrawnCutsPlanClean(t *testing.T) {
	t.Parallel()
	for seed := *cutsSeed; seed < *cutsSeed+*cutsCount; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			drawn := random.Cuts().Example(seed)
			t.Cleanup(func() {
				if t.Failed() {
					t.Logf("the draw, as a case:\nrun: %s\n%s", strings.Join(drawn.Args, " "), drawn.Text)
				}
			})
			s := sandbox.New(t, drawn.Case, sandbox.Tofu)
			if drawn.IsCycle {
				t.Log("a cycle")
				changingNothing(t, s, func() {
					said := s.Expect(1, drawn.Args...).Stderr
					if !strings.Contains(said, "Each half would need the other") {
						t.Fatal(said)
					}
				})
				return
			}
			s.ApplyAll()
			state := func(unit string) string { return s.Read(".state/live/" + unit + "/terraform.tfstate") }
			whole := state("whole")
			s.Expect(0, drawn.Args...)
			requireEqual(t, "the old state", state("whole"), whole)
			requireEqual(t, "the instances", instancesIn(t, state("taken"), state("rest")), instancesIn(t, whole))
			s.RequireClean()
		})
	}
}
