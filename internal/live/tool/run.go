package tool

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

func (t *Tools) run(ctx context.Context, program string, env environ, c Command) (Result, error) {
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.Timeout)
		defer cancel()
	}
	var stdout bytes.Buffer
	var stderr tail
	cmd := exec.CommandContext(ctx, program, c.Args...)
	cmd.Dir, cmd.Env = c.Dir, slices.Concat(env.unattended(), workingDir(c.Dir), c.Env)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(c.Stdin), &stdout, &stderr
	cmd.WaitDelay = t.grace

	err := runGroup(ctx, cmd)
	result := Result{Stdout: stdout.Bytes(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
	switch {
	case err != nil && ctx.Err() != nil:
		err = ctx.Err()
	case result.Code == 0 && errors.Is(err, exec.ErrWaitDelay):
		// A hook left a daemon, such as a tunnel, holding the pipes. The command itself succeeded.
		err = nil
	case result.Code > 0 && slices.Contains(c.Accept, result.Code):
		err = nil
	}
	if err != nil {
		command := describe(program, c.Args)
		return result, &Error{Command: command, Dir: c.Dir, Code: result.Code, Stderr: result.Stderr, Cause: err}
	}
	return result, nil
}

// workingDir sets PWD, which os/exec leaves stale when it is given an environment.
func workingDir(dir string) environ {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil
	}
	return environ{"PWD=" + abs}
}

// describe leaves out the values of flags, since -backend-config and -var can hold secrets.
func describe(program string, args []string) string {
	words := []string{filepath.Base(program)}
	for i, arg := range args {
		name, _, assigns := strings.Cut(arg, "=")
		switch {
		case assigns:
			words = append(words, name+"=...")
		case i > 1 || arg != "run" && arg != "--":
			words = append(words, arg)
		}
	}
	return strings.Join(words, " ")
}

// Error is a run that failed. errors.Is finds context.Canceled and context.DeadlineExceeded in it.
type Error struct {
	Command string
	Dir     string
	// Code is -1 when the process did not start, or was killed.
	Code int
	// Stderr is the last lines of the standard error, without colour.
	Stderr string
	Cause  error
}

func (e *Error) Error() string {
	outcome := "failed: " + e.Cause.Error()
	switch {
	case errors.Is(e.Cause, context.DeadlineExceeded):
		outcome = "timed out"
	case errors.Is(e.Cause, context.Canceled):
		outcome = "was interrupted"
	case e.Code > 0:
		outcome = fmt.Sprintf("exited with code %d", e.Code)
	}
	subject := "`" + e.Command + "`"
	if e.Dir != "" {
		subject += " in " + e.Dir
	}
	return strings.TrimSpace(subject + " " + outcome + "\n" + e.Stderr)
}

func (e *Error) Unwrap() error { return e.Cause }
