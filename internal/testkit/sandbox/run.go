package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// timeout ends a command that hangs, as Terragrunt does on some cycles.
const timeout = 10 * time.Minute

// raceExit is the exit code with which the race detector ends a program.
const raceExit = 66

// Result is how a run of tfrewire ended.
type Result struct {
	Stdout, Stderr string
	Code           int
}

func (s *Sandbox) program() string {
	s.t.Helper()
	if s.Program != "" {
		return s.Program
	}
	return Binary(s.t)
}

// Command prepares a run of tfrewire at the root, for a test that starts or stops it by itself.
func (s *Sandbox) Command(args ...string) *exec.Cmd {
	s.t.Helper()
	return s.command(s.program(), args...)
}

func (s *Sandbox) command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(s.t.Context(), timeout)
	s.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = s.Dir
	// By default the race detector waits for a second before every exit.
	cmd.Env = append(s.Env(), "GORACE=atexit_sleep_ms=0 halt_on_error=1")
	cmd.WaitDelay = time.Minute
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	return cmd
}

// Run runs tfrewire at the root, whatever its exit code.
func (s *Sandbox) Run(args ...string) Result {
	s.t.Helper()
	return s.RunIn(s.Dir, args...)
}

// RunIn is Run in another directory.
func (s *Sandbox) RunIn(dir string, args ...string) Result {
	s.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := s.Command(args...)
	cmd.Dir = dir
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	code := cmd.ProcessState.ExitCode()
	if code < 0 || code == raceExit {
		s.t.Fatalf("tfrewire %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	schema := schemaOf(args, code)
	if schema != "" && s.Program == "" {
		if err := validate(s.t, schema, stdout.String()); err != nil {
			s.t.Errorf("tfrewire %s breaks its schema: %v", strings.Join(args, " "), err)
		}
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: code}
}

// Expect is Run, and stops the test on any other exit code.
func (s *Sandbox) Expect(code int, args ...string) Result {
	s.t.Helper()
	result := s.Run(args...)
	if result.Code != code {
		s.t.Fatalf("tfrewire %s exited %d, not %d\n%s%s",
			strings.Join(args, " "), result.Code, code, result.Stdout, result.Stderr)
	}
	return result
}

// Shell runs a line of sh at the root, which must exit 0. tfrewire is on its PATH, and $WORK is set.
func (s *Sandbox) Shell(line string) error {
	s.t.Helper()
	cmd := s.command("sh", "-c", `PATH="$0:$PATH"; `+line, filepath.Dir(s.program()))
	cmd.Env = append(cmd.Env, "WORK="+s.Work, "TG_NON_INTERACTIVE=true")
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}
