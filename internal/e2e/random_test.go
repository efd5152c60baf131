//go:build e2e

package e2e

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/fixture"
	"github.com/tfrewire/tfrewire/internal/fixture/random"
	"github.com/tfrewire/tfrewire/internal/sandbox"
)

var (
	randomCount = flag.Int("random.count", 6, "how many drawn repositories to rehearse")
	randomSeed  = flag.Int("random.seed", 1, "the seed of the first")
)

// TestRandomRepositories plans drawn repositories with one environment converted, and then with all.
func TestRandomRepositories(t *testing.T) {
	t.Parallel()
	for seed := *randomSeed; seed < *randomSeed+*randomCount; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			repo := random.Generator().Example(seed)
			s := sandbox.New(t, repo.Case, sandbox.Tofu)
			s.ApplyAll()
			for _, args := range [][]string{{"convert", "--env", repo.Environments[0]}, {"convert"}} {
				base := s.Head()
				if result := s.Run(args...); result.Code == 1 {
					t.Fatal(result.Stderr)
				}
				if s.Head() != base {
					requireConsumersClean(t, s, repo.Case)
				}
			}
		})
	}
}

// requireConsumersClean spares the producers, whose files no conversion touches.
func requireConsumersClean(t *testing.T, s *sandbox.Sandbox, c *fixture.Case) {
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(s.Git("diff", "--unified=50", "main", "HEAD"))
		}
	})
	s.ClearCaches()
	for _, file := range c.Files {
		if unit, ok := strings.CutSuffix(file.Path, "/terragrunt.hcl"); ok && strings.Contains(unit, "/app") {
			s.Terragrunt(unit, "plan", "-detailed-exitcode", "-lock=false", "-no-color")
		}
	}
}
