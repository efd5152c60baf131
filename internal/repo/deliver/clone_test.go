package deliver_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/repo/deliver"
	"github.com/tfrewire/tfrewire/internal/repo/git"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

// modules is a repository tagged v1, whose branch and work tree have both moved on.
func modules(t *testing.T) (repo *fixture.Repo, clone *git.Clone, options deliver.ReleaseOptions) {
	repo = fixture.New(t, estate())
	repo.Git("tag", "-a", "-m", "First", "v1")
	options = deliver.ReleaseOptions{Base: repo.Git("rev-parse", "HEAD"), Branch: onBranch.Branch, Tag: "v2", Command: "tfrewire convert"}
	repo.WriteAll(files{"modules/app/old.tf": "later\n"})
	repo.Commit("Later")
	repo.WriteAll(files{"modules/app/main.tf": "dirty\n"})
	return repo, must(git.OpenClone(t.Context(), repo.Dir)), options
}

func TestResolve(t *testing.T) {
	origin, _, options := modules(t)
	first, second := options.Base, origin.Git("rev-parse", "HEAD")
	origin.Git("branch", "stable", first)
	origin.Git("branch", "v1", second)
	repo := cloneOf(origin)
	repo.Git("remote", "add", "mirror", "git@example.com:acme/modules.git")
	clone := must(git.OpenClone(t.Context(), repo.Dir))
	for ref, want := range map[string]string{
		"v1": first, "refs/tags/v1": first, "stable": first, "origin/stable": first, first: first, first[:9]: first, "main": second, "": second, "HEAD": second,
	} {
		equal(t, ref, must(clone.Resolve(t.Context(), ref)), want)
	}
	for _, ref := range []string{"v9", "--all", "main^", ":/Start", strings.Repeat("1", 40)} {
		_, err := clone.Resolve(t.Context(), ref)
		requireCode(t, err, "unknown-ref")
	}
	equal(t, "remotes", fmt.Sprint(must(clone.RemoteURLs(t.Context()))), "[file://"+origin.Dir+" git@example.com:acme/modules.git]")
	equal(t, "commit", fmt.Sprint(must(clone.Commit(t.Context(), second))), "{Later\n ["+first+"]}")
	_, err := git.OpenClone(t.Context(), repo.Path("modules"))
	requireCode(t, err, "not-a-repository")
}

func TestFilesComeFromTheCommit(t *testing.T) {
	repo, clone, options := modules(t)
	var text strings.Builder
	for _, file := range must(clone.Files(t.Context(), options.Base, func(name string) bool { return strings.HasSuffix(name, ".tf") })) {
		fmt.Fprintf(&text, "%s %q %s;", file.Path, file.Data, file.Link)
	}
	equal(t, "files", text.String(), `modules/app/main.tf "one\ntwo\nthree\n" ;modules/app/old.tf "old\n" ;stage/app/common.tf "" ../../modules/app/main.tf;`)

	partial := must(git.OpenClone(t.Context(), cloneOf(repo, "--filter=blob:none").Dir))
	_, err := partial.Files(t.Context(), options.Base, func(string) bool { return true })
	requireCode(t, err, "incomplete-clone")
}

func TestRelease(t *testing.T) {
	repo, clone, options := modules(t)
	before, disk := repo.State(), repo.Disk()
	release := must(deliver.BuildRelease(t.Context(), clone, migration(), options))
	equal(t, "the state after Build", repo.State(), before)
	equal(t, "base", repo.Git("rev-parse", release.Tip+"~3"), options.Base)
	patch := must(release.Diff(t.Context(), "../modules"))
	contains(t, patch, "--- a/../modules/modules/app/main.tf")
	equal(t, "the tree of the diff", repo.Patched(options.Base, patch, "-p3"), repo.Git("rev-parse", release.Tip+"^{tree}"))

	undo := must(release.Publish(t.Context()))
	equal(t, "refs", repo.Git("rev-parse", "v2", "tfrewire/convert"), release.Tip+"\n"+release.Tip)
	equal(t, "disk", repo.Disk(), disk)
	repo.Git("fsck", "--strict")
	equal(t, "undo", undo(), nil)
	equal(t, "the state after undo", repo.State(), before)
}

func TestReleaseReusesWhatIsThere(t *testing.T) {
	for name, lose := range map[string][]string{"both": {"status"}, "the tag": {"branch", "-D", "tfrewire/convert"}, "the branch": {"tag", "-d", "v2"}} {
		repo, clone, options := modules(t)
		first := must(deliver.BuildRelease(t.Context(), clone, oneEdit(), options))
		must(first.Publish(t.Context()))
		repo.Git(lose...)
		before := repo.State()
		options.Command = "tfrewire convert --env prod"
		second := must(deliver.BuildRelease(t.Context(), clone, oneEdit(), options))
		undo := must(second.Publish(t.Context()))
		equal(t, "reusing "+name, fmt.Sprint(second.Reused, second.Tip, repo.Git("rev-parse", "v2")), fmt.Sprint(true, first.Tip, first.Tip))
		equal(t, "undo", undo(), nil)
		equal(t, "the state after undo", repo.State(), before)
	}
}

func TestReleaseNeverMovesATag(t *testing.T) {
	repo, clone, options := modules(t)
	release := must(deliver.BuildRelease(t.Context(), clone, oneEdit(), options))
	repo.Git("tag", "v2")
	before := repo.State()
	_, err := release.Publish(t.Context())
	contains(t, fmt.Sprint(err), "refs/tags/v2")
	equal(t, "the state", repo.State(), before)
	for tag, code := range map[string]string{"v2": "tag-taken", "v1": "tag-taken", "a b": "bad-ref-name"} {
		options.Tag = tag
		_, err = deliver.BuildRelease(t.Context(), clone, oneEdit(), options)
		requireCode(t, err, code)
	}
}

func TestADryRunKnowsTheHashToPin(t *testing.T) {
	repo, clone, options := modules(t)
	options.Tag, options.DryRun = "", true
	objects := repo.Git("count-objects", "-v")
	t.Setenv("GIT_COMMITTER_DATE", "2001-01-01T00:00:00Z")
	preview := must(deliver.BuildRelease(t.Context(), clone, migration(), options))
	equal(t, "objects", repo.Git("count-objects", "-v"), objects)
	options.DryRun = false
	t.Setenv("GIT_COMMITTER_DATE", "2002-02-02T00:00:00Z")
	equal(t, "tip", must(deliver.BuildRelease(t.Context(), clone, migration(), options)).Tip, preview.Tip)
}

func TestReleasesInTheMainRepository(t *testing.T) {
	repo, clone, options := modules(t)
	repo.Commit("Clean")
	first := must(deliver.BuildRelease(t.Context(), clone, oneEdit(), options))
	options.Base, options.Beside = repo.Git("rev-parse", "HEAD^"), []*deliver.Release{first}
	_, err := deliver.BuildRelease(t.Context(), clone, oneEdit(), options)
	requireCode(t, err, "tag-taken")
	options.Tag = ""
	second := must(deliver.BuildRelease(t.Context(), clone, oneEdit(), options))
	result := must(deliver.Run(t.Context(), must(git.Open(t.Context(), repo.Dir)), migration(), releasing(first, second)))
	equal(t, "tips", repo.Git("rev-parse", "tfrewire/convert", "tfrewire/convert-2", "tfrewire/convert-3"), first.Tip+"\n"+second.Tip+"\n"+result.Commits[2].Hash)
}

func TestAFailureLeavesBothRepositories(t *testing.T) {
	other, clone, options := modules(t)
	release := must(deliver.BuildRelease(t.Context(), clone, oneEdit(), options))
	repo := fixture.New(t, estate())
	checkout := must(git.Open(t.Context(), repo.Dir))
	repo.Commit("Meanwhile")
	before := repo.State() + other.State()
	_, err := deliver.Run(t.Context(), checkout, migration(), releasing(release))
	requireCode(t, err, "changed-meanwhile")
	equal(t, "after a failure in the checkout", repo.State()+other.State(), before)

	other.WriteAll(files{".git/refs/tags/v2.lock": ""})
	_, err = deliver.Run(t.Context(), must(git.Open(t.Context(), repo.Dir)), migration(), releasing(release))
	contains(t, fmt.Sprint(err), "v2.lock")
	equal(t, "after a failure in the clone", repo.State()+other.State(), before)
}

func releasing(releases ...*deliver.Release) deliver.Options {
	options := onBranch
	options.Releases = releases
	return options
}
