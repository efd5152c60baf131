package tree

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/tfrewire/tfrewire/internal/memo"
)

// MaxFileSize is the size past which a file is not read.
const MaxFileSize = 16 << 20

// ErrTooLarge is the error for a file past MaxFileSize.
var ErrTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB", MaxFileSize>>20)

type content struct {
	data []byte
	err  error
}

// disk remembers what the file system answered.
type disk struct {
	root  string
	dirs  memo.Map[string, []Entry]
	files memo.Map[string, content]
}

func (d *disk) abs(name string) string { return filepath.Join(d.root, filepath.FromSlash(name)) }

func (d *disk) list(dir string) []Entry {
	return d.dirs.Get(dir, func() []Entry {
		// A directory that cannot be listed is empty to Terraform as well.
		found, _ := os.ReadDir(d.abs(dir))
		entries := make([]Entry, 0, len(found))
		for _, entry := range found {
			if kind := kindOf(entry.Type()); kind != Missing {
				entries = append(entries, Entry{Name: entry.Name(), Kind: kind})
			}
		}
		return entries
	})
}

func (d *disk) read(name string) ([]byte, error) {
	file := d.files.Get(name, func() content {
		data, err := readBounded(d.abs(name))
		return content{data, err}
	})
	return file.data, file.err
}

func readBounded(name string) ([]byte, error) {
	// A file that is opened as non-blocking spares Go four system calls.
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > MaxFileSize {
		return nil, ErrTooLarge
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, err
}

// kindOf leaves out pipes and devices, since reading one could hang.
func kindOf(mode fs.FileMode) Kind {
	switch {
	case mode.IsRegular():
		return File
	case mode.IsDir():
		return Dir
	case mode&fs.ModeSymlink != 0:
		return Link
	}
	return Missing
}
