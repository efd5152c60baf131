//go:build unix

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/tfrewire/tfrewire/internal/testkit/estate"
)

// bench stops doing anything at its first error.
type bench struct {
	binary, scratch string
	runs            int
	err             error
}

type command struct {
	dir  string
	argv []string
	// env holds NAME=value settings that are added to the environment.
	env []string
	// prepare, if set, is called before each run, and is not timed.
	prepare func()
	// mustFinish makes an error of tfrewire's exit code 2.
	mustFinish bool
}

type sample struct {
	elapsed time.Duration
	peak    int64
}

func (s sample) of(other sample, name string) string {
	return fmt.Sprintf("%.2f of %s", s.elapsed.Seconds()/other.elapsed.Seconds(), name)
}

// tfrewire gives the command line that runs the measured program.
func (b *bench) tfrewire(args ...string) []string { return append([]string{b.binary}, args...) }

func (b *bench) run(dir string, argv ...string) { b.time(command{dir: dir, argv: argv}) }

// time runs a command once.
func (b *bench) time(c command) sample {
	if b.err != nil {
		return sample{}
	}
	if c.prepare != nil {
		c.prepare()
	}
	argv := c.argv
	var stderr bytes.Buffer
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Stderr = c.dir, &stderr
	offline := []string{"CHECKPOINT_DISABLE=1", "AWS_EC2_METADATA_DISABLED=true", "GIT_CONFIG_GLOBAL=" + os.DevNull}
	cmd.Env = slices.Concat(os.Environ(), offline, c.env)
	start := time.Now()
	err := cmd.Run()
	elapsed := time.Since(start)
	// Exit code 2 is a result too: a finding, or a lookup that is kept.
	if err != nil && (c.mustFinish || argv[0] != b.binary || cmd.ProcessState.ExitCode() != 2) {
		b.err = fmt.Errorf("%q: %w\n%s", argv, err, &stderr)
		return sample{}
	}
	usage, _ := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	if runtime.GOOS == "darwin" {
		return sample{elapsed, usage.Maxrss}
	}
	return sample{elapsed, usage.Maxrss << 10}
}

func (b *bench) repository(name string, files estate.Files) string {
	dir := filepath.Join(b.scratch, name)
	b.err = cmp.Or(b.err, files.Write(dir))
	b.git(dir, "init -q -b main", "config user.name Bench", "config user.email bench@example.com", "config gc.auto 0",
		"add -A", "commit -q -m Start", "repack -adq")
	return dir
}

// git runs one command after another. No argument may hold a space.
func (b *bench) git(dir string, commands ...string) {
	for _, args := range commands {
		b.run(dir, strings.Fields("git "+args)...)
	}
}

// measure takes turns between the commands, so that a busy moment costs them alike, and gives each one's median
// time and highest peak.
func (b *bench) measure(runs int, commands ...command) []sample {
	samples := make([][]sample, len(commands))
	for range runs {
		for i, c := range commands {
			// Git rereads the files whose times it cannot trust, which is no part of what is measured.
			b.run(c.dir, "git", "status", "--porcelain")
			samples[i] = append(samples[i], b.time(c))
			b.undo(c.dir)
		}
	}
	medians := make([]sample, len(commands))
	for i, taken := range samples {
		slices.SortFunc(taken, func(x, y sample) int { return cmp.Compare(x.elapsed, y.elapsed) })
		medians[i].elapsed = taken[len(taken)/2].elapsed
		medians[i].peak = slices.MaxFunc(taken, func(x, y sample) int { return cmp.Compare(x.peak, y.peak) }).peak
	}
	return medians
}

// undo drops a run's branch and its objects, so that the next run has all the work to do again.
func (b *bench) undo(dir string) {
	branch, _ := exec.Command("git", "-C", dir, "branch", "--show-current").Output()
	if name := string(bytes.TrimSpace(branch)); name != "main" {
		b.git(dir, "switch -q main", "branch -qD "+name, "reflog expire --expire=now --all", "gc -q --prune=now")
	}
}
