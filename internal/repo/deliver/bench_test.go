package deliver_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/repo/deliver"
	"github.com/tfrewire/tfrewire/internal/repo/git"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

// large has 4,300 files, and a plan that changes 750 of them in four steps.
func large(b *testing.B) (*fixture.Repo, plan.Plan) {
	all, steps := files{}, make([]changes, 4)
	for i := range 4300 {
		name := fmt.Sprintf("modules/m%d/f%d.tf", i%550, i)
		if i < 1400 {
			name = fmt.Sprintf("environments/e%d/u%d/terragrunt.hcl", i%25, i)
		}
		all[name] = strings.Repeat(fmt.Sprintf("setting_%d = \"value\"\n", i), 30)
		if i < 600 || i >= 4150 {
			steps[i%4] = append(steps[i%4], write(name, all[name]+"added = true\n"))
		}
	}
	repo := fixture.New(b, all)
	repo.Git("gc", "-q")
	return repo, planOf(steps...)
}

func BenchmarkDeliver(b *testing.B) {
	repo, p := large(b)
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			must(git.Open(b.Context(), repo.Dir))
		}
	})
	for name, options := range map[string]deliver.Options{"dry run": dry(onBranch), "branch": onBranch, "in place": inPlace} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				succeed(repo, p, options)
				b.StopTimer()
				repo.Git("switch", "-qf", "main")
				repo.Git("update-ref", "-d", "refs/heads/tfrewire/convert")
				b.StartTimer()
			}
		})
	}
}
