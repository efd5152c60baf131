//go:build unix && e2e

package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

var writingCommands = []string{"convert", "convert --no-commit", "relocate --env stage", "relocate --env stage --no-commit"}

// withASecret gives the demo, with an ignored file in a unit that converts and moves.
func withASecret(t *testing.T) *sandbox.Sandbox {
	t.Helper()
	s := sandbox.Offline(t, fixture.DemoCase(t))
	s.Write(".git/info/exclude", "*.pem\n")
	s.Write("environments/stage/api/key.pem", "secret")
	return s
}

// outcomeOf is the branches and every file, less the hashes of commits, which a rerun may make later.
func outcomeOf(s *sandbox.Sandbox) fixture.Snapshot {
	s.Git("fsck", "--strict")
	outcome := fixture.Snapshot{"branches": s.Git("for-each-ref", "--format=%(HEAD) %(refname) %(tree)")}
	for key, value := range s.Snapshot() {
		if strings.HasPrefix(key, "file ") || strings.HasPrefix(key, "index ") {
			outcome[key] = value
		}
	}
	return outcome
}

func TestARerunFinishesAKilledCommand(t *testing.T) {
	t.Parallel()
	for _, line := range writingCommands {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			args, whole, random := strings.Fields(line), withASecret(t), rand.New(rand.NewPCG(1, 2))
			whole.Expect(0, "--version")
			began := time.Now()
			whole.Expect(0, args...)
			span, want := time.Since(began), outcomeOf(whole)
			for range 12 {
				s, moment := withASecret(t), time.Duration(random.Float64()*float64(span))
				run := s.Command(args...)
				run.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
				if err := run.Start(); err != nil {
					t.Fatal(err)
				}
				time.Sleep(moment)
				_ = syscall.Kill(-run.Process.Pid, syscall.SIGKILL)
				_ = run.Wait()
				requireEqual(t, "the secret", s.Read("environments/stage/api/key.pem"), "secret")
				s.Expect(0, args...)
				requireEqual(t, fmt.Sprint("what differs after a kill at ", moment), fmt.Sprint(want.Diff(outcomeOf(s))), "[]")
			}
		})
	}
}

func TestOfTwoCommandsAtOnceOneWrites(t *testing.T) {
	t.Parallel()
	for _, line := range writingCommands {
		args, alone, s := strings.Fields(line), withASecret(t), withASecret(t)
		alone.Expect(0, args...)
		var results [2]sandbox.Result
		var both sync.WaitGroup
		for i := range results {
			both.Go(func() { results[i] = s.Run(args...) })
		}
		both.Wait()
		said := results[0].Stderr + results[1].Stderr
		requireEqual(t, line+": the runs that wrote", strings.Count("\n"+said, "\nChanged "), 1)
		// The second may also have started after the first had ended.
		requireEqual(t, line+": the other says why it did not", strings.Contains(said, "Another run") || strings.Contains(said, "Nothing to change"), true)
		requireEqual(t, line+": what differs", fmt.Sprint(outcomeOf(alone).Diff(outcomeOf(s))), "[]")
	}
}
