package inplace

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
)

// Content is one state of a file. A nil Content is a file that does not exist.
type Content struct {
	// Mode holds the permissions, or fs.ModeSymlink. Zero is the default for a new file.
	Mode fs.FileMode `json:"mode"`
	// Data is the content, or a link's target.
	Data []byte `json:"data"`
}

// IsLink reports whether the file is a symbolic link.
func (c *Content) IsLink() bool { return c.Mode&fs.ModeSymlink != 0 }

func (c *Content) same(other *Content) bool {
	if c == nil || other == nil {
		return c == other
	}
	return c.IsLink() == other.IsLink() && bytes.Equal(c.Data, other.Data)
}

// File is the change to one path.
type File struct {
	Path   string   `json:"path"`
	Before *Content `json:"before"`
	After  *Content `json:"after"`
}

// Edit is a change to a directory.
type Edit struct {
	Files  []File `json:"files"`
	Copies []Copy `json:"copies"`
}

// Apply makes the change. It looks at ctx before each write.
func (d *Dir) Apply(ctx context.Context, edit Edit) error {
	for _, c := range edit.Copies {
		if err := d.copy(ctx, c); err != nil {
			return err
		}
	}
	// A moved file reaches its new place before it leaves the old one.
	for _, file := range writesFirst(edit.Files) {
		now, err := d.Read(file.Path)
		if err == nil && !now.same(file.Before) {
			err = Changed(file.Path)
		}
		if err == nil {
			err = d.put(ctx, file.Path, file.After)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Changed is the refusal to write over a file that is no longer what was read.
func Changed(name string) error {
	return diag.Errorf("changed-meanwhile", "A file changed during the run",
		"Something else wrote to it after tfrewire read it. Run the command again.").In(name, 0)
}

// Undo takes back as much of the change as was made. It can be repeated.
func (d *Dir) Undo(ctx context.Context, edit Edit) error {
	d.Tidy(edit)
	var failures []error
	for _, file := range slices.Backward(writesFirst(edit.Files)) {
		failures = append(failures, d.restore(ctx, file))
	}
	for _, c := range edit.Copies {
		failures = append(failures, d.uncopy(c))
	}
	return errors.Join(failures...)
}

// Tidy removes the temporary files that a killed Apply or Undo left.
func (d *Dir) Tidy(edit Edit) {
	for _, file := range edit.Files {
		d.dropTemporary(file.Path)
	}
	for _, c := range edit.Copies {
		d.dropTemporary(c.To)
	}
}

// Edited lists the files that hold neither of their two states.
func (d *Dir) Edited(edit Edit) (names []string) {
	for _, file := range edit.Files {
		if now, err := d.Read(file.Path); err != nil || !now.same(file.Before) && !now.same(file.After) {
			names = append(names, file.Path)
		}
	}
	return names
}

func (d *Dir) restore(ctx context.Context, file File) error {
	if d.Blocker(file.Path) != "" {
		return nil
	}
	now, err := d.Read(file.Path)
	if err != nil {
		return err
	}
	if now == nil && file.Before == nil {
		d.prune(path.Dir(file.Path))
	}
	if !now.same(file.After) {
		return nil
	}
	return d.put(ctx, file.Path, file.Before)
}

func writesFirst(files []File) []File {
	var writes, removals []File
	for _, file := range files {
		if file.After == nil {
			removals = append(removals, file)
		} else {
			writes = append(writes, file)
		}
	}
	return append(writes, removals...)
}
