package tree

import (
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/memo"
	"github.com/tfrewire/tfrewire/internal/base/parallel"
)

// Status is what version control knows about the checkout. A key names a file, or a directory
// (without a trailing slash) and all below it.
type Status struct {
	Ignored   map[string]bool
	Untracked map[string]bool
	// Foreign holds submodules and nested repositories.
	Foreign map[string]bool
}

// WithStatus returns the same view with another status.
func (t *Tree) WithStatus(status Status) *Tree {
	next := *t
	next.status = status
	next.listed = &memo.Map[string, []string]{}
	return &next
}

// Mounts is the directory below which modules of other repositories are laid over the tree.
const Mounts = "@pinned"

// The directories that the tools fill.
const (
	TerragruntCache = ".terragrunt-cache"
	TerraformCache  = ".terraform"
	GeneratedStack  = ".terragrunt-stack"
)

// IsCache reports whether a directory of this name is one of the two that remember a unit's backend.
func IsCache(name string) bool { return name == TerragruntCache || name == TerraformCache }

// skipped are directories that hold copies of code.
var skipped = []string{".git", TerraformCache, TerragruntCache, GeneratedStack, "node_modules", Mounts}

func covers(set map[string]bool, name string) bool {
	for ; len(set) > 0 && name != "." && name != "/"; name = path.Dir(name) {
		if set[name] {
			return true
		}
	}
	return false
}

// Ignored reports whether git ignores name.
func (t *Tree) Ignored(name string) bool { return covers(t.status.Ignored, name) }

// Writable reports whether a commit to this repository can change name: it is tracked or new, and
// no link leads to it.
func (t *Tree) Writable(name string) bool {
	if _, planned := t.files[name]; planned {
		return true
	}
	if resolved, err := t.Resolve(name); err != nil || resolved != name || Outside(name) {
		return false
	}
	return !t.Ignored(name) && !covers(t.status.Untracked, name) && !covers(t.status.Foreign, name)
}

// Files lists the files and links below dir in order, leaving out caches and whatever git ignores.
// It does not follow links.
func (t *Tree) Files(dir string) []string {
	// The top levels fan out, so that the disk is read on every processor.
	const parallelLevels = 2
	return slices.Clone(t.listed.Get(dir, func() []string { return t.appendFiles(nil, dir, parallelLevels) }))
}

func (t *Tree) appendFiles(files []string, dir string, parallelLevels int) []string {
	add := func(files []string, entry Entry) []string {
		name := entry.Name
		if dir != "." {
			name = dir + "/" + name
		}
		switch {
		case t.status.Ignored[name] || slices.Contains(skipped, entry.Name):
			return files
		case entry.Kind == Dir:
			return t.appendFiles(files, name, parallelLevels-1)
		}
		return append(files, name)
	}
	if parallelLevels > 0 {
		below := parallel.Map(t.list(dir), func(entry Entry) []string { return add(nil, entry) })
		return append(files, slices.Concat(below...)...)
	}
	for _, entry := range t.list(dir) {
		files = add(files, entry)
	}
	return files
}

// Untracked reports whether name is neither committed nor ignored.
func (t *Tree) Untracked(name string) bool { return covers(t.status.Untracked, name) }
