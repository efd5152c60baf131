//go:build unix

package tool

import (
	"context"
	"os/exec"
	"syscall"
)

// runGroup runs cmd, and leaves none of its descendants behind when ctx ends.
func runGroup(ctx context.Context, cmd *exec.Cmd) error {
	// A new session has no terminal, so a prompt on /dev/tty fails instead of hanging.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGINT) }
	if err := cmd.Start(); err != nil {
		return err
	}
	err := cmd.Wait()
	if ctx.Err() != nil {
		// This fails only when the group is already empty.
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	}
	return err
}
