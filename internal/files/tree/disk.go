package tree

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// MaxFileSize is the size past which a file is not read.
const MaxFileSize = 16 << 20

// ErrTooLarge is the error for a file past MaxFileSize.
var ErrTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB", MaxFileSize>>20)

// disk remembers what the file system answered.
type disk struct {
	root string
	top  node
}

// node is one name on the disk. What it holds is read when first asked for.
type node struct {
	listed  sync.Once
	entries []Entry
	// below has a node for each entry, and a last one for "..".
	below []node

	loaded sync.Once
	data   []byte
	err    error
}

func (d *disk) abs(name string) string { return filepath.Join(d.root, filepath.FromSlash(name)) }

// find gives the node of a path, or nil.
func (d *disk) find(name string) *node {
	if name == "." {
		return &d.top
	}
	dir, base := ".", name
	if i := strings.LastIndexByte(name, '/'); i >= 0 {
		dir, base = name[:i], name[i+1:]
	}
	found, _ := d.child(d.find(dir), dir, base)
	return found
}

// child looks base up in the directory dir, whose node is in.
func (d *disk) child(in *node, dir, base string) (*node, Kind) {
	entries := d.list(in, dir)
	if in != nil && base == ".." {
		return &in.below[len(entries)], Dir
	}
	if i, ok := slices.BinarySearchFunc(entries, base, byName); ok {
		return &in.below[i], entries[i].Kind
	}
	return nil, Missing
}

func (d *disk) list(at *node, dir string) []Entry {
	if at == nil {
		return nil
	}
	at.listed.Do(func() {
		// A directory that cannot be listed is empty to Terraform as well.
		found, _ := os.ReadDir(d.abs(dir))
		at.entries = make([]Entry, 0, len(found))
		for _, entry := range found {
			if kind := kindOf(entry.Type()); kind != Missing {
				at.entries = append(at.entries, Entry{Name: entry.Name(), Kind: kind})
			}
		}
		at.below = make([]node, len(at.entries)+1)
	})
	return at.entries
}

func (d *disk) read(at *node, name string) ([]byte, error) {
	if at == nil {
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	at.loaded.Do(func() { at.data, at.err = readBounded(d.abs(name)) })
	return at.data, at.err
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
