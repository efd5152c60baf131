package deliver

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

// tryLock reports false when another process holds the file. The system drops the lock when its
// holder dies.
func tryLock(file *os.File) bool {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	err := windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, &windows.Overlapped{})
	return !errors.Is(err, windows.ERROR_LOCK_VIOLATION)
}

// openLock gives the file whose lock stands for dir, since Windows cannot lock a directory.
func openLock(dir string) (*os.File, error) {
	name := fmt.Sprintf("tfrewire-%x.lock", sha256.Sum256([]byte(strings.ToLower(dir))))
	return os.OpenFile(filepath.Join(os.TempDir(), name), os.O_RDWR|os.O_CREATE, 0o600)
}

func unlock(file *os.File) { _ = file.Close() }
