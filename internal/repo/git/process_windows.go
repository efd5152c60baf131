package git

import (
	"os"
	"os/exec"
	"syscall"
)

// detach keeps Ctrl-C from a command that changes the checkout.
func detach(cmd *exec.Cmd, _ *os.File) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
