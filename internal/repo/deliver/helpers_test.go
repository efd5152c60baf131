package deliver_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/repo/deliver"
	"github.com/tfrewire/tfrewire/internal/repo/git"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

type (
	files   = fixture.Files
	changes = []tree.Change
)

// childDir makes the test binary run one delivery there, for the crash tests to kill.
const childDir = "TFREWIRE_TEST_DIR"

var runChild func()

func TestMain(m *testing.M) {
	if os.Getenv(childDir) != "" {
		runChild()
	}
	fixture.Isolate()
	os.Exit(m.Run())
}

var (
	onBranch = deliver.Options{Branch: deliver.BranchName{Name: "tfrewire/convert"}, Command: "tfrewire convert"}
	inPlace  = deliver.Options{NoCommit: true}
)

func given(name string) deliver.Options {
	return deliver.Options{Branch: deliver.BranchName{Name: name, Given: true}}
}

func staying(options deliver.Options) deliver.Options {
	options.NoSwitch = true
	return options
}

func dry(options deliver.Options) deliver.Options {
	options.DryRun = true
	return options
}

func write(name, content string) tree.Change { return tree.Change{Path: name, Data: []byte(content)} }
func rename(from, to string) tree.Change     { return tree.Change{From: from, Path: to} }

func planOf(steps ...changes) plan.Plan {
	var p plan.Plan
	for i, step := range steps {
		p.Add(plan.Wire, "Step "+string(rune('1'+i)), "What it did.", step)
	}
	return p
}

// estate is a small repository, and migration a plan for it with every kind of change.
func estate() files {
	return files{
		".gitignore":               "*.secret\n.cache/\n",
		"modules/app/main.tf":      "one\ntwo\nthree\n",
		"modules/app/old.tf":       "old\n",
		"stage/app/terragrunt.hcl": "unit\n",
		"stage/app/hook.sh":        "#!/bin/sh\n",
		"stage/app/common.tf":      "-> ../../modules/app/main.tf",
		"stage/app/key.secret":     "hunter2\n",
		"stage/app/.cache/blob":    "cached\n",
		"docs/notes.md":            "notes\n",
	}
}

func migration() plan.Plan {
	p := planOf(
		changes{write("modules/app/main.tf", "one\n2\nthree\n"), write("modules/app/variables.tf", "variable\n")},
		changes{
			rename("stage/app/terragrunt.hcl", "stage/eu/app/terragrunt.hcl"), rename("stage/app/hook.sh", "stage/eu/app/hook.sh"),
			{From: "stage/app/common.tf", Path: "stage/eu/app/common.tf", Link: "../../../modules/app/main.tf"},
		},
		changes{write("stage/eu/app/terragrunt.hcl", "unit\nmoved\n"), {Path: "modules/app/old.tf", Delete: true}},
	)
	p.Copies = []plan.Copy{{From: "stage/app/key.secret", To: "stage/eu/app/key.secret"}}
	return p
}

func oneEdit() plan.Plan { return planOf(changes{write("modules/app/main.tf", "edited\n")}) }

// attempt runs a plan as a command does.
func attempt(ctx context.Context, dir string, p plan.Plan, options deliver.Options) (deliver.Result, error) {
	if !options.DryRun {
		hold, err := deliver.Lock(ctx, dir)
		if err != nil {
			return deliver.Result{}, err
		}
		defer hold.Release()
	}
	checkout, err := git.Open(ctx, dir)
	if err != nil {
		return deliver.Result{}, err
	}
	return deliver.Run(ctx, checkout, p, options)
}

func succeed(repo *fixture.Repo, p plan.Plan, options deliver.Options) deliver.Result {
	repo.T.Helper()
	result, err := attempt(context.Background(), repo.Dir, p, options)
	if err != nil {
		repo.T.Fatalf("%v", err)
	}
	return result
}

// commit delivers a plan on a branch, and checks what must hold of every such delivery.
func commit(repo *fixture.Repo, p plan.Plan, options deliver.Options) deliver.Result {
	t := repo.T
	t.Helper()
	base, before, objects := repo.Git("rev-parse", "HEAD"), repo.State(), repo.Git("count-objects", "-v")
	preview := succeed(repo, p, dry(options))
	equal(t, "the state after a dry run", repo.State()+repo.Git("count-objects", "-v"), before+objects)
	result := succeed(repo, p, options)
	equal(t, "the branch of the dry run", preview.Branch, result.Branch)
	if result.Branch == "" {
		equal(t, "the state after no work", repo.State()+preview.Diff, before)
		return result
	}
	equal(t, "the tree of the diff\n"+preview.Diff, repo.Patched(base, preview.Diff), repo.Git("rev-parse", "refs/heads/"+result.Branch+"^{tree}"))
	equal(t, "uncommitted changes", repo.Git("status", "--porcelain", "--untracked-files=no"), "")
	repo.Git("fsck", "--strict")
	return result
}

// refuse requires that a dry run and a real one both refuse, naming the cause, and change nothing.
func refuse(repo *fixture.Repo, p plan.Plan, options deliver.Options, code, names string) {
	repo.T.Helper()
	before := repo.State()
	for _, how := range []deliver.Options{dry(options), options} {
		_, err := attempt(context.Background(), repo.Dir, p, how)
		requireCode(repo.T, err, code)
		contains(repo.T, err.Error(), names)
		equal(repo.T, "the state after a refusal", repo.State(), before)
	}
}

func requireCode(t fixture.T, err error, code string) {
	t.Helper()
	if d, _ := errors.AsType[diag.Diagnostic](err); d.Code != code {
		t.Fatalf("want the error %s, got %s: %v", code, d.Code, err)
	}
}

func equal[V comparable](t fixture.T, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func contains(t fixture.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Fatalf("want %q in:\n%s", part, text)
	}
}

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}
