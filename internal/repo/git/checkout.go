package git

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/tree"
)

// Checkout is a work tree, or a directory outside git, as it was when it was opened. After a
// delivery, open it again.
type Checkout struct {
	Place
	Tree *tree.Tree
	// Warnings are what a reader of the tree should know about it.
	Warnings diag.List

	status status
	// prepared waits for what Prepare began. It is nil without that.
	prepared func() (Snapshot, error)
}

// Open views the checkout that holds dir. It changes nothing, and works on a dirty tree.
func Open(ctx context.Context, dir string) (*Checkout, error) {
	where, err := Locate(ctx, dir)
	if err != nil {
		return nil, err
	}
	files, err := tree.Open(where.Root)
	if err != nil {
		return nil, err
	}
	c := &Checkout{Place: where}
	if c.InGit() {
		if c.status, err = readStatus(ctx, where, files); err != nil {
			return nil, err
		}
	}
	if err := c.requireAllCode(); err != nil {
		return nil, err
	}
	if where.disowned {
		c.Warnings = append(c.Warnings, diag.Warnf("ignored-directory", "Git ignores this directory",
			"%s is read on its own, as a directory outside git.", dir))
	}
	c.Tree = files.WithStatus(c.status.Status)
	return c, nil
}

// OpenInPlace is Open for a plan that will not be committed. Its tree lets untracked files be
// changed, since an earlier run in place leaves the files that it created untracked.
func OpenInPlace(ctx context.Context, dir string) (*Checkout, error) {
	c, err := Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	c.Tree = c.Tree.WithStatus(tree.Status{Ignored: c.status.Ignored, Foreign: c.status.Foreign})
	return c, nil
}

// Prepare starts to read what a delivery will need, so that git works while the plan is made.
func (c *Checkout) Prepare(ctx context.Context) {
	if c.Head() != "" && c.prepared == nil {
		c.prepared = parallel.Start(func() (Snapshot, error) { return c.Repo().Snapshot(ctx, c.Head()) })
	}
}

// Snapshot reads the current commit.
func (c *Checkout) Snapshot(ctx context.Context) (Snapshot, error) {
	if c.prepared != nil {
		return c.prepared()
	}
	return c.Repo().Snapshot(ctx, c.Head())
}

// Branch is the current branch, or "" on a detached HEAD and outside git.
func (c *Checkout) Branch() string { return c.status.branch }

// Head is the hash of the current commit, or "" when there is none.
func (c *Checkout) Head() string { return c.status.head }

// Dirty lists the tracked files that have uncommitted changes, staged or not.
func (c *Checkout) Dirty() []string { return slices.Clone(c.status.dirty) }

// Hidden lists the tracked files that a sparse checkout keeps off the disk.
func (c *Checkout) Hidden() []string { return slices.Clone(c.status.hidden) }

// Unwatched reports whether git was told not to show the changes to a file, by assume-unchanged or skip-worktree.
func (c *Checkout) Unwatched(name string) bool { return c.status.unwatched[name] }

// IsOtherRepository reports whether dir is the top of a submodule or of a nested repository.
func (c *Checkout) IsOtherRepository(dir string) bool { return c.status.Foreign[dir] }

// operations names what git is in the middle of, by the file that marks it.
var operations = []struct{ marker, name, remedy string }{
	{"rebase-merge", "rebase", "git rebase --abort"},
	{"rebase-apply/applying", "patch series", "git am --abort"},
	{"rebase-apply", "rebase", "git rebase --abort"},
	{"MERGE_HEAD", "merge", "git merge --abort"},
	{"CHERRY_PICK_HEAD", "cherry-pick", "git cherry-pick --abort"},
	{"REVERT_HEAD", "revert", "git revert --abort"},
	{"sequencer", "cherry-pick or revert", "git cherry-pick --quit"},
	{"BISECT_LOG", "bisect", "git bisect reset"},
}

// RequireClean gives the reason why no commit can be made here, or nil. It changes nothing.
func (c *Checkout) RequireClean() error {
	if !c.InGit() {
		return diag.Errorf("not-a-repository", "Not a git repository",
			"No repository tracks %s, so there is nothing to commit to. Pass --no-commit to edit the files in place.",
			c.Root)
	}
	for _, operation := range operations {
		if Exists(filepath.Join(c.GitDir, operation.marker)) {
			return diag.Errorf("operation-in-progress", "A "+operation.name+" is in progress",
				"Finish it, or run `%s`, and then run tfrewire again.", operation.remedy)
		}
	}
	switch {
	case c.status.head == "":
		return diag.Errorf("no-commits", "The branch has no commit yet",
			"Commit the files first, or pass --no-commit to edit them in place.")
	case len(c.status.dirty) > 0:
		return Uncommitted(c.status.dirty)
	}
	return requireSHA1(c.status.head)
}

// Uncommitted is the refusal to commit while these files have changes of their own.
func Uncommitted(names []string) error {
	return diag.Errorf("uncommitted-changes", "Tracked files have uncommitted changes",
		"%s\nCommit or stash them, or pass --no-commit to edit the files in place.", Listed(names))
}

var codeSuffixes = []string{".tf", ".tf.json", ".tofu", ".tofu.json", ".hcl", ".hcl.json", ".tfvars", ".tfvars.json"}

func isCode(name string) bool {
	return slices.ContainsFunc(codeSuffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// requireAllCode refuses a sparse checkout that could hide a caller or a reader of a state.
func (c *Checkout) requireAllCode() error {
	hidden := slices.DeleteFunc(slices.Clone(c.status.hidden), func(name string) bool { return !isCode(name) })
	if len(hidden) == 0 {
		return nil
	}
	return Sparse(hidden, "A module's callers can be anywhere, so tfrewire must read them all.")
}

// Sparse is the refusal to go on without files that a sparse checkout hides. why says what needs them.
func Sparse(hidden []string, why string) error {
	return diag.Errorf("sparse-checkout", "The sparse checkout hides files that are needed",
		"%s\n%s Add their directories with `git sparse-checkout add`, or run `git sparse-checkout disable`.",
		Listed(hidden), why)
}

// Listed gives the first few names, one to a line.
func Listed(names []string) string { return words.Listed(words.First(names, 20)) }
