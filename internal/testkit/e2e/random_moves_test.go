//go:build e2e

package e2e

import (
	"slices"
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture/random"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

// TestDrawnMovesPlanClean applies a drawn repository, and plans every unit after each command that changes anything.
func TestDrawnMovesPlanClean(t *testing.T) {
	t.Parallel()
	eachDraw(t, 4, func(t *testing.T, drawn random.Moves) {
		s := sandbox.New(t, drawn.Case, sandbox.Tofu)
		t.Cleanup(func() {
			if t.Failed() {
				t.Log(s.Git("log", "--reverse", "--patch", "--format=%n[commit] %s", "main..HEAD"))
			}
		})
		s.ApplyAll()
		for _, command := range drawn.Commands {
			before := s.Everything()
			code := 0
			if command.Refused {
				code = 1
			}
			t.Log(command.Args, s.Expect(code, command.Args...).Stdout)
			if !slices.Equal(slices.Sorted(slices.Values(s.Units())), slices.Sorted(slices.Values(command.Units))) {
				t.Fatalf("the units are %v, not %v", s.Units(), command.Units)
			}
			changed := before.Diff(s.Everything())
			if len(changed) == 0 {
				continue
			}
			if command.Refused {
				t.Fatalf("a refusal changed %q", changed)
			}
			s.RequireClean()
			s.Expect(0, "check")
		}
	})
}
