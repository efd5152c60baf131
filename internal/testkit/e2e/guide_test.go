//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

// shell runs a script in the sandbox with tfrewire on PATH, and gives what it printed and whether it succeeded.
func shell(t *testing.T, s *sandbox.Sandbox, script string) (string, bool) {
	t.Helper()
	cmd := exec.Command("sh", "-ec", `PATH=$0:$PATH`+"\n"+script, filepath.Dir(sandbox.Binary(t)))
	cmd.Dir, cmd.Env = s.Dir, s.Env()
	output, err := cmd.CombinedOutput()
	return string(output), err == nil
}

// failedJobs runs the steps of the guide's workflow for each entry of its matrix, and gives the output of those that fail.
func failedJobs(t *testing.T, s *sandbox.Sandbox) string {
	t.Helper()
	var workflow struct {
		Jobs map[string]struct {
			Strategy struct{ Matrix struct{ Shard []string } }
			Steps    []struct{ Run string }
		}
	}
	if err := yaml.Unmarshal([]byte(fenced(t, "rollout.md", "yaml", "")), &workflow); err != nil {
		t.Fatal(err)
	}
	var failures strings.Builder
	for _, job := range workflow.Jobs {
		shards := job.Strategy.Matrix.Shard
		if len(shards) == 0 {
			shards = []string{""}
		}
		for _, shard := range shards {
			for _, step := range job.Steps {
				if output, passed := shell(t, s, strings.ReplaceAll(step.Run, "${{ matrix.shard }}", shard)); !passed {
					failures.WriteString(step.Run + "\n" + output)
				}
			}
		}
	}
	return failures.String()
}

func TestTheGuidesScriptAndJob(t *testing.T) {
	t.Parallel()
	s := sandbox.New(t, fixture.Load(t, rolloutCase), sandbox.Tofu)
	s.ApplyAll()
	s.Expect(0, "check", "--baseline", "tfrewire.baseline.json", "--write-baseline")
	s.Commit("Accept today's lookups")
	s.Git("init", "-q", "--bare", "../origin.git")
	s.Git("remote", "add", "origin", "../origin.git")
	s.Git("push", "-qu", "origin", "main")
	summary := filepath.Join(t.TempDir(), "summary.md")
	s.Setenv("GITHUB_BASE_REF", "main")
	s.Setenv("GITHUB_STEP_SUMMARY", summary)

	script := fenced(t, "rollout.md", "sh", "#!/bin/sh")
	for _, want := range []string{"pull request for stage", "pull request for qa", "pull request for prod", "Every environment is converted"} {
		output, passed := shell(t, s, script)
		if !passed || !strings.Contains(output, want) {
			t.Fatalf("want %q, got\n%s", want, output)
		}
		if strings.HasSuffix(want, "stage") {
			requireEqual(t, "the failed jobs", failedJobs(t, s), "")
			s.Replace("live/stage/eu-west-1/app/terragrunt.hcl", "../../_global/vpc", "../../../prod/vpc")
			s.Write("live/qa/copy/terragrunt.hcl", s.Read("live/qa/app/terragrunt.hcl"))
			requireText(t, failedJobs(t, s), "tfrewire verify", "::error file=modules/app/main.tf")
			written, _ := os.ReadFile(summary)
			requireText(t, string(written), "vpc-prod")
			s.Git("clean", "-fdq", "live/qa/copy")
			s.Git("checkout", "-q", ".")
		}
		s.Git("push", "-q", "origin", "HEAD:main")
	}
	s.RequireClean()
}
