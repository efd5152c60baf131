package deliver

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/repo/deliver/inplace"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

// move takes a branch, and perhaps the work tree, to commits that are in the repository already.
type move struct {
	Base string `json:"base"`
	Tip  string `json:"tip"`
	// FromBranch is the branch that was checked out, or "" for a detached HEAD.
	FromBranch string `json:"from_branch"`
	Branch     string `json:"branch"`
	// Create is set when the branch is new, and Checkout when HEAD is to end on it.
	Create   bool `json:"create"`
	Checkout bool `json:"checkout"`

	// reachedFiles is set once the work tree may have changed. A crash forgets it.
	reachedFiles bool
}

// apply moves HEAD last: until then the move can be undone, and from then on it is complete.
func (m *move) apply(ctx context.Context, repo git.Repository) error {
	if unmoved, err := m.atStart(ctx, repo); err != nil {
		return err
	} else if !unmoved {
		return diag.Errorf("changed-meanwhile", "HEAD moved during the run",
			"The plan was made for commit %.12s. Run the command again.", m.Base)
	}
	if m.Create {
		if err := repo.MoveRef(ctx, git.Heads+m.Branch, "", m.Tip); err != nil {
			return err
		}
	}
	if !m.Checkout {
		return nil
	}
	// read-tree takes a file whose timestamp alone has changed for a modified one.
	if _, err := repo.Run(ctx, "update-index", "-q", "--ignore-submodules", "--refresh"); err != nil &&
		!git.AnsweredNo(err) {
		return err
	}
	// A dry pass tells a refusal, after which there is nothing to undo, from a failure half-way.
	if _, err := repo.Run(ctx, "read-tree", "--dry-run", "-m", "-u", m.Base, m.Tip); git.Refused(err) {
		return diag.Errorf("changed-meanwhile", "The work tree changed during the run",
			"%v\n\nRun the command again. If git was told to assume that file unchanged, undo that first, "+
				"with `git update-index`.", err)
	} else if err != nil {
		return err
	}
	m.reachedFiles = true
	if _, err := repo.Run(ctx, "read-tree", "-m", "-u", m.Base, m.Tip); err != nil {
		return err
	}
	if m.Branch == m.FromBranch {
		return repo.MoveRef(ctx, git.Heads+m.Branch, m.Base, m.Tip)
	}
	// `git switch -` finds the previous branch by this wording.
	reason := fmt.Sprintf("checkout: moving from %s to %s", cmp.Or(m.FromBranch, m.Base), m.Branch)
	_, err := repo.Run(ctx, "symbolic-ref", "-m", reason, "HEAD", git.Heads+m.Branch)
	return err
}

func (m *move) atStart(ctx context.Context, repo git.Repository) (bool, error) {
	return repo.HeadIs(ctx, m.Base, m.FromBranch)
}

// arrived reports whether the last write took effect, even if git then failed.
func (m *move) arrived(ctx context.Context, repo git.Repository) bool {
	if m == nil || !m.reachedFiles {
		return false
	}
	there, err := repo.HeadIs(ctx, m.Tip, m.Branch)
	return there && err == nil
}

func (m *move) undo(ctx context.Context, repo git.Repository, disk *inplace.Dir, crashed bool) error {
	if m.reachedFiles || crashed && m.Checkout {
		if err := m.restoreFiles(ctx, repo, disk); err != nil {
			return err
		}
	}
	if m.Create && !crashed {
		return repo.DropRef(ctx, git.Heads+m.Branch, m.Tip)
	}
	return nil
}

// clearLocks removes the lock files of a git process that died with the run. They are those that
// appeared just after the journal, and that nobody is about to remove.
func (m *move) clearLocks(ctx context.Context, j *journal) {
	began, err := j.file.Stat()
	if err != nil {
		return
	}
	for _, locked := range []string{
		filepath.Join(j.place.GitDir, "index"),
		filepath.Join(j.place.GitDir, "HEAD"),
		filepath.Join(j.place.CommonDir, git.Heads, m.Branch),
	} {
		lock := locked + ".lock"
		if info, err := os.Stat(lock); err == nil && info.ModTime().Sub(began.ModTime()).Abs() < time.Minute &&
			!vanishes(ctx, lock) {
			_ = os.Remove(lock)
		}
	}
}
