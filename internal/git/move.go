package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/inplace"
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
func (m *move) apply(ctx context.Context, repo repository) error {
	if unmoved, err := m.atStart(ctx, repo); err != nil {
		return err
	} else if !unmoved {
		return diag.Errorf("changed-meanwhile", "HEAD moved during the run", "The plan was made for commit %.12s. Run the command again.", m.Base)
	}
	if m.Create {
		if err := repo.moveRef(ctx, heads+m.Branch, "", m.Tip); err != nil {
			return err
		}
	}
	if !m.Checkout {
		return nil
	}
	// read-tree takes a file whose timestamp alone has changed for a modified one.
	if _, err := repo.run(ctx, "update-index", "-q", "--ignore-submodules", "--refresh"); err != nil && !answeredNo(err) {
		return err
	}
	m.reachedFiles = true
	if _, err := repo.run(ctx, "read-tree", "-m", "-u", m.Base, m.Tip); err != nil {
		return err
	}
	if m.Branch == m.FromBranch {
		return repo.moveRef(ctx, heads+m.Branch, m.Base, m.Tip)
	}
	// `git switch -` finds the previous branch by this wording.
	reason := fmt.Sprintf("checkout: moving from %s to %s", cmp.Or(m.FromBranch, m.Base), m.Branch)
	_, err := repo.run(ctx, "symbolic-ref", "-m", reason, "HEAD", heads+m.Branch)
	return err
}

func (m *move) atStart(ctx context.Context, repo repository) (bool, error) {
	out, err := repo.run(ctx, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD")
	head, branch, _ := strings.Cut(out, "\n")
	return head == m.Base && strings.TrimPrefix(branch, heads) == cmp.Or(m.FromBranch, "HEAD"), err
}

// undo reports whether the move stands instead: it was complete, or someone has moved HEAD since.
func (m *move) undo(ctx context.Context, j *journal, disk *inplace.Dir, crashed bool) (stands bool, err error) {
	repo := j.repo()
	if crashed {
		m.clearLocks(ctx, j)
	}
	if m.reachedFiles || crashed {
		if unmoved, err := m.atStart(ctx, repo); err != nil || !unmoved {
			return true, err
		}
		if m.Checkout {
			if err := m.restoreFiles(ctx, repo, disk); err != nil {
				return false, err
			}
		}
	}
	if m.Create && !crashed {
		return false, repo.dropRef(ctx, heads+m.Branch, m.Tip)
	}
	return false, nil
}

// clearLocks removes the lock files of a git process that died with the run. They are those that
// appeared just after the journal, and that nobody is about to remove.
func (m *move) clearLocks(ctx context.Context, j *journal) {
	began, err := j.file.Stat()
	if err != nil {
		return
	}
	for _, locked := range []string{
		filepath.Join(j.place.gitDir, "index"), filepath.Join(j.place.gitDir, "HEAD"), filepath.Join(j.place.commonDir, heads, m.Branch),
	} {
		lock := locked + ".lock"
		if info, err := os.Stat(lock); err == nil && info.ModTime().Sub(began.ModTime()).Abs() < time.Minute && !vanishes(ctx, lock) {
			_ = os.Remove(lock)
		}
	}
}

// difference is one path that a move changes. Each side is "MODE HASH", with mode 0 for no file.
type difference struct {
	path, base, tip string
}

const noFile = "000000 "

func (m *move) differences(ctx context.Context, repo repository) ([]difference, error) {
	out, err := repo.run(ctx, "diff-tree", "-r", "-z", "--no-renames", m.Base, m.Tip)
	if err != nil {
		return nil, err
	}
	var all []difference
	for record := range slices.Chunk(records(out), 2) {
		about := strings.Fields(strings.TrimPrefix(record[0], ":"))
		all = append(all, difference{record[1], about[0] + " " + about[2], about[1] + " " + about[3]})
	}
	return all, nil
}

// restoreFiles takes back a switch that stopped anywhere. It replaces only files that are missing,
// empty or as the tip has them: any other is as it was, or has been edited since.
func (m *move) restoreFiles(ctx context.Context, repo repository, disk *inplace.Dir) error {
	all, err := m.differences(ctx, repo)
	if err != nil {
		return err
	}
	unlike, err := unlikeTip(ctx, repo, all)
	if err != nil {
		return err
	}
	var entries, restore []string
	for _, file := range all {
		entries = append(entries, file.base+"\t"+file.path)
		info := disk.Lstat(file.path)
		ours := info == nil || info.Mode().IsRegular() && info.Size() == 0 || !strings.HasPrefix(file.tip, noFile) && !unlike[file.path]
		switch {
		case !ours || disk.Blocker(file.path) != "":
		case !strings.HasPrefix(file.base, noFile):
			restore = append(restore, file.path)
		default:
			if err := disk.Remove(file.path); err != nil {
				return err
			}
		}
	}
	if _, err := repo.feed(ctx, terminated(entries), "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	_, err = repo.feed(ctx, terminated(restore), "checkout-index", "--force", "--index", "-z", "--stdin")
	return err
}

// unlikeTip lets git compare the work tree with the tip, through a scratch index.
func unlikeTip(ctx context.Context, repo repository, all []difference) (map[string]bool, error) {
	scratch, err := os.MkdirTemp("", "tfrewire-index-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	repo = repo.with("GIT_INDEX_FILE=" + filepath.Join(scratch, "index"))
	var entries []string
	for _, file := range all {
		entries = append(entries, file.tip+"\t"+file.path)
	}
	if _, err := repo.feed(ctx, terminated(entries), "update-index", "-z", "--index-info"); err != nil {
		return nil, err
	}
	if _, err := repo.run(ctx, "update-index", "-q", "--really-refresh"); err != nil && !answeredNo(err) {
		return nil, err
	}
	out, err := repo.run(ctx, "diff-files", "-z", "--name-only")
	unlike := map[string]bool{}
	for _, name := range records(out) {
		unlike[name] = true
	}
	return unlike, err
}
