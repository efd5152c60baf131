package deliver_test

import (
	"io/fs"
	"os"
	"testing"

	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/repo/deliver"
	"github.com/tfrewire/tfrewire/internal/repo/git"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

func bothWays(t *testing.T, test func(t *testing.T, options deliver.Options)) {
	t.Run("branch", func(t *testing.T) { test(t, onBranch) })
	t.Run("in place", func(t *testing.T) { test(t, inPlace) })
}

func copying(p plan.Plan, from, to string) plan.Plan {
	p.Copies = append(p.Copies, plan.Copy{From: from, To: to})
	return p
}

func chmod(repo *fixture.Repo, name string, mode fs.FileMode) {
	equal(repo.T, "chmod", os.Chmod(repo.Path(name), mode), nil)
}

func perm(repo *fixture.Repo, name string) fs.FileMode {
	return must(os.Lstat(repo.Path(name))).Mode().Perm()
}

func TestNoWriteLeavesTheRepository(t *testing.T) {
	bothWays(t, func(t *testing.T, options deliver.Options) {
		repo := fixture.New(t, estateWith(files{"out": "-> ../outside", "in": "-> docs", "file": "-> ../outside/x", "../outside/x": "theirs\n"}))
		repo.WriteAll(files{"untracked": "-> ../outside"})
		outside := repo.At("../outside").Disk()
		for name, code := range map[string]string{
			"../outside/x": "outside-repository", repo.Path("../outside/x"): "outside-repository", "docs/../../x": "outside-repository",
			".git/config": "outside-repository", "a/.GIT/config": "outside-repository",
			"out/x": "path-blocked", "in/x": "path-blocked", "untracked/x": "path-blocked", "docs/notes.md/x": "path-blocked",
		} {
			refuse(repo, planOf(changes{write(name, "ours")}), options, code, name)
			refuse(repo, copying(oneEdit(), "stage/app/key.secret", name), options, code, name)
		}
		refuse(repo, planOf(changes{{Path: "new", Link: "../outside"}}, changes{write("new/x", "ours")}), options, "path-blocked", "new/x")
		refuse(repo, copying(planOf(changes{{Path: "new", Link: "docs"}}), "stage/app/key.secret", "new/x"), options, "path-blocked", "new/x")
		succeed(repo, planOf(changes{write("file", "ours")}), options)
		equal(t, "what is outside", repo.At("../outside").Disk(), outside)
	})
}

func TestNothingIsOverwritten(t *testing.T) {
	bothWays(t, func(t *testing.T, options deliver.Options) {
		repo := fixture.New(t, estate())
		repo.WriteAll(files{"untracked.tf": "mine\n"})
		for _, name := range []string{"untracked.tf", "stage/app/key.secret", "modules/app/old.tf", "modules"} {
			refuse(repo, planOf(changes{rename("docs/notes.md", name)}), options, "path-taken", name)
		}
		refuse(repo, planOf(changes{write("a", "1"), write("a", "2")}), options, "bad-plan", "twice")
		refuse(repo, planOf(changes{rename("missing", "b")}), options, "not-tracked", "missing")
	})
}

func TestIgnoredFilesAreNeverCommitted(t *testing.T) {
	repo := fixture.New(t, estate())
	refuse(repo, planOf(changes{write("stage/app/key.secret", "hunter2\nmore\n")}), onBranch, "path-taken", "key.secret")
	refuse(repo, planOf(changes{rename("stage/app/key.secret", "key")}), onBranch, "not-tracked", "key.secret")
}

func TestANewFileThatGitWouldIgnore(t *testing.T) {
	p := planOf(changes{write("pins.secret", "generated\n")})
	repo := fixture.New(t, estate())
	commit(repo, p, onBranch)
	equal(t, "tracked", repo.Git("ls-files", "pins.secret"), "pins.secret")
	contains(t, succeed(fixture.New(t, estate()), p, inPlace).Warnings.Error(), "pins.secret")
}

func TestCopies(t *testing.T) {
	bothWays(t, func(t *testing.T, options deliver.Options) {
		repo := fixture.New(t, estate())
		repo.WriteAll(files{
			"stage/eu/app/key.secret": "another\n", "shared.secret": "shared\n", "stage/app/up.secret": "-> ../../shared.secret",
			"stage/app/near.secret": "-> key.secret", "stage/app/.cache/deep/blob": "deep\n",
		})
		chmod(repo, "stage/app/key.secret", 0o400)
		chmod(repo, "stage/app/.cache", 0o700)
		p := migration()
		for _, name := range []string{"up.secret", "near.secret", ".cache"} {
			p = copying(p, "stage/app/"+name, "stage/eu/app/"+name)
		}
		refuse(repo, p, options, "copy-conflict", "stage/eu/app/key.secret")
		equal(t, "remove", os.Remove(repo.Path("stage/eu/app/key.secret")), nil)
		repo.WriteAll(files{"stage/eu/app/.cache/blob": "cached\n"})
		equal(t, "copies", len(succeed(repo, p, dry(options)).Copies), 4)
		equal(t, "remove", os.RemoveAll(repo.Path("stage/eu")), nil)

		result := succeed(repo, p, options)
		equal(t, "warnings", result.Warnings.Error(), "")
		for _, dir := range []*fixture.Repo{repo.At("stage/app"), repo.At("stage/eu/app")} {
			equal(t, "content", dir.Read("key.secret")+dir.Read("up.secret")+dir.Read(".cache/deep/blob"), "hunter2\nshared\ndeep\n")
			equal(t, "link", must(os.Readlink(dir.Path("near.secret"))), "key.secret")
			equal(t, "modes", [2]fs.FileMode{perm(dir, "key.secret"), perm(dir, ".cache")}, [2]fs.FileMode{0o400, 0o700})
		}
	})
}

func TestASecretStaysIgnoredOnBothSides(t *testing.T) {
	bothWays(t, func(t *testing.T, options deliver.Options) {
		repo := fixture.New(t, files{".gitignore": "/a/by*\n", "a/.gitignore": "local\n", "a/by [path]": "1", "a/local": "2"})
		p := copying(copying(planOf(changes{rename("a/.gitignore", "b/.gitignore")}), "a/by [path]", "b/by [path]"), "a/local", "b/local")
		contains(t, succeed(repo, p, options).Warnings.Error(), "  b/by [path]\n  a/local\n")
		repo.Git("add", "-A")
		equal(t, "what the next commit would hold", repo.Git("ls-files"), ".gitignore\nb/.gitignore")
	})
}

func TestInPlaceOnADirtyTree(t *testing.T) {
	repo := fixture.New(t, estate())
	repo.WriteAll(files{"modules/app/main.tf": "mine\n", "docs/notes.md": "staged\n"})
	repo.Git("add", "docs")
	chmod(repo, "modules/app/main.tf", 0o660)
	index := repo.Git("ls-files", "--stage")
	contains(t, succeed(repo, oneEdit(), dry(inPlace)).Diff, "-mine\n+edited\n")
	succeed(repo, oneEdit(), inPlace)
	equal(t, "content", repo.Read("modules/app/main.tf"), "edited\n")
	equal(t, "mode", perm(repo, "modules/app/main.tf"), 0o660)
	equal(t, "index", repo.Git("ls-files", "--stage"), index)
	equal(t, "files of a second run", len(succeed(repo, oneEdit(), inPlace).Files), 0)
}

func TestInPlaceKeepsAnEditMadeDuringTheRun(t *testing.T) {
	repo := fixture.Plain(t, estate())
	checkout := must(git.Open(t.Context(), repo.Dir))
	must(checkout.Tree.Read("modules/app/main.tf"))
	repo.WriteAll(files{"modules/app/main.tf": "mine\n"})
	before := repo.State()
	_, err := deliver.Run(t.Context(), checkout, migration(), inPlace)
	requireCode(t, err, "changed-meanwhile")
	equal(t, "the state", repo.State(), before)
}
