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
	randomCount   = flag.Int("random.count", 6, "how many drawn repositories to rehearse")
	randomSeed    = flag.Int("random.seed", 1, "the seed of the first")
	randomHazards = flag.Bool("random.hazards", true, "whether they have hazards")
)

// TestRandomRepositories plans drawn repositories with one environment converted, and then with all.
func TestRandomRepositories(t *testing.T) {
	t.Parallel()
	generator := random.Generator()
	if *randomHazards {
		generator = random.WithHazards()
	}
	for seed := *randomSeed; seed < *randomSeed+*randomCount; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			rehearseRandom(t, generator.Example(seed))
		})
	}
}

func rehearseRandom(t *testing.T, repo random.Repository) {
	s := sandbox.New(t, repo.Case, sandbox.Tofu)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(s.Git("diff", "--unified=50", "main", "HEAD"))
		}
	})
	var consumers []string
	for _, file := range repo.Files {
		unit, ok := strings.CutSuffix(file.Path, "/terragrunt.hcl")
		if !ok || unit == repo.Failing {
			continue
		}
		s.Apply(unit)
		// The producers are not planned, since no conversion touches their files.
		if strings.Contains(unit, "/app") {
			consumers = append(consumers, unit)
		}
	}
	r := &runner{Sandbox: s}
	for _, args := range [][]string{{"convert", "--env", repo.Environments[0]}, {"convert"}} {
		base := s.Head()
		result := s.Run(args...)
		if result.Code == 1 {
			t.Fatal(result.Stderr)
		}
		t.Log(result.Stdout)
		if s.Head() == base {
			continue
		}
		for _, unit := range consumers {
			s.ClearCaches()
			s.Terragrunt(unit, "plan", "-detailed-exitcode", "-lock=false", "-no-color")
		}
		if repo.Failing == "" {
			continue
		}
		if err := r.fails(repo.Failing); err != nil {
			t.Fatalf("%s lacks an output, and %v", repo.Failing, err)
		}
	}
	if err := r.doAll(repo.Afterwards); err != nil {
		t.Fatal(err)
	}
}
