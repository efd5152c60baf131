package tree

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Kind is what a path names.
type Kind uint8

// The kinds of path.
const (
	Missing Kind = iota
	File
	Dir
	Link
)

// Entry is one name in a directory.
type Entry struct {
	Name string
	Kind Kind
}

// Tree is one view of a checkout.
type Tree struct {
	disk   *disk
	status Status
	files  map[string]Change  // planned files, by path
	dirs   map[string][]Entry // the listings that planned changes altered
}

// Open views the directory root. The zero Status, for a directory outside git, makes every file writable.
func Open(root string, status Status) (*Tree, error) {
	abs, err := filepath.Abs(root)
	if err == nil {
		abs, err = filepath.EvalSymlinks(abs)
	}
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", root, err)
	}
	return &Tree{disk: &disk{root: abs}, status: status}, nil
}

// Abs gives the absolute form of a path, with forward slashes.
func (t *Tree) Abs(name string) string { return filepath.ToSlash(t.disk.abs(name)) }

// Join resolves target, which is absolute or relative to dir, to a path of the tree.
func (t *Tree) Join(dir, target string) string {
	target = filepath.ToSlash(target)
	if !IsAbs(target) {
		if joined := path.Join(dir, target); !Outside(joined) {
			return joined
		}
		// A path may climb out of the root and come back in.
		target = path.Join(t.Abs(dir), target)
	}
	rel, err := filepath.Rel(t.disk.root, filepath.FromSlash(target))
	if err != nil {
		return path.Join("..", target)
	}
	return filepath.ToSlash(rel)
}

// List gives a directory's entries by name. The caller must not change the slice.
func (t *Tree) List(dir string) []Entry {
	resolved, err := t.Resolve(dir)
	if err != nil {
		return nil
	}
	return t.list(resolved)
}

func (t *Tree) list(dir string) []Entry {
	if entries, ok := t.dirs[dir]; ok {
		return entries
	}
	return t.disk.list(dir)
}

// Lstat says what name is, without following a link in its last element.
func (t *Tree) Lstat(name string) Kind {
	if name == "." || path.Base(name) == ".." {
		return Dir
	}
	dir, err := t.Resolve(path.Dir(name))
	if err != nil {
		return Missing
	}
	return t.kind(dir, path.Base(name))
}

func (t *Tree) kind(dir, base string) Kind {
	if base == ".." {
		return Dir
	}
	entries := t.list(dir)
	if i, ok := slices.BinarySearchFunc(entries, base, byName); ok {
		return entries[i].Kind
	}
	return Missing
}

func byName(entry Entry, name string) int { return strings.Compare(entry.Name, name) }

// Stat says what name leads to.
func (t *Tree) Stat(name string) Kind {
	_, kind, _ := t.follow(name, nil)
	return kind
}

// Resolve follows every link in name. A loop is an error that prints it.
func (t *Tree) Resolve(name string) (string, error) {
	resolved, _, err := t.follow(name, nil)
	return resolved, err
}

func (t *Tree) follow(name string, links []string) (string, Kind, error) {
	dir, kind := ".", Dir
	if name == "." {
		return dir, kind, nil
	}
	for start := 0; start <= len(name); {
		end := strings.IndexByte(name[start:], '/') + start
		if end < start {
			end = len(name)
		}
		if kind != Dir {
			return name, Missing, nil
		}
		if kind = t.kind(dir, name[start:end]); kind == Link {
			link := name[:end]
			if slices.Contains(links, link) {
				return "", Missing, fmt.Errorf("symbolic links form a loop: %s", strings.Join(append(links, link), " -> "))
			}
			return t.follow(path.Join(t.Join(dir, t.Readlink(link)), name[end:]), append(links, link))
		}
		dir, start = name[:end], end+1
	}
	return name, kind, nil
}

// Readlink gives a link's target as written, or "" for anything else.
func (t *Tree) Readlink(name string) string {
	if planned, ok := t.files[name]; ok && !planned.KeepsContent() {
		return planned.Link
	} else if ok {
		name = planned.From
	}
	target, _ := os.Readlink(t.disk.abs(name))
	return filepath.ToSlash(target)
}

// Read gives a file's content, through links. The caller must not change the slice, and gets the
// same slice for as long as the content is the same.
func (t *Tree) Read(name string) ([]byte, error) {
	resolved, kind, err := t.follow(name, nil)
	if err != nil {
		return nil, err
	}
	if kind != File {
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	if planned, ok := t.files[resolved]; ok && !planned.KeepsContent() {
		return planned.Data, nil
	} else if ok {
		resolved = planned.From
	}
	return t.disk.read(resolved)
}
