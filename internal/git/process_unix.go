//go:build unix

package git

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// shield lets a command that changes the checkout finish, whatever happens to this process: signals
// to our group miss it, and it keeps the journal locked so that the next run waits for it.
func shield(cmd *exec.Cmd, journal *os.File) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.ExtraFiles = []*os.File{journal}
}

// tryLock reports false when another process holds the file. The system drops the lock when its
// holder dies. A file system without locks counts as free: the journal still admits only one writer.
func tryLock(file *os.File) bool {
	return !errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// openLock gives the file whose lock stands for dir.
func openLock(dir string) (*os.File, error) { return os.Open(dir) }

// unlock frees the file even while a child that is being started still shares it.
func unlock(file *os.File) {
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN)
	_ = file.Close()
}
