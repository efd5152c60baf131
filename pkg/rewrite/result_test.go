package rewrite_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/pkg/graph"
	"github.com/tfrewire/tfrewire/pkg/rewrite"
)

// A program that was written against the first release may use == on these types, and write literals without keys.
// So they stay comparable, and gain no field.
var (
	_ map[graph.Lookup]map[rewrite.Kept]map[rewrite.Copy]map[graph.Graph]bool

	_ = struct {
		Env        map[string]string
		MatchByKey bool
	}(graph.Options{})
	_ = struct {
		Environments, Only []string
		Strict             bool
	}(rewrite.ConvertOptions{})
	_ = struct {
		Environment, Region string
		Global              []string
	}(rewrite.RelocateOptions{})
	_ = struct {
		Steps  []rewrite.Step
		Copies []rewrite.Copy
		Kept   []rewrite.Kept
	}(rewrite.Plan{})
	_ = struct {
		Title   string
		Changes []rewrite.Change
	}(rewrite.Step{})
)

func TestMain(m *testing.M) {
	fixture.Isolate()
	// The clones of modules get commits too.
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		_ = os.Setenv("GIT_"+role+"_NAME", "Test")
		_ = os.Setenv("GIT_"+role+"_EMAIL", "test@example.invalid")
	}
	os.Exit(m.Run())
}

// repository has one lookup, of an output whose type cannot be known, and the given config.
func repository(t *testing.T, config string) *fixture.Repo {
	unit := func(name string) string {
		return `include {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "../../modules//` + name + "\"\n}\n"
	}
	repo := fixture.New(t, fixture.Files{
		".tfrewire.hcl": config,
		"root.hcl": `remote_state {
  backend = "s3"
  config  = { bucket = "state", key = path_relative_to_include() }
}
`,
		"stage/vpc/terragrunt.hcl": unit("vpc"),
		"stage/app/terragrunt.hcl": unit("app"),
		"modules/vpc/main.tf": `resource "acme_network" "this" {}

output "ids" {
  value = acme_network.this.ids
}
`,
		"modules/app/main.tf": `data "terraform_remote_state" "vpc" {
  backend = "s3"
  config  = { bucket = "state", key = "stage/vpc" }
}

resource "acme_server" "this" {
  networks = data.terraform_remote_state.vpc.outputs.ids
}
`,
	})
	return repo
}

// must gives a function that ends the test on an error.
func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func load(t *testing.T, repo *fixture.Repo) *graph.Graph {
	t.Helper()
	return must(graph.Load(t.Context(), repo.Dir, graph.Options{}))(t)
}

func requireCode(t *testing.T, err error, code string) {
	t.Helper()
	if message, ok := errors.AsType[graph.Diagnostic](err); !ok || message.Code != code {
		t.Fatalf("want a diagnostic with the code %s, got %#v", code, err)
	}
}

func TestDefaultsGiveWhatTheOptionsLeaveOut(t *testing.T) {
	g := load(t, repository(t, "defaults {\n  strict = true\n  mocks = true\n  global_dir = \"shared\"\n}\n"))
	if plan := must(rewrite.Convert(g, rewrite.ConvertOptions{}))(t); len(plan.Kept) != 1 || len(plan.Steps) > 0 {
		t.Errorf("strict did not keep the lookup: %+v", plan)
	}
	lenient := must(rewrite.ConvertContext(t.Context(), g, rewrite.Conversion{Strict: new(false)}))(t)
	if diff := must(lenient.Diff(t.Context()))(t); !strings.Contains(diff, "mock_outputs") {
		t.Errorf("without strict, and with the config's mocks, the diff is\n%s", diff)
	}
	relocation := rewrite.Relocation{Environment: "stage", Region: "eu", Global: []string{"app"}}
	moves := must(rewrite.RelocateContext(t.Context(), g, relocation))(t).Moves
	if want := (rewrite.Move{From: "stage/app", To: "stage/shared/app", Pinned: true}); moves[0] != want {
		t.Errorf("the moves are %+v", moves)
	}
}

func TestAnInvalidDefaultStopsOnlyTheVerbThatUsesIt(t *testing.T) {
	g := load(t, repository(t, "defaults {\n  forward_outputs = \"some\"\n}\n"))
	must(rewrite.Scan(t.Context(), g, rewrite.ScanOptions{}))(t)
	_, err := rewrite.Convert(g, rewrite.ConvertOptions{})
	if message, _ := errors.AsType[graph.Diagnostic](err); message.File != ".tfrewire.hcl" {
		t.Errorf("the error is %v", err)
	}
}

func TestVerbsCompose(t *testing.T) {
	commit := func(t *testing.T, result *rewrite.Result) {
		t.Helper()
		must(result.Commit(t.Context(), rewrite.CommitOptions{Branch: "work"}))(t)
	}
	relocation := rewrite.Relocation{Environment: "stage", Region: "eu"}
	separate := repository(t, "")
	commit(t, must(rewrite.ConvertContext(t.Context(), load(t, separate), rewrite.Conversion{}))(t))
	commit(t, must(rewrite.RelocateContext(t.Context(), load(t, separate), relocation))(t))

	for name, commitFirst := range map[string]bool{"at once": false, "one by one": true} {
		t.Run(name, func(t *testing.T) {
			repo := repository(t, "")
			converted := must(rewrite.ConvertContext(t.Context(), load(t, repo), rewrite.Conversion{}))(t)
			moved := must(rewrite.RelocateContext(t.Context(), must(converted.After(t.Context()))(t), relocation))(t)
			if commitFirst {
				commit(t, converted)
			}
			commit(t, moved)
			commit(t, moved)
			commits := len(repo.Commits(repo.Start))
			if repo.Tree("HEAD") != separate.Tree("HEAD") || commits != len(converted.Steps)+len(moved.Steps) {
				t.Errorf("%d commits give\n%s", commits, repo.Git("diff", repo.Start))
			}
		})
	}
}

func TestAStalePlanIsRefused(t *testing.T) {
	repo := repository(t, "")
	result := must(rewrite.ConvertContext(t.Context(), load(t, repo), rewrite.Conversion{}))(t)
	// The plan touches no file of this unit, and would remove the block that it needs.
	repo.Write("stage/web/terragrunt.hcl", repo.Read("stage/app/terragrunt.hcl"))
	repo.Git("add", "-A")
	repo.Commit("Add a unit")
	before := repo.State()

	_, err := result.Commit(t.Context(), rewrite.CommitOptions{})
	requireCode(t, err, "stale-plan")
	_, err = result.Apply(t.Context())
	requireCode(t, err, "stale-plan")
	if repo.State() != before {
		t.Error("a refusal changed the repository")
	}
}

func TestErrorsCanBeInspected(t *testing.T) {
	_, err := graph.Load(t.Context(), repository(t, "strct = true\nexclud = []\n").Dir, graph.Options{})
	if message, _ := errors.AsType[graph.Diagnostic](err); message.File != ".tfrewire.hcl" || message.Line != 1 {
		t.Errorf("the error is %#v", err)
	}

	g := load(t, repository(t, ""))
	_, err = rewrite.Relocate(g, rewrite.RelocateOptions{Environment: "stage"})
	if message, _ := errors.AsType[graph.Diagnostic](err); message.Severity != "error" {
		t.Errorf("with no region, the error is %#v", err)
	}

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := rewrite.ConvertContext(cancelled, g, rewrite.Conversion{}); !errors.Is(err, context.Canceled) {
		t.Errorf("with a cancelled context, the error is %v", err)
	}
}
