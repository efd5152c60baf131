package deliver_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/repo/deliver"
	"github.com/tfrewire/tfrewire/internal/repo/git"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

func estateWith(more files) files {
	all := estate()
	maps.Copy(all, more)
	return all
}

func cloneOf(origin *fixture.Repo, flags ...string) *fixture.Repo {
	origin.Git("config", "uploadpack.allowFilter", "true")
	origin.Git(append(append([]string{"clone", "-q"}, flags...), "file://"+origin.Dir, "../clone")...)
	clone := origin.At("../clone")
	clone.Identify()
	return clone
}

func after(args ...string) func(*fixture.Repo) *fixture.Repo {
	return func(repo *fixture.Repo) *fixture.Repo {
		repo.Git(args...)
		return repo
	}
}

func TestCheckoutsThatWork(t *testing.T) {
	for name, prepare := range map[string]func(*fixture.Repo) *fixture.Repo{
		"linked worktree": func(r *fixture.Repo) *fixture.Repo {
			r.Git("worktree", "add", "-q", "../linked")
			return r.At("../linked")
		},
		"submodule": func(r *fixture.Repo) *fixture.Repo {
			outer := fixture.New(r.T, files{"README": "outer\n"})
			outer.Git("-c", "protocol.file.allow=always", "submodule", "add", "-q", r.Dir, "infra")
			outer.At("infra").Identify()
			return outer.At("infra")
		},
		"shared clone": func(r *fixture.Repo) *fixture.Repo {
			r.Git("clone", "-q", "--shared", ".", "../shared")
			r.At("../shared").Identify()
			return r.At("../shared")
		},
		"touched files": func(r *fixture.Repo) *fixture.Repo {
			equal(r.T, "touch", os.Chtimes(r.Path("modules/app/main.tf"), time.Time{}, time.Unix(1e9, 0)), nil)
			return r
		},
		"file modes ignored": func(r *fixture.Repo) *fixture.Repo {
			equal(r.T, "chmod", os.Chmod(r.Path("modules/app/main.tf"), 0o755), nil)
			return after("config", "core.fileMode", "false")(r)
		},
		"a file named HEAD": func(r *fixture.Repo) *fixture.Repo {
			r.WriteAll(files{"HEAD": "not a ref\n"})
			return r
		},
		"shallow clone":  func(r *fixture.Repo) *fixture.Repo { return cloneOf(r, "--depth=1") },
		"blobless clone": func(r *fixture.Repo) *fixture.Repo { return cloneOf(r, "--filter=blob:none") },
		"treeless clone": func(r *fixture.Repo) *fixture.Repo { return cloneOf(r, "--filter=tree:0") },
		"sparse and partial": func(r *fixture.Repo) *fixture.Repo {
			return after("sparse-checkout", "set", "modules", "stage")(cloneOf(r, "--filter=blob:none", "--sparse"))
		},
		"sparse index":   after("sparse-checkout", "set", "--sparse-index", "modules", "stage"),
		"detached HEAD":  after("switch", "-q", "--detach"),
		"split index":    after("update-index", "--split-index"),
		"packed refs":    after("gc", "-q"),
		"tag named main": after("tag", "main"),
	} {
		t.Run(name, func(t *testing.T) {
			origin := fixture.New(t, estate())
			want := origin.Patched("HEAD", succeed(origin, migration(), dry(onBranch)).Diff)
			origin.Commit("Second")
			repo := prepare(origin)
			repo.WriteAll(files{"stage/app/key.secret": "hunter2\n"})
			commit(repo, migration(), onBranch)
			equal(t, "tree", repo.Git("rev-parse", "HEAD^{tree}"), want)
			equal(t, "file", repo.Read("stage/eu/app/terragrunt.hcl"), "unit\nmoved\n")
		})
	}
}

func TestOpen(t *testing.T) {
	repo := fixture.New(t, estateWith(files{"pré prod/x.tf": ""}))
	inner := fixture.New(t, files{"main.tf": ""})
	repo.Git("-c", "protocol.file.allow=always", "submodule", "add", "-q", inner.Dir, "vendor")
	repo.Commit("Add a submodule")
	repo.Git("init", "-q", "nested")
	repo.Git("mv", "docs/notes.md", "docs/new name.md")
	repo.WriteAll(files{"modules/app/main.tf": "dirty\n", "new/x.tf": "", "new/y.secret": "", "nested/z.tf": "", "../link": "-> repo/pré prod"})
	index := repo.Read(".git/index")

	checkout := must(git.Open(t.Context(), repo.Path("../link")))
	equal(t, "place", checkout.Root+" "+checkout.Dir+" "+checkout.Branch(), repo.Dir+" pré prod main")
	equal(t, "dirty", fmt.Sprintf("%q", checkout.Dirty()), `["docs/new name.md" "docs/notes.md" "modules/app/main.tf"]`)
	equal(t, "index", repo.Read(".git/index"), index)
	for name, want := range map[string]string{
		"modules/app/main.tf": "true true false", "stage/app/.cache/blob": "false false true", "new/y.secret": "false false true",
		"new/x.tf": "false true false", "vendor/main.tf": "false false false", "nested/z.tf": "false false false",
	} {
		editable := must(git.OpenInPlace(t.Context(), repo.Dir)).Tree.Writable(name)
		equal(t, name+" writable, in place, ignored", fmt.Sprint(checkout.Tree.Writable(name), editable, checkout.Tree.Ignored(name)), want)
	}
	for _, missing := range []string{"nowhere", "modules/app/main.tf"} {
		_, err := git.Open(t.Context(), repo.Path(missing))
		requireCode(t, err, "no-directory")
	}
}

func TestOpenOutsideGit(t *testing.T) {
	for _, repo := range []*fixture.Repo{fixture.Plain(t, estate()).At("stage"), fixture.New(t, estate()).At("stage/app/.cache")} {
		checkout := must(git.Open(t.Context(), repo.Dir))
		equal(t, "place", fmt.Sprint(checkout.Root, checkout.Dir, checkout.InGit()), fmt.Sprint(repo.Dir, ".", false))
		refuse(repo, oneEdit(), onBranch, "not-a-repository", "--no-commit")
	}
}

func TestTrackedFilesInAnIgnoredDirectory(t *testing.T) {
	repo := fixture.New(t, estate())
	repo.WriteAll(files{".gitignore": "stage/\n"})
	repo.Commit("Ignore what is tracked")
	checkout := must(git.Open(t.Context(), repo.Path("stage/app")))
	equal(t, "files", fmt.Sprint(checkout.Tree.Files(checkout.Dir)), "[stage/app/common.tf stage/app/hook.sh stage/app/terragrunt.hcl]")
	commit(repo, migration(), onBranch)
}

func TestWithoutGit(t *testing.T) {
	plain, repo := fixture.Plain(t, estate()), fixture.New(t, estate())
	t.Setenv("PATH", t.TempDir())
	equal(t, "files", len(succeed(plain, oneEdit(), inPlace).Files), 1)
	_, err := git.Open(t.Context(), repo.Path("stage"))
	requireCode(t, err, "git-unreadable")
}

func TestInsideAHook(t *testing.T) {
	repo, other := fixture.New(t, estate()), fixture.New(t, nil)
	t.Setenv("GIT_DIR", other.Path(".git"))
	t.Setenv("GIT_INDEX_FILE", other.Path(".git/index"))
	equal(t, "clean", must(git.Open(t.Context(), repo.Path("stage"))).RequireClean(), nil)
}

func TestUncommittedChangesAreRefused(t *testing.T) {
	repo := fixture.New(t, estate())
	repo.WriteAll(files{"docs/notes.md": "mine\n"})
	refuse(repo, migration(), onBranch, "uncommitted-changes", "docs/notes.md")
	repo.Git("add", "-u")
	refuse(repo, planOf(), staying(onBranch), "uncommitted-changes", "docs/notes.md")
}

func TestUnwatchedChangesAreRefused(t *testing.T) {
	for _, flag := range []string{"--assume-unchanged", "--skip-worktree"} {
		repo := fixture.New(t, estate())
		repo.Git("update-index", flag, "modules/app/main.tf")
		repo.WriteAll(files{"modules/app/main.tf": "my password\n"})
		refuse(repo, oneEdit(), onBranch, "uncommitted-changes", "modules/app/main.tf")

		repo = fixture.New(t, estate())
		repo.Git("update-index", flag, "modules/app/main.tf")
		commit(repo, oneEdit(), onBranch)
		equal(t, flag, repo.Read("modules/app/main.tf"), "edited\n")
	}
}

func TestOperationsInProgressAreRefused(t *testing.T) {
	for name, args := range map[string][]string{
		"merge": {"merge", "other"}, "rebase": {"rebase", "other"}, "cherry-pick": {"cherry-pick", "other"}, "bisect": {"bisect", "start"},
	} {
		repo := fixture.New(t, estate())
		for _, branch := range []string{"other", "mine"} {
			repo.Git("switch", "-qc", branch, "main")
			repo.WriteAll(files{"docs/notes.md": branch})
			repo.Commit(branch)
		}
		_ = exec.Command("git", append([]string{"-C", repo.Dir}, args...)...).Run()
		refuse(repo, oneEdit(), onBranch, "operation-in-progress", name)
	}
}

func TestNoCommitYet(t *testing.T) {
	repo := fixture.Plain(t, estate())
	repo.Git("init", "-q")
	refuse(repo, oneEdit(), onBranch, "no-commits", "--no-commit")
	contains(t, succeed(repo, oneEdit(), dry(inPlace)).Diff, "+edited")
}

func TestSHA256(t *testing.T) {
	repo := fixture.New(t, estate(), "--object-format=sha256")
	refuse(repo, migration(), onBranch, "sha256-repository", "SHA-256")
	want := repo.Patched("HEAD", succeed(repo, migration(), dry(inPlace)).Diff)
	succeed(repo, migration(), inPlace)
	repo.Commit("By hand")
	equal(t, "tree", repo.Git("rev-parse", "HEAD^{tree}"), want)
}

func TestAnotherGitAtWork(t *testing.T) {
	repo := fixture.New(t, estate())
	repo.WriteAll(files{".git/index.lock": ""})
	refuse(repo, oneEdit(), onBranch, "git-busy", "index.lock")
}

func TestSparseCheckoutHidesNothing(t *testing.T) {
	repo := fixture.New(t, estateWith(files{"stage/app/files/policy.json": "{}\n"}))
	repo.Git("sparse-checkout", "set", "modules")
	refuse(repo, oneEdit(), inPlace, "sparse-checkout", "stage/app/terragrunt.hcl")
	repo.Git("sparse-checkout", "set", "--no-cone", "/*", "!policy.json")
	repo.WriteAll(files{"stage/app/key.secret": ""})
	refuse(repo, migration(), onBranch, "sparse-checkout", "stage/app/files/policy.json")
	refuse(repo, planOf(changes{write("stage/app/files/policy.json", "")}), inPlace, "sparse-checkout", "policy.json")
}

func TestLineEndings(t *testing.T) {
	for name, c := range map[string]struct{ autocrlf, attributes, committed, want string }{
		"autocrlf":              {"true", "", "a\n", "a\nb\n"},
		"autocrlf input":        {"input", "", "a\n", "a\nb\n"},
		"eol=crlf":              {"false", "*.tf eol=crlf", "a\n", "a\nb\n"},
		"text":                  {"false", "*.tf text eol=crlf", "a\n", "a\nb\n"},
		"text=auto":             {"false", "* text=auto eol=crlf", "a\n", "a\nb\n"},
		"CRLF committed":        {"false", "", "a\r\n", "a\r\nb\r\n"},
		"CRLF despite autocrlf": {"true", "", "a\r\n", "a\r\nb\r\n"},
		"not text":              {"true", "*.tf -text", "a\r\n", "a\r\nb\r\n"},
	} {
		t.Run(name, func(t *testing.T) {
			origin := fixture.New(t, files{"main.tf": c.committed, ".gitattributes": c.attributes})
			repo := cloneOf(origin, "-c", "core.autocrlf="+c.autocrlf)
			p := planOf(changes{write("main.tf", "a\r\nb\r\n"), write("new.tf", "n\r\n"), write("lone.tf", "x\ry\r\n")})
			patch := succeed(repo, p, dry(inPlace)).Diff
			commit(repo, p, staying(onBranch))
			equal(t, "blob", repo.Git("cat-file", "blob", "tfrewire/convert:main.tf")+"\n", c.want)
			want := repo.Git("rev-parse", "tfrewire/convert^{tree}")
			equal(t, "the tree of the diff in place", repo.Patched("HEAD", patch), want)
			succeed(repo, p, inPlace)
			repo.Git("add", "-A")
			equal(t, "what git stores", repo.Git("write-tree"), want)
			repo.Git("reset", "-q", "--hard")
			commit(repo, p, onBranch)
		})
	}
}

func TestIdentKeyword(t *testing.T) {
	repo := cloneOf(fixture.New(t, files{"main.tf": "# $Id$\n", ".gitattributes": "*.tf ident"}))
	contains(t, repo.Read("main.tf"), "$Id: ")
	commit(repo, planOf(changes{write("main.tf", repo.Read("main.tf")+"more\n")}), onBranch)
	equal(t, "blob", repo.Git("cat-file", "blob", "HEAD:main.tf"), "# $Id$\nmore")
}

// A filter that changes case stands for LFS and git-crypt: the blob is not the file.
func TestFilteredFiles(t *testing.T) {
	repo := fixture.New(t, nil)
	repo.Git("config", "filter.lfs.clean", "tr a-z A-Z")
	repo.Git("config", "filter.lfs.smudge", "tr A-Z a-z")
	repo.WriteAll(files{".gitattributes": "*.zip filter=lfs\n", "a/big.zip": "big\n", "a/.gitattributes": "*.key filter=lfs\n", "a/x.key": "key\n"})
	repo.Commit("Add filtered files")
	refuse(repo, planOf(changes{write("a/big.zip", "plain")}), onBranch, "filtered-file", "filter=lfs")
	refuse(repo, planOf(changes{rename("a/x.key", "b/x.key")}), onBranch, "filtered-file", "b/x.key")
	commit(repo, planOf(changes{rename("a/big.zip", "b/big.zip"), rename("a/x.key", "b/x.key"), rename("a/.gitattributes", "b/.gitattributes")}), onBranch)
	equal(t, "blobs", repo.Git("show", "HEAD:b/big.zip", "HEAD:b/x.key"), "BIG\nKEY")
	equal(t, "files", repo.Read("b/big.zip")+repo.Read("b/x.key"), "big\nkey\n")
}

func TestLFSPointersWithoutLFS(t *testing.T) {
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("0", 64) + "\nsize 1\n"
	repo := fixture.New(t, files{".gitattributes": "*.zip filter=lfs diff=lfs merge=lfs -text\n", "a/big.zip": pointer})
	commit(repo, planOf(changes{rename("a/big.zip", "b/big.zip")}), onBranch)
	equal(t, "pointer", repo.Read("b/big.zip"), pointer)
}

func TestIdentity(t *testing.T) {
	repo := fixture.New(t, estate())
	repo.Git("config", "--remove-section", "user")
	repo.Git("config", "user.useConfigOnly", "true")
	refuse(repo, oneEdit(), onBranch, "no-identity", "user.email")
	repo.WriteAll(files{"../identity": "[user]\nname = Included\nemail = included@example.com\n"})
	repo.Git("config", "includeIf.gitdir:"+repo.Dir+"/.path", repo.Path("../identity"))
	t.Setenv("GIT_AUTHOR_NAME", "From Environment")
	t.Setenv("GIT_AUTHOR_DATE", "2020-01-02T03:04:05-03:30")
	commit(repo, oneEdit(), onBranch)
	equal(t, "identity", repo.Git("log", "-1", "--format=%an|%aI|%cn|%ce"), "From Environment|2020-01-02T03:04:05-03:30|Included|included@example.com")
}

func TestSignedCommits(t *testing.T) {
	repo := fixture.New(t, estate())
	repo.WriteAll(files{"../sign": "#!/bin/sh\ncat >/dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\necho a signature\n"})
	repo.Git("config", "commit.gpgSign", "true")
	repo.Git("config", "gpg.program", "false")
	before := repo.State()
	_, err := attempt(t.Context(), repo.Dir, migration(), onBranch)
	requireCode(t, err, "signing-failed")
	equal(t, "the state", repo.State(), before)
	repo.Git("config", "gpg.program", repo.Path("../sign"))
	for _, made := range commit(repo, migration(), onBranch).Commits {
		contains(t, repo.Git("cat-file", "commit", made.Hash), "gpgsig a signature")
	}
}

func TestHooksDoNotRun(t *testing.T) {
	repo := fixture.New(t, estate())
	for _, hook := range []string{"pre-commit", "commit-msg", "post-commit", "post-checkout", "reference-transaction", "post-index-change"} {
		repo.WriteAll(files{".git/hooks/" + hook: "#!/bin/sh\necho " + hook + " >>../hooks\n", "../hooks": ""})
	}
	succeed(repo, migration(), onBranch)
	equal(t, "hooks that ran", repo.Read("../hooks"), "")
	repo.Git("switch", "-q", "main")
	contains(t, repo.Read("../hooks"), "post-checkout")
}

func TestSkippedHooksAreNoted(t *testing.T) {
	for dir, setting := range map[string]string{".git/hooks": "", "../own-hooks": "../own-hooks"} {
		repo := fixture.New(t, estate())
		repo.WriteAll(files{dir + "/pre-commit": "#!/bin/sh\n", dir + "/pre-push": "#!/bin/sh\n"})
		if setting != "" {
			repo.Git("config", "core.hooksPath", setting)
		}
		warnings := succeed(repo, migration(), onBranch).Warnings
		equal(t, "notes", len(warnings), 1)
		contains(t, warnings[0].Detail, "without pre-commit.")
	}
}

func TestSubmodulesAreLeftAlone(t *testing.T) {
	repo := fixture.New(t, estate())
	repo.Git("-c", "protocol.file.allow=always", "submodule", "add", "-q", fixture.New(t, files{"main.tf": ""}).Dir, "modules/vendor")
	repo.Commit("Add a submodule")
	repo.WriteAll(files{"modules/vendor/main.tf": "mine\n"})
	for _, options := range []deliver.Options{onBranch, inPlace} {
		refuse(repo, planOf(changes{write("modules/vendor/main.tf", "x")}), options, "other-repository", "modules/vendor")
		refuse(repo, planOf(changes{tree.Change{From: "modules/vendor", Path: "vendor"}}), options, "not-tracked", "modules/vendor")
	}
	succeed(repo, migration(), onBranch)
	contains(t, repo.Git("ls-tree", "HEAD", "modules/vendor"), "160000")
	equal(t, "its file", repo.Read("modules/vendor/main.tf"), "mine\n")
}
