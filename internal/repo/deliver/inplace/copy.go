package inplace

import (
	"bytes"
	"context"
	"crypto/sha256"
	"io"
	"io/fs"
	"path"

	"github.com/tfrewire/tfrewire/internal/base/diag"
)

// Copy duplicates a file. It holds no content, since the file may be a secret.
type Copy struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Link is the target of the copy, when the original is a symbolic link.
	Link string `json:"link,omitempty"`
}

// Needs reports whether the copy is still to be made. Other content at its place is an error.
func (d *Dir) Needs(c Copy) (bool, error) {
	if blocker := d.Blocker(c.To); blocker != "" {
		return false, Blocked(c.To, blocker)
	}
	if d.Lstat(c.To) == nil {
		err := d.readable(c)
		return err == nil, err
	}
	if d.holds(c) {
		return false, nil
	}
	return false, diag.Errorf("copy-conflict", "A different file is in the way",
		"%s is not in version control and must be copied here, but this file has other content. "+
			"Keep the right one, and move the other away.", c.From).In(c.To, 0)
}

func (d *Dir) readable(c Copy) error {
	if c.Link != "" {
		return nil
	}
	original, err := d.root.Open(c.From)
	if err != nil {
		return diag.Errorf("copy-unreadable", "Cannot read a file that must be copied",
			"%v. Make it readable, or move it away.", err).In(c.From, 0)
	}
	return original.Close()
}

func (d *Dir) holds(c Copy) bool {
	if c.Link != "" {
		now, err := d.Read(c.To)
		return err == nil && now.same(linkTo(c.Link))
	}
	original, copied := d.digest(c.From), d.digest(c.To)
	return original != nil && bytes.Equal(original, copied)
}

func linkTo(target string) *Content { return &Content{Mode: fs.ModeSymlink, Data: []byte(target)} }

// digest is nil for anything but a readable regular file.
func (d *Dir) digest(name string) []byte {
	if info := d.Lstat(name); info == nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := d.root.Open(name)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return nil
	}
	return sum.Sum(nil)
}

func (d *Dir) copy(ctx context.Context, c Copy) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if needed, err := d.Needs(c); !needed {
		return err
	}
	if err := d.mirrorDir(path.Dir(c.From), path.Dir(c.To)); err != nil {
		return err
	}
	if c.Link != "" {
		return d.put(ctx, c.To, linkTo(c.Link))
	}
	original, err := d.root.Open(c.From)
	if err != nil {
		return err
	}
	defer func() { _ = original.Close() }()
	info, err := original.Stat()
	if err != nil {
		return err
	}
	return d.replace(ctx, c.To, func(temp string) error { return d.create(temp, info.Mode().Perm(), original) })
}

// mirrorDir creates to with the permissions of from, which may be all that keeps a secret private.
func (d *Dir) mirrorDir(from, to string) error {
	if d.Lstat(to) != nil {
		return nil
	}
	parent := path.Dir(from)
	if path.Base(from) != path.Base(to) {
		parent = from
	}
	if err := d.mirrorDir(parent, path.Dir(to)); err != nil {
		return err
	}
	mode := fs.FileMode(0o777)
	if info := d.Lstat(from); info != nil && parent != from {
		mode = info.Mode().Perm() | 0o700
	}
	return d.root.Mkdir(to, mode)
}

// uncopy removes a copy only while the original still holds the same.
func (d *Dir) uncopy(c Copy) error {
	if d.Blocker(c.To) != "" {
		return nil
	}
	if d.Lstat(c.To) == nil || d.holds(c) {
		return d.Remove(c.To)
	}
	return nil
}
