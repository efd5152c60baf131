package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Repository runs git in one directory.
type Repository struct {
	Dir string
	env []string
	// journal, when set, makes every command run to its end. See detach.
	journal *os.File
}

// HookVariables tie git to one repository. A hook has them set, and they would override the directory.
var HookVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_IMPLICIT_WORK_TREE",
	"GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE",
}

// failure is a git command that ran and did not succeed.
type failure struct {
	command string
	code    int
	stderr  string
}

func (f *failure) Error() string {
	return fmt.Sprintf("git %s failed: %s", f.command, cmp.Or(f.stderr, fmt.Sprintf("exit status %d", f.code)))
}

// Refused reports whether git ran, and failed by itself.
func Refused(err error) bool {
	var failed *failure
	return errors.As(err, &failed)
}

// AnsweredNo reports whether err is the exit status by which a git query says no.
func AnsweredNo(err error) bool {
	failed, ok := errors.AsType[*failure](err)
	return ok && failed.code == 1
}

// With gives the repository with more environment variables for git, as NAME=VALUE.
func (r Repository) With(env ...string) Repository {
	r.env = slices.Concat(r.env, env)
	return r
}

// Run gives a command's output, less its final newline.
func (r Repository) Run(ctx context.Context, args ...string) (string, error) {
	out, err := r.Feed(ctx, nil, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// Feed runs a command on an input, and gives its output untouched.
func (r Repository) Feed(ctx context.Context, input []byte, args ...string) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	cmd := r.command(ctx, args)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if input != nil {
		cmd.Stdin = bytes.NewReader(input)
	}
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = cmp.Or[error](ctx.Err(), &failure{args[0], exit.ExitCode(), strings.TrimSpace(stderr.String())})
	} else if errors.Is(err, exec.ErrWaitDelay) {
		// git succeeded, and a daemon that it started still holds its pipes.
		err = nil
	}
	return stdout.Bytes(), err
}

func (r Repository) command(ctx context.Context, args []string) *exec.Cmd {
	options := []string{
		"-c", "core.hooksPath=" + os.DevNull,
		"-c", "submodule.recurse=false",
		"-c", "i18n.commitEncoding=UTF-8",
	}
	if r.journal != nil {
		// A file system monitor would outlive the command, and keep the journal locked.
		ctx = context.WithoutCancel(ctx)
		options = append(options, "-c", "core.fsmonitor=")
	}
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	cmd.Dir, cmd.WaitDelay = r.Dir, 10*time.Second
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(HookVariables, name)
	})
	// With no protocol allowed, a partial clone cannot fetch what it lacks.
	cmd.Env = slices.Concat(inherited, []string{"LANGUAGE=en", "GIT_OPTIONAL_LOCKS=0", "GIT_ALLOW_PROTOCOL="}, r.env)
	if r.journal != nil {
		detach(cmd, r.journal)
	}
	return cmd
}

// Records splits the output of a command run with -z.
func Records(out string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00")
}

// Terminated is the inverse of records.
func Terminated(items []string) []byte {
	var input bytes.Buffer
	for _, item := range items {
		input.WriteString(item + "\x00")
	}
	return input.Bytes()
}

// Uninterrupted gives a Repository whose commands run to their end, and keep the journal locked until then.
func (r Repository) Uninterrupted(journal *os.File) Repository {
	r.journal = journal
	return r
}
