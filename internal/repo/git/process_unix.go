//go:build unix

package git

import (
	"os"
	"os/exec"
	"syscall"
)

// detach lets a command that changes the checkout finish, whatever happens to this process: signals
// to our group miss it, and it keeps the journal locked so that the next run waits for it.
func detach(cmd *exec.Cmd, journal *os.File) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.ExtraFiles = []*os.File{journal}
}
