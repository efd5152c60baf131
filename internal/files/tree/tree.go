package tree

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/memo"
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
	files  map[string]*Change // planned files, by path
	dirs   map[string][]Entry // the listings that planned changes altered
	// listed holds the answers of Files. The views that have the same names and status share it.
	listed *memo.Map[string, []string]
}

// Open views the directory root as one outside git, in which every file is writable.
func Open(root string) (*Tree, error) {
	abs, err := filepath.Abs(root)
	if err == nil {
		abs, err = filepath.EvalSymlinks(abs)
	}
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", root, err)
	}
	return &Tree{
		disk:   &disk{root: abs},
		files:  map[string]*Change{},
		dirs:   map[string][]Entry{},
		listed: &memo.Map[string, []string]{},
	}, nil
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

// Rel is the function Rel for paths that may leave the root. The way back in has the names of the root's parents.
func (t *Tree) Rel(dir, name string) string {
	if Outside(dir) || Outside(name) {
		return Rel(t.Abs(dir), t.Abs(name))
	}
	return Rel(dir, name)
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
	return t.disk.list(t.disk.find(dir), dir)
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

func (t *Tree) kind(dir, base string) Kind { return kindIn(t.list(dir), base) }

func kindIn(entries []Entry, base string) Kind {
	if base == ".." {
		return Dir
	}
	if i, ok := slices.BinarySearchFunc(entries, base, byName); ok {
		return entries[i].Kind
	}
	return Missing
}

func byName(entry Entry, name string) int { return strings.Compare(entry.Name, name) }

// Stat says what name leads to.
func (t *Tree) Stat(name string) Kind {
	found, _ := t.follow(name, nil)
	return found.kind
}

// Resolve follows every link in name. A loop is an error that prints it.
func (t *Tree) Resolve(name string) (string, error) {
	found, err := t.follow(name, nil)
	return found.path, err
}

// target is what a name leads to. onDisk is nil for what only a planned change makes.
type target struct {
	path   string
	kind   Kind
	onDisk *node
}

func (t *Tree) follow(name string, links []string) (target, error) {
	at := target{".", Dir, &t.disk.top}
	if name == "." {
		return at, nil
	}
	for start := 0; start <= len(name); {
		end := strings.IndexByte(name[start:], '/') + start
		if end < start {
			end = len(name)
		}
		if at.kind != Dir {
			return target{path: name}, nil
		}
		next := target{path: name[:end]}
		next.onDisk, next.kind = t.disk.child(at.onDisk, at.path, name[start:end])
		if entries, altered := t.dirs[at.path]; altered {
			next.kind = kindIn(entries, name[start:end])
		}
		if link := next.path; next.kind == Link {
			if slices.Contains(links, link) {
				return target{}, fmt.Errorf("symbolic links form a loop: %s", strings.Join(append(links, link), " -> "))
			}
			return t.follow(path.Join(t.Join(at.path, t.Readlink(link)), name[end:]), append(links, link))
		}
		at, start = next, end+1
	}
	return at, nil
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

// Read gives a file's content, through links. The caller must not change the slice.
func (t *Tree) Read(name string) ([]byte, error) {
	found, err := t.follow(name, nil)
	if err != nil {
		return nil, err
	}
	if found.kind != File {
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	switch planned, ok := t.files[found.path]; {
	case !ok:
		return t.disk.read(found.onDisk, found.path)
	case planned.KeepsContent():
		return t.disk.read(t.disk.find(planned.From), planned.From)
	default:
		return planned.Data, nil
	}
}
