package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/app/rollout"
	"github.com/tfrewire/tfrewire/internal/repo/deliver"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

const (
	rolloutCase = "testdata/rollout.txtar"
	configFile  = ".tfrewire.hcl"
	stageBranch = "tfrewire/rollout-stage"
	qaBranch    = "tfrewire/rollout-qa"
	prodBranch  = "tfrewire/rollout-prod"
)

func threeEnvironments(t *testing.T) *sandbox.Sandbox {
	t.Helper()
	t.Parallel()
	return sandbox.Offline(t, fixture.Load(t, rolloutCase))
}

type rolledOut struct {
	Stopped bool
	rollout.Rollout
	deliver.Result
}

// String gives "NAME OUTCOME BRANCH<BASE" for each environment, less the branches' prefix.
func (r rolledOut) String() string {
	var legs []string
	for _, l := range r.Turns {
		leg := strings.TrimSuffix(fmt.Sprintf("%s %s %s<%s", l.Name, l.Outcome, l.Branch, l.Base), " <")
		if l.Reused {
			leg += " reused"
		}
		legs = append(legs, strings.ReplaceAll(leg, "tfrewire/rollout-", ""))
	}
	return strings.Join(legs, ", ")
}

func decoded[T any](t *testing.T, result sandbox.Result) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(result.Stdout), &value); err != nil {
		t.Fatalf("%v in\n%s", err, result.Stdout)
	}
	return value
}

// rollOut runs a rollout, and requires its exit code and its account of the environments.
func rollOut(t *testing.T, s *sandbox.Sandbox, code int, want string, args ...string) rolledOut {
	t.Helper()
	result := s.Expect(code, append([]string{"rollout", "--format", "json"}, args...)...)
	run := decoded[rolledOut](t, result)
	if run.String() != want {
		t.Fatalf("rollout %s\ngot  %s\nwant %s\n%s", args, run, want, result.Stdout)
	}
	return run
}

func requireEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func requireText(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in\n%s", want, text)
		}
	}
}

// changingNothing requires that act leaves the refs, the index and every file as they were.
func changingNothing(t *testing.T, s *sandbox.Sandbox, act func()) {
	t.Helper()
	before := s.Snapshot()
	act()
	if changed := before.Diff(s.Snapshot()); len(changed) > 0 {
		t.Errorf("changed %q", changed)
	}
}

const wholeStack = "stage unverified stage<main, qa unverified qa<stage, prod unverified prod<qa"

func TestRolloutStacksWhatConvertAndRelocateWrite(t *testing.T) {
	s := threeEnvironments(t)
	// The move of stage repairs these paths, and the later environments must be planned from the result.
	s.Write(configFile, s.Read(configFile)+`output "live/stage/vpc" "id" { type = string }`+"\n")
	s.Write("tfrewire.types.json", `{"version": 1, "units": {"live/stage/vpc": {"id": {"type": "string"}}, "live/prod/vpc": {"id": {"type": "string"}}}}`)
	start := s.Commit("Record the types")
	var preview rolledOut
	changingNothing(t, s, func() { preview = rollOut(t, s, 0, wholeStack, "--dry-run") })
	rollOut(t, s, 0, wholeStack, "--no-verify")
	predicted, err := s.PatchedTree(start, preview.Diff)
	if err != nil {
		t.Fatal(err)
	}
	requireEqual(t, "the dry run's tree", predicted, s.Tree("HEAD"))
	requireEqual(t, "the status", s.Git("status", "--short", "--branch"), "## "+prodBranch)
	requireEqual(t, "the ignored file", s.Read("live/stage/eu-west-1/app/app.secret.tfvars"), "size = 3\n")
	requireEqual(t, "the later environments", s.Git("diff", "main", stageBranch, "--", "live/qa", "live/prod"), "")
	requireText(t, s.Git("log", "-1", qaBranch), "Part of the rollout of live/qa.", "    tfrewire rollout --through qa")
	s.Git("merge-base", "--is-ancestor", stageBranch, qaBranch)
	s.Git("merge-base", "--is-ancestor", qaBranch, prodBranch)
	s.Git("fsck", "--strict")
	changingNothing(t, s, func() { rollOut(t, s, 0, "stage unchanged, qa unchanged, prod unchanged", "--no-verify") })

	s.Git("switch", "-q", "main")
	for _, name := range []string{"stage", "qa", "prod"} {
		s.Expect(0, "convert", "--env", name)
		s.Expect(0, "relocate", "--env", name)
		requireEqual(t, "the two commands against the rollout of "+name, s.Git("diff", "HEAD", "tfrewire/rollout-"+name), "")
	}
}

func TestRolloutResumes(t *testing.T) {
	s := threeEnvironments(t)
	rollOut(t, s, 0, "stage unverified stage<main", "next", "--no-verify")
	requireText(t, s.Git("log", "-1"), "    tfrewire rollout --through stage")
	rollOut(t, s, 0, "stage unchanged, qa unverified qa<stage", "next", "--no-verify")

	// From the start again, the branches that hold their result are built on.
	s.Git("switch", "-q", "main")
	qa, want := s.Git("rev-parse", qaBranch), "stage unverified stage<main reused, qa unverified qa<stage reused, prod unverified prod<qa"
	rollOut(t, s, 0, want, "--dry-run")
	rollOut(t, s, 0, want, "--no-verify", "--no-switch")
	requireEqual(t, "the base of prod", s.Git("merge-base", qaBranch, prodBranch), qa)
	requireEqual(t, "the status", s.Git("status", "--short", "--branch"), "## main")

	// On a base that has moved they hold something else, and stay.
	s.Write("README.md", "news")
	s.Commit("Write")
	want = "stage unverified stage-2<main, qa unverified qa-2<stage-2"
	rollOut(t, s, 0, want, "--through", "qa", "--dry-run")
	rollOut(t, s, 0, want, "--through", "live/qa", "--no-verify")
	requireEqual(t, "the old branch", s.Git("rev-parse", qaBranch), qa)
}

func TestRolloutAppendsToAnEnvironmentsOwnBranch(t *testing.T) {
	s := threeEnvironments(t)
	rollOut(t, s, 0, "stage unverified stage<main", "next", "--no-verify", "--no-relocate")
	converted := s.Head()
	requireText(t, s.Git("log", "-1"), "tfrewire rollout --through stage --no-relocate")
	run := rollOut(t, s, 0, "stage unverified stage<, qa unverified qa<stage", "--through", "qa", "--no-verify")
	requireEqual(t, "the commits added", s.Git("rev-list", "--count", converted+".."+stageBranch), fmt.Sprint(len(run.Turns[0].Commits)))
	requireEqual(t, "the status", s.Git("status", "--short", "--branch"), "## "+qaBranch)
}

func TestRolloutOnOneBranchAndInPlace(t *testing.T) {
	s := threeEnvironments(t)
	run := rollOut(t, s, 0, "stage unverified all<main, qa unverified all<, prod unverified all<", "--no-verify", "--branch", "all")
	requireText(t, fmt.Sprint(run.Turns[1].Commits), "Move qa")
	requireEqual(t, "the branches", s.Git("branch", "--format=%(refname:short)"), "all\nmain")

	s.Git("switch", "-q", "main")
	s.Git("clean", "-fdxq", "live/stage/eu-west-1")
	rollOut(t, s, 0, "stage unverified, qa unverified, prod unverified", "--no-verify", "--no-commit")
	s.Commit("Roll out")
	requireEqual(t, "in place against the branch", s.Git("diff", "HEAD", "all"), "")
}

func TestRolloutOutsideGit(t *testing.T) {
	s := threeEnvironments(t)
	if err := os.RemoveAll(s.Path(".git")); err != nil {
		t.Fatal(err)
	}
	requireText(t, s.Expect(1, "rollout", "--no-verify").Stderr, "--no-commit")
	rollOut(t, s, 0, "stage unverified, qa unverified, prod unverified", "--no-verify", "--no-commit")
	requireText(t, s.Read("live/prod/us-east-1/app/terragrunt.hcl"), `dependency "vpc"`)
}

func TestRolloutGoesOnPastAKeptLookup(t *testing.T) {
	s := threeEnvironments(t)
	s.Git("rm", "-rq", "live/qa/vpc")
	s.Commit("Lose a producer")
	rollOut(t, s, 0, "stage unverified stage<main", "--through", "stage", "--dry-run")
	requireText(t, s.Expect(2, "rollout", "--dry-run").Stderr, "no-producer", "1 lookup kept")
	requireEqual(t, "the reason", rollOut(t, s, 2, wholeStack, "--no-verify").Turns[1].Kept[0].Reason, "no-producer")
	rollOut(t, s, 2, "stage unchanged, qa unchanged, prod unchanged", "next", "--no-verify")
	s.Write(configFile, s.Read(configFile)+"keep \"modules/app\" \"vpc\" {\n units = [\"live/qa\"]\n reason = \"Another team's.\"\n}\n")
	s.Commit("Keep it")
	s.Expect(0, "rollout", "--no-verify")
}

func TestRolloutRefusesBeforeItWrites(t *testing.T) {
	t.Parallel()
	configured := func(old, replacement string) func(*sandbox.Sandbox) {
		return func(s *sandbox.Sandbox) { s.Replace(configFile, old, replacement); s.Commit("Configure") }
	}
	for name, c := range map[string]struct {
		prepare func(*sandbox.Sandbox)
		args    string
		says    []string
	}{
		"no order":             {func(s *sandbox.Sandbox) { s.Git("rm", "-q", configFile); s.Commit("Remove") }, "next", []string{"lists no environments", `environment "qa" {}`}},
		"unknown target":       {nil, "--through dev", []string{`"dev" is not among`, "stage, qa, prod"}},
		"empty target":         {nil, "--through=", []string{"needs an environment"}},
		"unknown environment":  {configured(`"qa"`, `"dev"`), "next", []string{"Unknown environment", ".tfrewire.hcl line 6"}},
		"overlap":              {configured(`"qa"`, `"live"`), "next", []string{"overlap", "line 6"}},
		"no region, last":      {configured(`region = "us-east-1"`, ""), "--no-verify", []string{"no region", "--no-relocate"}},
		"outside":              {nil, "modules --no-verify", []string{"No environment is here"}},
		"dirty":                {func(s *sandbox.Sandbox) { s.Replace("modules/vpc/main.tf", "vpc-", "net-") }, "--no-verify", []string{"modules/vpc/main.tf"}},
		"in the way, last":     {func(s *sandbox.Sandbox) { s.Write("live/prod/us-east-1", "a file") }, "--no-verify", []string{"live/prod/us-east-1"}},
		"taken branch":         {func(s *sandbox.Sandbox) { s.Git("branch", "mine") }, "--branch mine", []string{"is taken"}},
		"a ref cannot be made": {func(s *sandbox.Sandbox) { s.Write(".git/refs/heads/"+prodBranch+".lock", "") }, "--no-verify", []string{"rollout-prod"}},
		"no Terragrunt":        {func(s *sandbox.Sandbox) { s.Setenv("TG_TF_PATH", s.Path("absent")) }, "next", []string{"Verifying stage"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := threeEnvironments(t)
			if c.prepare != nil {
				c.prepare(s)
			}
			changingNothing(t, s, func() {
				requireText(t, s.Expect(1, append([]string{"rollout"}, strings.Fields(c.args)...)...).Stderr, c.says...)
			})
		})
	}
}

func TestRolloutStatusFollowsTheRepository(t *testing.T) {
	s := threeEnvironments(t)
	expect := func(want string, args ...string) {
		t.Helper()
		status := decoded[rollout.Status](t, s.Expect(0, append([]string{"rollout", "status", "--format", "json"}, args...)...))
		got := "next=" + status.Next
		for _, p := range status.Environments {
			got += fmt.Sprintf(", %s %s %d", p.Name, p.Stage, []int{p.LookupsLeft, p.Bridged, p.Kept, p.UnitsToMove, p.PinsLeft})
		}
		requireEqual(t, "the status", got, want)
	}
	expect("next=stage, stage pending [1 0 0 2 0], qa pending [1 0 0 2 0], prod pending [1 0 0 2 0]")
	s.Expect(0, "convert", "--env", "stage")
	expect("next=stage, stage converted [0 1 0 2 0]", "live/stage")
	expect("next=, stage done [0 1 0 0 0]", "live/stage", "--no-relocate")
	s.Expect(0, "relocate", "--env", "stage")
	s.Git("rm", "-rq", "live/qa/vpc")
	expect("next=qa, stage relocated [0 1 0 0 2], qa converted [0 0 1 1 0], prod pending [1 0 0 2 0]")
	expect("next=, qa blocked [0 0 1 0 0]", "live/qa", "--no-relocate")
	s.Replace(configFile, `environment "prod" { region = "us-east-1" }`, "")
	requireText(t, s.Expect(0, "rollout", "status").Stdout, "leaves out prod", "Kept lookups in qa", "tfrewire state move --env stage", "Next is qa: tfrewire rollout next")
}

func TestRolloutReleasesAPinnedModuleOnce(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{"by tag": {"--module-tag=v2.0.0"}, "by hash": nil} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := sandbox.Offline(t, fixture.Named(t, "repos-pinned-modules"))
			modules := s.Sibling("modules")
			s.Write(configFile, "environment \"stage\" { region = \"eu-west-1\" }\nenvironment \"prod\" {}\n")
			s.Commit("Configure")
			args := append([]string{"--no-verify", "--source-map=file://" + modules.Dir + "=" + modules.Dir}, flags...)
			refs := modules.Git("for-each-ref")
			requireText(t, s.Expect(1, append([]string{"rollout"}, args...)...).Stderr, "no region")
			requireEqual(t, "the clone after a refusal", modules.Git("for-each-ref"), refs)

			s.Replace(configFile, "{}", `{ region = "us-east-1" }`)
			start, want := s.Commit("Give prod a region"), "stage unverified stage<main, prod unverified prod<stage"
			preview := rollOut(t, s, 0, want, append(args, "--dry-run")...)
			requireEqual(t, "the clone after a dry run", modules.Git("for-each-ref"), refs)
			rollOut(t, s, 0, want, args...)
			requireEqual(t, "the clone's branches", modules.Git("branch", "--format=%(refname:short)"), "main\ntfrewire/modules")
			own, _, _ := strings.Cut(preview.Diff, "diff --git a/../modules/")
			predicted, err := s.PatchedTree(start, own)
			if err != nil {
				t.Fatal(err)
			}
			requireEqual(t, "the dry run against the real one", s.Git("diff", predicted, "HEAD"), "")
			requireEqual(t, "the module's diffs", strings.Count(preview.Diff, "diff --git a/../modules/app/main.tf"), 1)
		})
	}
}
