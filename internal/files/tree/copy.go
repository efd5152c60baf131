package tree

import (
	"cmp"
	"maps"
	"os"
	"path"

	"github.com/tfrewire/tfrewire/internal/base/memo"
)

// Tracked reports whether git holds the file or link at name, or would in a directory outside git.
func (t *Tree) Tracked(name string) bool {
	return t.Lstat(name) != Missing && !t.Ignored(name) && !covers(t.status.Untracked, name) && !t.Foreign(name)
}

// Foreign reports whether name lies in a submodule or a nested repository.
func (t *Tree) Foreign(name string) bool { return covers(t.status.Foreign, name) }

// Executable reports whether name leads to a file that its owner may run.
func (t *Tree) Executable(name string) bool {
	resolved, err := t.Resolve(name)
	if err != nil || t.Stat(resolved) != File {
		return false
	}
	planned := cmp.Or(t.files[resolved], &Change{})
	if planned.Executable {
		return true
	}
	info, err := os.Lstat(t.disk.abs(cmp.Or(planned.From, resolved)))
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o100 != 0
}

// WithCopies returns a view in which each file of the disk also exists at a second path, and is ignored
// there if the original is.
func (t *Tree) WithCopies(copies map[string]string) *Tree {
	next := t.With(nil)
	next.listed = &memo.Map[string, []string]{}
	next.status.Ignored = map[string]bool{}
	maps.Copy(next.status.Ignored, t.status.Ignored)
	for from, to := range copies {
		next.files[to] = &Change{Path: to, From: from}
		next.link(to, t.kind(path.Dir(from), path.Base(from)))
		if t.Ignored(from) {
			next.status.Ignored[to] = true
		}
	}
	return next
}
