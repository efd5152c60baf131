//go:build unix

package statestore

import (
	"os"
	"syscall"
)

// isLocked reports whether another process holds the kind of lock that Terraform takes on a local state.
func isLocked(name string) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	lock := syscall.Flock_t{Type: syscall.F_WRLCK}
	err = syscall.FcntlFlock(file.Fd(), syscall.F_GETLK, &lock)
	return err == nil && lock.Type != syscall.F_UNLCK
}

// hold creates a file, which is not abandoned until it is closed or this process ends.
func hold(name string) (*os.File, error) {
	file, err := os.Create(name + ".new")
	if err != nil {
		return nil, err
	}
	// On a file system without locks, the file keeps the name that is never taken for abandoned.
	if syscall.FcntlFlock(file.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK}) == nil {
		_ = os.Rename(file.Name(), name)
	}
	return file, nil
}

func abandoned(name string) bool {
	_, err := os.Stat(name)
	return err == nil && !isLocked(name)
}
