//go:build unix && e2e

package deliver_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"syscall"
	"testing"
	"time"
)

// These tests start and kill a few hundred processes, which is too slow for `make test`.

func TestKillAtEachWrite(t *testing.T) {
	eachMode(t, func(t *testing.T, mode string) {
		want := finished(t, mode)
		for n := 1; ; n++ {
			repo := start(t, mode)
			if !killed(t, child(repo, mode, n).Run()) {
				equal(t, "kills were made", n > 10, true)
				return
			}
			equal(t, "the secret", repo.Read("stage/app/key.secret"), "hunter2\n")
			rerun(repo, modes[mode])
			equal(t, fmt.Sprint("the result after kill ", n), outcome(repo), want)
		}
	})
}

// runFor kills the child's process group after a while, and gives how long it ran.
func runFor(t *testing.T, cmd *exec.Cmd, limit time.Duration) time.Duration {
	out := must(cmd.StdoutPipe())
	equal(t, "start", cmd.Start(), nil)
	must(out.Read(make([]byte, 1)))
	began := time.Now()
	timer := time.AfterFunc(limit, func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) })
	defer timer.Stop()
	killed(t, cmd.Wait())
	return time.Since(began)
}

func TestKillAtRandomMoments(t *testing.T) {
	eachMode(t, func(t *testing.T, mode string) {
		random, whole := rand.New(rand.NewPCG(1, 2)), start(t, mode)
		span, want := runFor(t, child(whole, mode, 0), time.Minute), outcome(whole)
		for range 10 {
			// The writes come in the second half.
			repo, moment := start(t, mode), span/2+time.Duration(random.Float64()*float64(span/2))
			runFor(t, child(repo, mode, 0), moment)
			rerun(repo, modes[mode])
			equal(t, fmt.Sprint("the result after a kill at ", moment), outcome(repo), want)
		}
	})
}
