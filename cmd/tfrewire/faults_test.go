//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/ui/cli"
)

const secretFile, secret = "stage/app/key.secret.tfvars", "password = \"hunter2\"\n"

// migratable has a lookup one call down, and an ignored file in a unit that converts and moves.
func migratable(t *testing.T) *fixture.Repo {
	unit := func(name string) string {
		return "include {\n  path = find_in_parent_folders(\"root.hcl\")\n}\n\nterraform {\n  source = \"../../modules//" + name + "\"\n}\n"
	}
	return fixture.New(t, fixture.Files{
		".gitignore":               "*.secret.tfvars\n",
		"root.hcl":                 "remote_state {\n  backend = \"s3\"\n  config  = { bucket = \"state\", key = path_relative_to_include() }\n}\n",
		"stage/vpc/terragrunt.hcl": unit("vpc"),
		"stage/app/terragrunt.hcl": unit("app"),
		secretFile:                 secret,
		"modules/vpc/main.tf":      "output \"id\" {\n  value = \"vpc-1\"\n}\n",
		"modules/app/main.tf":      "module \"net\" {\n  source = \"../net\"\n}\n",
		"modules/net/main.tf":      "output \"id\" {\n  value = data.terraform_remote_state.vpc.outputs.id\n}\n",
		"modules/net/data.tf":      "data \"terraform_remote_state\" \"vpc\" {\n  backend = \"s3\"\n  config  = { bucket = \"state\", key = \"stage/vpc\" }\n}\n",
	})
}

func eachWritingCommand(t *testing.T, test func(t *testing.T, args []string, want string)) {
	for _, line := range []string{"convert", "convert --no-commit", "relocate --env stage --region eu", "relocate --env stage --region eu --no-commit"} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			args, repo := strings.Fields(line), migratable(t)
			start := repo.Disk()
			if finish(t, repo, args); repo.Disk() == start {
				t.Fatal("the command changed nothing")
			}
			test(t, args, outcome(repo))
		})
	}
}

func finish(t *testing.T, repo *fixture.Repo, args []string) {
	t.Helper()
	if ran := probe(t.Context(), registered, append(args, repo.Dir)...); ran.code != cli.ExitDone {
		t.Fatalf("exit %d:\n%s", ran.code, ran.stderr)
	}
}

// outcome leaves out the hashes of commits, which depend on the clock.
func outcome(repo *fixture.Repo) string {
	repo.Git("fsck", "--strict")
	return repo.Git("for-each-ref", "--format=%(HEAD) %(refname) %(tree)") + repo.Git("status", "--porcelain") + repo.Disk()
}

func TestAFailureAtEachWriteOfACommandChangesNothing(t *testing.T) {
	eachWritingCommand(t, func(t *testing.T, args []string, want string) {
		repo := migratable(t)
		before, n := repo.State(), 1
		for ; ; n++ {
			ran := probe(fixture.TripAt(n, func() error { return errors.New("injected fault") }), registered, append(args, repo.Dir)...)
			if ran.code == cli.ExitDone {
				break
			}
			ran.expect(t, cli.ExitFailed, "", "Error: ")
			if now := repo.State(); now != before {
				t.Fatalf("fault %d left\n%s\nin place of\n%s", n, now, before)
			}
		}
		if got := outcome(repo); got != want || n <= 10 {
			t.Errorf("after %d faults, got\n%s\nwant\n%s", n-1, got, want)
		}
	})
}

func TestARerunFinishesACommandKilledAtEachWrite(t *testing.T) {
	const dieAt = "TFREWIRE_TEST_DIE_AT"
	if n, _ := strconv.Atoi(os.Getenv(dieAt)); n > 0 {
		die := func() error { return syscall.Kill(os.Getpid(), syscall.SIGKILL) }
		os.Exit(probe(fixture.TripAt(n, die), registered, strings.Fields(os.Getenv("ARGS"))...).code)
	}
	self := "-test.run=^" + t.Name() + "$"
	eachWritingCommand(t, func(t *testing.T, args []string, want string) {
		for n := 1; ; n++ {
			repo, child := migratable(t), exec.Command(os.Args[0], self)
			child.Dir, child.Env = repo.Dir, append(os.Environ(), fmt.Sprint(dieAt, "=", n), "ARGS="+strings.Join(args, " "), "GORACE=atexit_sleep_ms=0")
			if err := child.Run(); err == nil && n > 10 {
				return
			} else if fmt.Sprint(err) != "signal: killed" {
				t.Fatalf("the run that was to die at look %d ended with %v", n, err)
			}
			if repo.Read(secretFile) != secret {
				t.Fatalf("kill %d changed the ignored file", n)
			}
			if finish(t, repo, args); outcome(repo) != want {
				t.Fatalf("after kill %d, got\n%s\nwant\n%s", n, outcome(repo), want)
			}
		}
	})
}
