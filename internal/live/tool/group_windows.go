package tool

import (
	"context"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// runGroup runs cmd, and leaves none of its descendants behind when ctx ends.
func runGroup(ctx context.Context, cmd *exec.Cmd) error {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(job) }()
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
	cmd.Cancel = func() error {
		return windows.GenerateConsoleCtrlEvent(windows.CTRL_BREAK_EVENT, uint32(cmd.Process.Pid))
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	// Outside the job, the process still gets the interrupt, and os/exec still kills it.
	_ = cmd.Process.WithHandle(func(process uintptr) {
		_ = windows.AssignProcessToJobObject(job, windows.Handle(process))
	})
	err = cmd.Wait()
	if ctx.Err() != nil {
		_ = windows.TerminateJobObject(job, 1)
	}
	return err
}
