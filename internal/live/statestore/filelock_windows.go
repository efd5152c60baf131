package statestore

import (
	"errors"
	"os"
	"syscall"
)

// lockViolation is ERROR_LOCK_VIOLATION.
const lockViolation = syscall.Errno(33)

// isLocked reports whether another process holds the kind of lock that Terraform takes on a local state.
func isLocked(name string) bool {
	_, err := os.ReadFile(name)
	return errors.Is(err, lockViolation)
}

// hold creates a file, which is not abandoned until it is closed or this process ends.
func hold(name string) (*os.File, error) { return os.Create(name) }

// abandoned relies on an open file not being removable.
func abandoned(name string) bool { return os.Remove(name) == nil }
