package inplace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/tfrewire/tfrewire/internal/base/diag"
)

// Dir is a directory that can be edited. Names are relative to it, with forward slashes.
type Dir struct {
	root *os.Root
	// real holds the directories that are known not to be links, nor below one.
	real map[string]bool
}

// Open opens the directory root.
func Open(root string) (*Dir, error) {
	opened, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	return &Dir{root: opened, real: map[string]bool{".": true}}, nil
}

// Close releases the directory.
func (d *Dir) Close() { _ = d.root.Close() }

// Lstat describes name without following a link, or gives nil when nothing is there.
func (d *Dir) Lstat(name string) fs.FileInfo {
	info, err := os.Lstat(filepath.Join(d.root.Name(), name))
	if err != nil {
		return nil
	}
	return info
}

// Blocker gives the file or link that stands where name needs a directory, or "".
func (d *Dir) Blocker(name string) string {
	dir := path.Dir(name)
	if d.real[dir] || dir == name {
		return ""
	}
	if blocker := d.Blocker(dir); blocker != "" {
		return blocker
	}
	info := d.Lstat(dir)
	if info != nil && !info.IsDir() {
		return dir
	}
	d.real[dir] = info != nil
	return ""
}

// Blocked is the refusal to write name through blocker.
func Blocked(name, blocker string) error {
	return diag.Errorf("path-blocked", "A file or link is in the way",
		"%s is not a directory, and tfrewire never writes through a symbolic link. Move it, or make it a directory.",
		blocker).In(name, 0)
}

// Read gives the present state of a file or link.
func (d *Dir) Read(name string) (*Content, error) {
	info := d.Lstat(name)
	switch {
	case info == nil:
		return nil, nil
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := d.root.Readlink(name)
		return &Content{Mode: fs.ModeSymlink, Data: []byte(filepath.ToSlash(target))}, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", name)
	}
	data, err := d.root.ReadFile(name)
	return &Content{Mode: info.Mode().Perm(), Data: data}, err
}

// Remove deletes a file or link, and the directories that this empties.
func (d *Dir) Remove(name string) error {
	if blocker := d.Blocker(name); blocker != "" {
		return Blocked(name, blocker)
	}
	if err := d.root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	d.prune(path.Dir(name))
	return nil
}

func (d *Dir) prune(dir string) {
	for ; dir != "."; dir = path.Dir(dir) {
		if info := d.Lstat(dir); info != nil && (!info.IsDir() || d.root.Remove(dir) != nil) {
			return
		}
		delete(d.real, dir)
	}
}

func (d *Dir) put(ctx context.Context, name string, content *Content) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	switch {
	case content == nil:
		return d.Remove(name)
	case content.IsLink():
		return d.replace(ctx, name, func(temp string) error {
			return d.root.Symlink(filepath.FromSlash(string(content.Data)), temp)
		})
	}
	return d.replace(ctx, name, func(temp string) error {
		return d.create(temp, content.Mode, bytes.NewReader(content.Data))
	})
}

// replace has write make a file beside name, and renames it into place.
func (d *Dir) replace(ctx context.Context, name string, write func(temp string) error) error {
	if blocker := d.Blocker(name); blocker != "" {
		return Blocked(name, blocker)
	}
	if dir := path.Dir(name); !d.real[dir] {
		if err := d.root.MkdirAll(dir, 0o777); err != nil {
			return err
		}
	}
	if err := write(temporary(name)); err != nil {
		return fmt.Errorf("writing %s: %w", name, err)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return d.root.Rename(temporary(name), name)
}

func (d *Dir) create(name string, mode fs.FileMode, from io.Reader) error {
	initial := mode
	if mode == 0 {
		initial = 0o666
	}
	file, err := d.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, initial)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, from)
	if err == nil && mode != 0 {
		// The umask may have taken bits away.
		err = file.Chmod(mode)
	}
	return errors.Join(err, file.Close())
}

// temporary depends only on name, so that Undo finds what a killed process left.
func temporary(name string) string {
	return path.Join(path.Dir(name), fmt.Sprintf(".tfrewire-%08x.tmp", crc32.ChecksumIEEE([]byte(name))))
}

func (d *Dir) dropTemporary(name string) {
	if d.Blocker(name) == "" {
		_ = d.root.Remove(temporary(name))
	}
}
