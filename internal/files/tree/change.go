package tree

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/memo"
)

// Change writes, renames or deletes one file. A file keeps its mode, through a rename too.
type Change struct {
	Path string
	// From is the path that a renamed file had before this step.
	From string
	// Data is the new content. A rename with neither Data nor Link keeps what it had.
	Data []byte
	// Link makes the file a symbolic link with this target.
	Link string
	// Executable makes the file that Data writes executable, whatever it was before.
	Executable bool
	Delete     bool
}

// KeepsContent reports whether the change only renames.
func (c Change) KeepsContent() bool { return c.From != "" && c.Data == nil && c.Link == "" }

// With returns a view in which the changes, all relative to t, are made at once.
func (t *Tree) With(changes []Change) *Tree {
	next := &Tree{
		disk:   t.disk,
		status: t.status,
		files:  maps.Clone(t.files),
		dirs:   maps.Clone(t.dirs),
		listed: t.listed,
	}
	for _, change := range changes {
		if change.Delete {
			next.unlink(change.Path)
		} else if change.From != "" {
			next.unlink(change.From)
		}
	}
	for _, change := range changes {
		if change.Delete {
			continue
		}
		kind := File
		if change.Link != "" || change.KeepsContent() && t.Lstat(change.From) == Link {
			kind = Link
		}
		if earlier, ok := t.files[change.From]; ok && change.KeepsContent() {
			name := change.Path
			change = *earlier
			change.Path = name
		}
		// An edit leaves the mode that the file has, which may be that of the file that it was renamed from.
		if earlier, ok := t.files[cmp.Or(change.From, change.Path)]; ok && (earlier.Executable || earlier.From != "") {
			change.Executable = change.Executable || t.Executable(earlier.Path)
		}
		next.files[change.Path] = &change
		next.link(change.Path, kind)
	}
	return next
}

func (t *Tree) link(name string, kind Kind) {
	dir, entry := path.Dir(name), Entry{Name: path.Base(name), Kind: kind}
	entries := t.list(dir)
	switch i, found := slices.BinarySearchFunc(entries, entry.Name, byName); {
	case !found:
		t.relist(dir, slices.Insert(slices.Clone(entries), i, entry))
	case entries[i] != entry:
		t.relist(dir, slices.Replace(slices.Clone(entries), i, i+1, entry))
	default:
		return
	}
	if dir != "." {
		t.link(dir, Dir)
	}
}

// unlink also drops the directories that it empties, as git does.
func (t *Tree) unlink(name string) {
	delete(t.files, name)
	dir, base := path.Dir(name), path.Base(name)
	t.relist(dir, slices.DeleteFunc(slices.Clone(t.list(dir)), func(entry Entry) bool { return entry.Name == base }))
	if len(t.dirs[dir]) == 0 && dir != "." {
		t.unlink(dir)
	}
}

// relist gives a directory other entries.
func (t *Tree) relist(dir string, entries []Entry) {
	t.dirs[dir] = entries
	t.listed = &memo.Map[string, []string]{}
}
