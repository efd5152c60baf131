package scratch

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/repo/git"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

func TestMain(m *testing.M) {
	fixture.Isolate()
	os.Exit(m.Run())
}

// inWorkdir calls work with the one workdir of a space, and then requires that the space is gone and the repository as it was.
func inWorkdir(t *testing.T, repo *fixture.Repo, work func(workdir *Workdir, show func(*Version) *fixture.Repo)) {
	t.Helper()
	before := repo.State()
	checkout, err := git.Open(t.Context(), repo.Dir)
	if err != nil {
		t.Fatal(err)
	}
	space, err := Open(t.Context(), Options{Checkout: checkout, Graph: graph.Load(checkout.Tree, graph.Options{})})
	if err != nil {
		t.Fatal(err)
	}
	err = space.Each(t.Context(), 1, func(ctx context.Context, workdir *Workdir, _ int) error {
		work(workdir, func(version *Version) *fixture.Repo {
			if err := workdir.Show(ctx, version); err != nil {
				t.Error(err)
			}
			return &fixture.Repo{T: t, Dir: workdir.Root}
		})
		return nil
	})
	space.Close()
	if _, statErr := os.Stat(space.dir); err != nil || statErr == nil || repo.State() != before {
		t.Errorf("the space is left, or the repository changed: %v", err)
	}
}

func TestACopyStandsForTheCheckout(t *testing.T) {
	repo := fixture.New(t, fixture.Files{".gitignore": "*.secret\n.terra*\nbig\n", "app/main.tf": "code"})
	repo.Git("remote", "add", "origin", "https://git.invalid/a.git")
	repo.WriteAll(fixture.Files{"app/a.secret": "ignored", "app/.terraform/environment": "blue", "app/.terraform/terraform.tfstate": "stale",
		"app/.terragrunt-cache/x": "stale", "absolute": "-> " + repo.Path("app/main.tf"), "big/file": ""})
	repo.At("../neighbour").WriteAll(fixture.Files{"main.tf": "beside"})
	if err := os.Truncate(repo.Path("big/file"), mostIgnoredBytes+1); err != nil {
		t.Fatal(err)
	}
	inWorkdir(t, repo, func(workdir *Workdir, show func(*Version) *fixture.Repo) {
		copied := show(&Version{})
		copied.WriteAll(fixture.Files{"app/main.tf": "generated"})
		big, _ := os.Readlink(copied.Path("big"))
		for _, check := range [][2]string{
			{copied.Read("app/a.secret") + copied.Read("app/.terraform/environment") + copied.Read("../neighbour/main.tf"), "ignoredbluebeside"},
			{copied.Read("absolute"), "generated"},
			{big, repo.Path("big")},
			{workdir.Real(copied.Git("rev-parse", "--show-toplevel")), repo.Dir},
			{copied.Git("log", "--format=%H %D") + copied.Git("config", "remote.origin.url"), repo.Git("log", "--format=%H %D") + "https://git.invalid/a.git"},
		} {
			if check[0] != check[1] {
				t.Errorf("got %q, want %q", check[0], check[1])
			}
		}
		for _, cached := range []string{"app/.terraform/terraform.tfstate", "app/.terragrunt-cache"} {
			if _, err := os.Stat(copied.Path(cached)); err == nil {
				t.Errorf("%s was copied", cached)
			}
		}
	})
}

func TestVersionsTakeTurnsAtOnePath(t *testing.T) {
	repo := fixture.New(t, fixture.Files{"edited": "new", "added/file": "new", "linked": "-> ../neighbour"})
	neighbour := repo.At("../neighbour")
	neighbour.WriteAll(fixture.Files{"file": "not ours", "old": "old"})
	old := neighbour.Path("old")
	now, earlier := &Version{}, &Version{Files: map[string]string{"edited": old, "added/file": "", "linked/file": old}}
	inWorkdir(t, repo, func(_ *Workdir, show func(*Version) *fixture.Repo) {
		for range 2 {
			copied := show(earlier)
			if _, err := os.Stat(copied.Path("added")); err == nil || copied.Read("edited")+copied.Read("linked/file") != "oldold" {
				t.Errorf("the earlier version is\n%s", copied.Disk())
			}
			if _, err := os.Stat(copied.Path(".terragrunt-cache/x")); err == nil {
				t.Error("the cache of the last run is left")
			}
			copied.WriteAll(fixture.Files{".terragrunt-cache/x": ""})
			if got := show(now).Read("edited") + neighbour.Read("file"); got != "newnot ours" {
				t.Errorf("got %q", got)
			}
		}
	})
}

func TestOnlyTheMappedRepositoryIsRedirected(t *testing.T) {
	used := []string{"git::ssh://git@git.invalid:2222/Acme/Modules.git//app?ref=v1", "git::https://git.invalid/acme/modules-extra.git//app", "../modules//app", ""}
	var mapped []redirect
	for _, spelling := range spellingsAmong(used, "git.invalid/acme/modules") {
		mapped = append(mapped, redirect{spelling, "file:///clone"})
	}
	env, dir := withGitConfig([]string{"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=a.b", "GIT_CONFIG_VALUE_0=c"}, slices.Concat(mapped, exemptions(mapped, used))), t.TempDir()
	git := func(args ...string) string {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
		out, _ := cmd.Output()
		return strings.TrimSpace(string(out))
	}
	for url, want := range map[string]string{
		"https://git.invalid/acme/modules.git":        "file:///clone",
		"git@git.invalid:acme/modules":                "file:///clone",
		"ssh://git@git.invalid:2222/Acme/Modules.git": "file:///clone",
		"https://git.invalid/acme/modules-extra.git":  "https://git.invalid/acme/modules-extra.git",
	} {
		// --get-url only expands the address.
		if got := git("ls-remote", "--get-url", url); got != want || git("config", "a.b") != "c" {
			t.Errorf("%s leads to %s, want %s", url, got, want)
		}
	}
}

func TestKeptCachesReturnToTheirOwnVersionOnly(t *testing.T) {
	const cached = "app/.terragrunt-cache/backend.tf"
	base, head := &Version{}, &Version{}
	inWorkdir(t, fixture.New(t, fixture.Files{"app/main.tf": ""}), func(workdir *Workdir, show func(*Version) *fixture.Repo) {
		isWarm := func() bool { return isFile(workdir.Path(cached)) }
		show(base).WriteAll(fixture.Files{cached: "base"})
		workdir.KeepCaches()
		show(head)
		if isWarm() {
			t.Error("one version has the caches of another")
		}
		if err := workdir.Resume(base); err != nil || !isWarm() {
			t.Errorf("the kept caches are gone: %v", err)
		}
		if workdir.Resume(head) == nil {
			t.Error("a version was resumed without its caches")
		}
		show(base)
		if isWarm() {
			t.Error("Show left the kept caches")
		}
	})
}
