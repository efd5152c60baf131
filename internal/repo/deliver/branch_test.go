package deliver_test

import (
	"fmt"
	"testing"

	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/repo/deliver"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

const trailers = "\nTfrewire-Format: 1\nTfrewire-Step: wire\n"

func TestOneCommitPerStep(t *testing.T) {
	repo := fixture.New(t, estate())
	start := repo.Git("rev-parse", "main")
	result := commit(repo, migration(), onBranch)
	equal(t, "branch", repo.Git("branch", "--show-current"), "tfrewire/convert")
	equal(t, "main", repo.Git("rev-parse", "main"), start)
	equal(t, "previous branch", repo.Git("rev-parse", "--abbrev-ref", "@{-1}"), "main")
	equal(t, "subjects", repo.Git("log", "--format=%s"), "Step 3\nStep 2\nStep 1\nStart")
	equal(t, "message", repo.Git("log", "-1", "--format=%B"),
		"Step 3\n\nWhat it did.\n\nTo regenerate this commit, run from the repository's root:\n\n    tfrewire convert\n"+trailers)
	equal(t, "tip", result.Commits[2].Hash, repo.Git("rev-parse", "HEAD"))
	equal(t, "files", fmt.Sprint(result.Files), "[{modules/app/main.tf  modified} {modules/app/old.tf  deleted} {modules/app/variables.tf  added} "+
		"{stage/eu/app/common.tf stage/app/common.tf renamed} {stage/eu/app/hook.sh stage/app/hook.sh renamed} "+
		"{stage/eu/app/terragrunt.hcl stage/app/terragrunt.hcl renamed}]")
	equal(t, "through the link", repo.Read("stage/eu/app/common.tf"), "one\n2\nthree\n")
	equal(t, "ignored files", repo.Read("stage/app/key.secret")+repo.Read("stage/eu/app/key.secret")+repo.Read("stage/app/.cache/blob"), "hunter2\nhunter2\ncached\n")
	contains(t, repo.Git("ls-files", "--stage", "stage/eu/app/hook.sh"), "100755")
	contains(t, repo.Git("log", "--follow", "--format=%s", "--", "stage/eu/app/terragrunt.hcl"), "Start")
}

func TestNoWorkNoBranch(t *testing.T) {
	repo := fixture.New(t, estate())
	same := changes{write("docs/notes.md", "notes\n")}
	for _, p := range []plan.Plan{{}, planOf(same), planOf(changes{write("docs/notes.md", "other\n")}, same)} {
		equal(t, "branch", commit(repo, p, onBranch).Branch, "")
	}
	equal(t, "commits", len(commit(repo, planOf(same, oneEdit().Steps[0].Changes), onBranch).Commits), 1)
}

func TestAppendsToTheCurrentBranch(t *testing.T) {
	for _, options := range []deliver.Options{given("main"), staying(given("main")), {Branch: deliver.BranchName{Name: "main"}}} {
		repo := fixture.New(t, estate())
		equal(t, "switched", commit(repo, migration(), options).Switched, false)
		equal(t, "branches", repo.Git("branch"), "* main")
		equal(t, "commits", repo.Git("rev-list", "--count", "main"), "4")
	}
}

func TestNoSwitchThenReuse(t *testing.T) {
	repo := fixture.New(t, estate())
	disk := repo.Disk()
	first := commit(repo, oneEdit(), staying(onBranch))
	equal(t, "disk", repo.Disk(), disk)
	equal(t, "branch", repo.Git("branch", "--show-current"), "main")
	repo.Git("config", "user.name", "Someone Else")
	second := commit(repo, oneEdit(), given("tfrewire/convert"))
	equal(t, "reused", second.Reused && second.Switched, true)
	equal(t, "tip", repo.Git("rev-parse", "HEAD"), first.Commits[0].Hash)
}

func TestTakenNames(t *testing.T) {
	repo := fixture.New(t, estate())
	repo.Git("branch", "tfrewire/convert")
	repo.Git("branch", "tfrewire/convert-2/x")
	refuse(repo, oneEdit(), given("tfrewire/convert"), "branch-taken", "tfrewire/convert")
	refuse(repo, oneEdit(), given("main/sub"), "branch-taken", "The branch main exists")
	equal(t, "suffix", commit(repo, oneEdit(), staying(onBranch)).Branch, "tfrewire/convert-3")
	repo.Git("branch", "-D", "tfrewire/convert")
	equal(t, "reuse past a gap", commit(repo, oneEdit(), staying(onBranch)).Branch, "tfrewire/convert-3")
	repo.Commit("Same tree, new base")
	equal(t, "another base", commit(repo, oneEdit(), onBranch).Branch, "tfrewire/convert")
}

func TestBranchNamedLikeOurDirectory(t *testing.T) {
	repo := fixture.New(t, estate())
	repo.Git("switch", "-qc", "tfrewire")
	equal(t, "branch", commit(repo, oneEdit(), onBranch).Branch, "tfrewire-convert")
}

func TestBranchCheckedOutElsewhere(t *testing.T) {
	repo := fixture.New(t, estate())
	commit(repo, oneEdit(), staying(onBranch))
	repo.Git("worktree", "add", "-q", "../other", "tfrewire/convert")
	refuse(repo, oneEdit(), given("tfrewire/convert"), "branch-taken", "checked out")
	equal(t, "branch", commit(repo, oneEdit(), onBranch).Branch, "tfrewire/convert-2")
}

func TestBranchNames(t *testing.T) {
	repo := fixture.New(t, estate())
	for _, name := range []string{"a b", "-x", "HEAD", "a..b", "x.lock", "@{-1}", "a/"} {
		refuse(repo, oneEdit(), given(name), "bad-ref-name", name)
	}
	for name, want := range map[string]string{
		"tfrewire/convert-pré prod": "tfrewire/convert-pré-prod", "tfrewire/convert-a..b:c.lock": "tfrewire/convert-a-b-c", "t/x-envs/.b/": "t/x-envs-b",
	} {
		equal(t, "branch", commit(repo, oneEdit(), staying(deliver.Options{Branch: deliver.BranchName{Name: name}})).Branch, want)
	}
}

func TestNamesStayTextInMessages(t *testing.T) {
	repo := fixture.New(t, estate())
	p := oneEdit()
	p.Steps[0].Title, p.Steps[0].Body = "Move a\nb\x00", "Unit \x1b[2J\xff"
	commit(repo, p, given("x"))
	equal(t, "message", repo.Git("log", "-1", "--format=%B"), `Move a\nb\x00`+"\n\n"+`Unit \x1b[2J\xff`+"\n"+trailers)
}
