//go:build unix

package deliver

import (
	"errors"
	"os"
	"syscall"
)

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
