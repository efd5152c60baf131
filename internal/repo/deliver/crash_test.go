//go:build unix

package deliver_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/repo/deliver"
	"github.com/tfrewire/tfrewire/internal/repo/git"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

var modes = map[string]deliver.Options{
	"new branch": onBranch, "current branch": given("main"), "no switch": staying(onBranch), "in place": inPlace, "outside git": inPlace,
}

func eachMode(t *testing.T, test func(t *testing.T, mode string)) {
	for mode := range modes {
		t.Run(mode, func(t *testing.T) { test(t, mode) })
	}
}

func start(t *testing.T, mode string) *fixture.Repo {
	if mode == "outside git" {
		return fixture.Plain(t, estate())
	}
	return fixture.New(t, estate())
}

// outcome is State without the hashes of commits, which depend on the clock.
func outcome(repo *fixture.Repo) string {
	if _, err := os.Stat(repo.Path(".git")); err != nil {
		return repo.Disk()
	}
	repo.Git("fsck", "--strict")
	leftovers := must(filepath.Glob(repo.Path(".git/.tfrewire*")))
	return fmt.Sprint(repo.Git("for-each-ref", "--format=%(HEAD) %(refname) %(tree) %(subject)"), repo.Git("status", "--porcelain"), repo.Disk(), leftovers)
}

func finished(t *testing.T, mode string) string {
	repo := start(t, mode)
	succeed(repo, migration(), modes[mode])
	return outcome(repo)
}

// rerun plans from what it finds, as a command does: no work is left once the unit has moved.
func rerun(repo *fixture.Repo, options deliver.Options) {
	must(deliver.Lock(context.Background(), repo.Dir)).Release()
	p := migration()
	if _, err := os.Stat(repo.Path("stage/eu/app/terragrunt.hcl")); err == nil {
		p = plan.Plan{}
	}
	succeed(repo, p, options)
}

var errInjected = errors.New("injected fault")

func TestFailureAtEachWriteChangesNothing(t *testing.T) {
	eachMode(t, func(t *testing.T, mode string) {
		repo := start(t, mode)
		before, n := repo.State(), 1
		for ; ; n++ {
			_, err := attempt(fixture.TripAt(n, func() error { return errInjected }), repo.Dir, migration(), modes[mode])
			if err == nil {
				break
			}
			equal(t, err.Error(), errors.Is(err, errInjected), true)
			equal(t, fmt.Sprint("the state after fault ", n), repo.State(), before)
		}
		equal(t, "faults were injected", n > 10, true)
		equal(t, "the result", outcome(repo), finished(t, mode))
	})
}

// wrapGit puts a script before git on PATH. In it, $git is the real one, and $n counts the commands that write.
func wrapGit(t *testing.T, script string) (dir string) {
	dir = t.TempDir()
	head := fmt.Sprintf(`#!/bin/sh
git='%s' dir='%s'
case " $* " in
*" index-pack "* | *" update-ref "* | *" --refresh "* | *" read-tree "* | *" symbolic-ref "*) echo >>"$dir/count" ;;
*) exec "$git" "$@" ;;
esac
n=$(($(wc -l <"$dir/count")))
`, must(exec.LookPath("git")), dir)
	(&fixture.Repo{T: t, Dir: dir}).WriteAll(files{"git": head + script + "\nexec \"$git\" \"$@\"\n"})
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	return dir
}

func TestGitFailingAtEachWrite(t *testing.T) {
	for name, fault := range map[string]string{"before its work": "exit 128", "after its work": `"$git" "$@"; exit 128`} {
		for _, mode := range []string{"new branch", "current branch", "no switch"} {
			t.Run(name+"/"+mode, func(t *testing.T) {
				repo, want := start(t, mode), finished(t, mode)
				before, n := repo.State(), 1
				dir := wrapGit(t, `if [ "$n" = "$FAIL_AT" ]; then `+fault+`; fi`)
				for ; ; n++ {
					_ = os.Remove(filepath.Join(dir, "count"))
					t.Setenv("FAIL_AT", strconv.Itoa(n))
					if _, err := attempt(t.Context(), repo.Dir, migration(), modes[mode]); err == nil {
						break
					}
					equal(t, fmt.Sprint("the state after fault ", n), repo.State(), before)
				}
				equal(t, "faults were injected", n > 2, true)
				equal(t, "the result", outcome(repo), want)
			})
		}
	}
}

func init() { runChild = deliverAndDie }

// deliverAndDie is the process that the tests kill. It says when it starts.
func deliverAndDie() {
	ctx := context.Background()
	if n, _ := strconv.Atoi(os.Getenv("DIE_AT")); n > 0 {
		ctx = fixture.TripAt(n, func() error { return syscall.Kill(os.Getpid(), syscall.SIGKILL) })
	}
	fmt.Println()
	must(attempt(ctx, os.Getenv(childDir), migration(), modes[os.Getenv("MODE")]))
	os.Exit(0)
}

func child(repo *fixture.Repo, mode string, dieAt int) *exec.Cmd {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), childDir+"="+repo.Dir, "MODE="+mode, "DIE_AT="+strconv.Itoa(dieAt), "GORACE=atexit_sleep_ms=0")
	cmd.Stderr, cmd.SysProcAttr = os.Stderr, &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

func killed(t *testing.T, err error) bool {
	if err != nil {
		equal(t, "the child's end", err.Error(), "signal: killed")
	}
	return err != nil
}

// When the machine goes down, git dies too: in mid-switch, with its lock left behind.
func TestGitKilledWithTheRun(t *testing.T) {
	const halfSwitch = `case " $* " in *" read-tree -m "*) if [ -n "$MODE" ]; then
	cp .git/index "$dir/index"; "$git" "$@"; cp "$dir/index" .git/index
	: >.git/index.lock; : >modules/app/main.tf; rm stage/eu/app/hook.sh
	kill -KILL $PPID; exit 1
fi esac`
	want := finished(t, "new branch")
	wrapGit(t, halfSwitch)
	repo := start(t, "new branch")
	equal(t, "killed", killed(t, child(repo, "new branch", 0).Run()), true)
	tip := repo.Git("rev-parse", "tfrewire/convert")
	equal(t, "warning", deliver.Unfinished(must(git.Open(t.Context(), repo.Dir)))[0].Code, "unfinished-run")
	_, err := attempt(t.Context(), repo.Dir, migration(), dry(onBranch))
	requireCode(t, err, "unfinished-run")
	rerun(repo, onBranch)
	equal(t, "the result", outcome(repo), want)
	equal(t, "the tip", repo.Git("rev-parse", "HEAD"), tip)

	repo = start(t, "new branch")
	equal(t, "killed", killed(t, child(repo, "new branch", 0).Run()), true)
	repo.WriteAll(files{"modules/app/main.tf": "my edit\n", "modules/app/variables.tf": "my file\n"})
	_, err = attempt(t.Context(), repo.Dir, migration(), onBranch)
	requireCode(t, err, "uncommitted-changes")
	equal(t, "work since the crash", repo.Read("modules/app/main.tf")+repo.Read("modules/app/variables.tf"), "my edit\nmy file\n")
}

func TestRerunWaitsForTheSwitchOfAKilledRun(t *testing.T) {
	want := finished(t, "new branch")
	dir := wrapGit(t, `case " $* " in *" read-tree -m "*) if [ -n "$MODE" ]; then
	kill -KILL $PPID; sleep 0.3; "$git" "$@"; : >"$dir/done"; exit
fi esac`)
	repo := start(t, "new branch")
	equal(t, "killed", killed(t, child(repo, "new branch", 0).Run()), true)
	rerun(repo, onBranch)
	must(os.Stat(filepath.Join(dir, "done")))
	equal(t, "the result", outcome(repo), want)
}

// halfEdited kills a run in place once it has changed the module.
func halfEdited(t *testing.T) *fixture.Repo {
	for n := 1; ; n++ {
		repo := start(t, "in place")
		equal(t, "killed", killed(t, child(repo, "in place", n).Run()), true)
		if strings.Contains(repo.Read("modules/app/main.tf"), "2") {
			return repo
		}
	}
}

func TestWorkAfterACrashIsKept(t *testing.T) {
	repo := halfEdited(t)
	repo.WriteAll(files{"modules/app/main.tf": "one\n2\nthree\nmine\n"})
	before := repo.State()
	_, err := deliver.Lock(t.Context(), repo.Dir)
	requireCode(t, err, "edited-after-crash")
	contains(t, err.Error(), "modules/app/main.tf")
	equal(t, "the state", repo.State(), before)

	repo.WriteAll(files{"modules/app/main.tf": "one\n2\nthree\n"})
	repo.Commit("Keep what it did")
	before = repo.State()
	must(deliver.Lock(t.Context(), repo.Dir)).Release()
	equal(t, "the state after a commit", repo.State(), before)
}

func TestDamagedJournal(t *testing.T) {
	repo := fixture.Plain(t, files{".tfrewire-journal": `{"version":1,"edit":{"fil`})
	must(deliver.Lock(t.Context(), repo.Dir)).Release()
	equal(t, "a half-saved journal is dropped", len(must(os.ReadDir(repo.Dir))), 0)
	for _, journal := range []string{`{"version":2}`, "nonsense", `{"version":1,"edit":{"files":[{"path":"../x"}]}}`} {
		repo.WriteAll(files{".tfrewire-journal": journal})
		_, err := deliver.Lock(t.Context(), repo.Dir)
		requireCode(t, err, "bad-journal")
	}
}

func TestOfTwoRunsOneWins(t *testing.T) {
	eachMode(t, func(t *testing.T, mode string) {
		repo := start(t, mode)
		var holds [2]*deliver.Hold
		var failures [2]error
		var both sync.WaitGroup
		for i := range holds {
			both.Go(func() { holds[i], failures[i] = deliver.Lock(t.Context(), repo.Dir) })
		}
		both.Wait()
		requireCode(t, errors.Join(failures[:]...), "concurrent-run")
		if holds[0] == nil {
			holds[0], holds[1] = holds[1], nil
		}
		must(deliver.Run(t.Context(), must(git.Open(t.Context(), repo.Dir)), migration(), modes[mode]))
		holds[0].Release()
		equal(t, "the result", outcome(repo), finished(t, mode))
	})
}

func TestChangesDuringTheRunAreKept(t *testing.T) {
	for name, meddle := range map[string]func(*fixture.Repo){
		"a commit":      func(repo *fixture.Repo) { repo.Commit("Meanwhile") },
		"a switch":      func(repo *fixture.Repo) { repo.Git("switch", "-qc", "other") },
		"an edit":       func(repo *fixture.Repo) { repo.WriteAll(files{"modules/app/main.tf": "mine\n"}) },
		"a staged edit": func(repo *fixture.Repo) { repo.WriteAll(files{"modules/app/main.tf": "mine\n"}); repo.Git("add", "-u") },
		"a truncation":  func(repo *fixture.Repo) { repo.WriteAll(files{"modules/app/main.tf": ""}) },
	} {
		t.Run(name, func(t *testing.T) {
			repo := fixture.New(t, estate())
			checkout := must(git.Open(t.Context(), repo.Dir))
			meddle(repo)
			before := repo.State()
			_, err := deliver.Run(t.Context(), checkout, migration(), onBranch)
			requireCode(t, err, "changed-meanwhile")
			equal(t, "the state", repo.State(), before)
		})
	}
}
