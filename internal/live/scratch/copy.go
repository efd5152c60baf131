package scratch

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

// workspaceFile, in .terraform, holds the workspace that was selected.
const workspaceFile = "environment"

// An ignored file or directory past either limit, such as node_modules, is linked rather than copied.
const (
	mostIgnoredBytes = 64 << 20
	mostIgnoredFiles = 5000
)

// Omits reports whether a path from the root lies in a directory that is not copied.
func Omits(name string) bool {
	isOmitted := func(part string) bool { return part == ".git" || tree.IsCache(part) }
	return slices.ContainsFunc(strings.Split(name, "/"), isOmitted)
}

// copier makes one copy of a version.
type copier struct {
	checkout *git.Checkout
	version  *Version
	// space is left out, for a temporary directory inside the checkout.
	to, space string
}

func (c copier) run(ctx context.Context) error {
	err := filepath.WalkDir(c.checkout.Root, func(from string, entry fs.DirEntry, err error) error {
		if err == nil {
			err = ctx.Err()
		}
		if err == nil {
			err = c.visit(from, entry)
		}
		if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
			// Terragrunt could not read it in the checkout either.
			return nil
		}
		return err
	})
	for name, from := range c.version.Files {
		if err == nil && from != "" {
			err = c.replace(from, name)
		}
	}
	return err
}

func (c copier) visit(from string, entry fs.DirEntry) error {
	rel, err := filepath.Rel(c.checkout.Root, from)
	if err != nil {
		return err
	}
	name, to := filepath.ToSlash(rel), filepath.Join(c.to, rel)
	_, replaced := c.version.Files[name]
	switch {
	case entry.Name() == ".git" && name != ".git":
		// get_repo_root() stops at a submodule's root.
		return skip(entry, markRepository(to))
	case Omits(name) || from == c.space:
		if selected := filepath.Join(from, workspaceFile); entry.Name() == tree.TerraformCache && isFile(selected) {
			err = c.file(selected, filepath.Join(to, workspaceFile))
		}
		return skip(entry, err)
	case c.startsIgnored(name) && bulky(from) &&
		os.MkdirAll(filepath.Dir(to), 0o777) == nil && os.Symlink(from, to) == nil:
		return skip(entry, nil)
	case entry.IsDir() && len(c.version.Files) > 0 && name != ".":
		// A directory that holds only new files must not exist in the older version.
		return nil
	case entry.IsDir():
		return os.MkdirAll(to, 0o777)
	case replaced:
		return nil
	}
	return c.file(from, to)
}

func skip(entry fs.DirEntry, err error) error {
	if err == nil && entry.IsDir() {
		return filepath.SkipDir
	}
	return err
}

func markRepository(gitDir string) error {
	return errors.Join(
		os.MkdirAll(filepath.Join(gitDir, "objects"), 0o700),
		os.MkdirAll(filepath.Join(gitDir, "refs"), 0o700),
		os.WriteFile(filepath.Join(gitDir, "HEAD"), []byte("ref: refs/heads/main\n"), 0o600))
}

func (c copier) startsIgnored(name string) bool {
	files := c.checkout.Tree
	return files.Ignored(name) && !files.Ignored(files.Join(name, ".."))
}

func isFile(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.Mode().IsRegular()
}

func bulky(top string) bool {
	var bytes, files int64
	err := filepath.WalkDir(top, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || tree.IsCache(entry.Name()) {
			return filepath.SkipDir
		}
		if info, err := entry.Info(); err == nil {
			bytes, files = bytes+info.Size(), files+1
		}
		if bytes > mostIgnoredBytes || files > mostIgnoredFiles {
			return fs.ErrInvalid
		}
		return nil
	})
	return err != nil
}

// replace puts a version's own file in place. It never writes through a link, which may lead to the checkout.
func (c copier) replace(from, name string) error {
	to := c.to
	for part := range strings.SplitSeq(name, "/") {
		to = filepath.Join(to, part)
		if info, err := os.Lstat(to); err == nil && (!info.IsDir() || to == filepath.Join(c.to, name)) {
			removeAll(to)
		}
	}
	return c.file(from, to)
}

// file copies a file or a link, and leaves out pipes and devices.
func (c copier) file(from, to string) error {
	info, err := os.Lstat(from)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(to), 0o777)
	}
	switch {
	case err != nil:
		return err
	case info.Mode()&fs.ModeSymlink != 0:
		return c.link(from, to)
	case !info.Mode().IsRegular():
		return nil
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// link keeps an absolute link into the checkout inside the copy.
func (c copier) link(from, to string) error {
	target, err := os.Readlink(from)
	if err != nil {
		return err
	}
	rel, err := filepath.Rel(c.checkout.Root, target)
	if err == nil && filepath.IsAbs(target) && filepath.IsLocal(rel) {
		target = filepath.Join(c.to, rel)
	}
	return os.Symlink(target, to)
}
