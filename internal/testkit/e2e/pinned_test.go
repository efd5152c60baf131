package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

// pair is a repository of units, and the clone of the modules that they pin.
type pair struct {
	*sandbox.Sandbox
	modules *fixture.Repo
}

func newPair(t *testing.T) pair {
	t.Parallel()
	s := sandbox.Offline(t, fixture.Named(t, "repos-pinned-modules"))
	return pair{s, s.Sibling("modules")}
}

func (p pair) convert(code int, args ...string) sandbox.Result {
	return p.Expect(code, append([]string{"convert", "--source-map", "file://" + p.modules.Dir + "=../modules"}, args...)...)
}

func (p pair) refOf(unit string) string {
	return regexp.MustCompile(`ref=([^"]+)`).FindStringSubmatch(p.Read("environments/" + unit + "/terragrunt.hcl"))[1]
}

func same(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s is\n%s\nand not\n%s", what, got, want)
	}
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in\n%s", part, text)
		}
	}
}

func untouched(t *testing.T, repos ...*fixture.Repo) func() {
	var before []fixture.Snapshot
	for _, repo := range repos {
		before = append(before, repo.Snapshot())
	}
	return func() {
		t.Helper()
		for i, repo := range repos {
			if changed := before[i].Diff(repo.Snapshot()); len(changed) > 0 {
				t.Errorf("%s changed: %q", repo.Dir, changed)
			}
		}
	}
}

func TestReleaseStartsFromThePinnedRef(t *testing.T) {
	p := newPair(t)
	p.modules.Replace("app/main.tf", `default = ""`, `default = "unreleased"`)
	head := p.modules.Commit("Later")
	p.modules.Write("app/main.tf", "not even HCL {")
	p.convert(0, "--module-tag", "v2.0.0")
	same(t, "HEAD", p.modules.Head(), head)
	same(t, "the work tree", p.modules.Read("app/main.tf"), "not even HCL {")
	same(t, "the branch", p.modules.Git("rev-parse", "tfrewire/modules"), p.modules.Git("rev-parse", "v2.0.0"))
	same(t, "the history", p.modules.Git("log", "--format=%s", "v2.0.0"), "Remove the remote state blocks\nBridge the remote state blocks\nStart")
	same(t, "the producer's ref", p.refOf("stage/vpc"), "v1.0.0")
}

func TestDryRunShowsBothRepositories(t *testing.T) {
	p := newPair(t)
	check, objects := untouched(t, p.Repo, p.modules), p.modules.Git("count-objects")
	preview := p.convert(0, "--dry-run").Stdout
	check()
	same(t, "the clone's objects", p.modules.Git("count-objects"), objects)
	p.convert(0)
	holds(t, preview, "+++ b/environments/prod/app/terragrunt.hcl", "+++ b/../modules/app/main.tf", "ref="+p.modules.Git("rev-parse", "tfrewire/modules"))
}

func TestFailureLeavesBothRepositories(t *testing.T) {
	for name, spoil := range map[string]func(pair) error{
		"the branch is taken": func(p pair) error { _, err := p.TryGit("branch", "mine"); return err },
		"the tag is taken": func(p pair) error {
			p.modules.Write("README", "Other work.\n")
			_, err := p.modules.TryGit("tag", "v2.0.0", p.modules.Commit("Other work"))
			return err
		},
		"the clone's tag is locked":   func(p pair) error { return os.WriteFile(p.modules.Path(".git/refs/tags/v2.0.0.lock"), nil, 0o644) },
		"the units' branch is locked": func(p pair) error { return os.WriteFile(p.Path(".git/refs/heads/mine.lock"), nil, 0o644) },
	} {
		t.Run(name, func(t *testing.T) {
			p := newPair(t)
			if err := spoil(p); err != nil {
				t.Fatal(err)
			}
			defer untouched(t, p.Repo, p.modules)()
			p.convert(1, "--module-tag", "v2.0.0", "--branch", "mine")
		})
	}
}

func TestLaterEnvironmentReusesTheVersion(t *testing.T) {
	for name, flags := range map[string][]string{"tag": {"--module-tag", "v2.0.0"}, "commit": nil} {
		t.Run(name, func(t *testing.T) {
			p := newPair(t)
			p.convert(0, append(flags, "--env", "stage")...)
			defer untouched(t, p.modules)()
			holds(t, p.convert(0, append(flags, "--env", "prod")...).Stderr, "reused")
			same(t, "prod's ref", p.refOf("prod/app"), p.refOf("stage/app"))
		})
	}
}

func TestSeveralRefsEachGetAVersion(t *testing.T) {
	for name, runs := range map[string][][]string{"at once": {nil}, "in turn": {{"--env", "stage"}, {"--env", "prod"}}} {
		t.Run(name, func(t *testing.T) {
			p := newPair(t)
			p.modules.Replace("app/main.tf", `default = ""`, `default = "newer"`)
			p.modules.Git("tag", "v1.1.0", p.modules.Commit("Later"))
			p.Replace("environments/prod/app/terragrunt.hcl", "v1.0.0", "v1.1.0")
			p.Commit("Move prod on")
			said := ""
			for _, scope := range runs {
				said = p.convert(0, append(scope, "--module-tag", "v2.0.0")...).Stderr
			}
			holds(t, said, "The conversion of v1.1.0 is named by its commit")
			same(t, "stage's ref", p.refOf("stage/app"), "v2.0.0")
			holds(t, p.modules.Git("show", "v2.0.0:app/main.tf"), `default = ""`, "var.vpc_id")
			holds(t, p.modules.Git("show", p.refOf("prod/app")+":app/main.tf"), `default = "newer"`, "var.vpc_id")
			defer untouched(t, p.Repo, p.modules)()
			p.convert(0, "--module-tag", "v2.0.0")
		})
	}
}

func TestMissingRefIsNotInspected(t *testing.T) {
	p := newPair(t)
	p.modules.Git("tag", "-d", "v1.0.0")
	defer untouched(t, p.Repo, p.modules)()
	holds(t, p.convert(0).Stderr, `has no ref "v1.0.0"`, "4 units not inspected")
}
