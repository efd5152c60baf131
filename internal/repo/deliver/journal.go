package deliver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/repo/deliver/inplace"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

const journalVersion = 1

var (
	errUnfinished = diag.Errorf("unfinished-run", "Another run has not finished",
		"It is still writing, or it was killed and left its files half changed. "+
			"Run that command again, without --dry-run.")
	errConcurrent = diag.Errorf("concurrent-run", "Another run is changing this checkout",
		"Only one tfrewire can write to a checkout at a time. Wait for it to end, and run the command again.")
)

// journal lists the writes of one delivery. It exists on disk from before the first until after the last.
type journal struct {
	Version int `json:"version"`
	// Head is the commit that the run started from, if there was one.
	Head string `json:"head,omitempty"`
	// Ignored are the files that git must still ignore afterwards.
	Ignored []string     `json:"ignored,omitempty"`
	Edit    inplace.Edit `json:"edit"`
	Move    *move        `json:"move,omitempty"`

	place git.Place
	file  *os.File
}

func journalPath(p git.Place) string { return filepath.Join(home(p), ".tfrewire-journal") }

func (j *journal) repo() git.Repository { return j.place.Repo().Uninterrupted(j.file) }

func (j *journal) begin(ctx context.Context, where git.Place) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	j.Version, j.place = journalVersion, where
	j.file, err = os.OpenFile(journalPath(where), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return errConcurrent
	} else if err != nil {
		return err
	}
	tryLock(j.file)
	if err = json.NewEncoder(j.file).Encode(j); err == nil {
		err = j.file.Sync()
	}
	if err != nil {
		return errors.Join(err, j.end())
	}
	return nil
}

func (j *journal) end() error {
	unlock(j.file)
	return os.Remove(journalPath(j.place))
}

// undo puts the checkout back as it was, and keeps the journal if it cannot. After a crash it keeps
// the branch too, for the rerun to find.
func (j *journal) undo(ctx context.Context, crashed bool) error {
	err := j.takeBack(ctx, crashed)
	if err == nil {
		return j.end()
	}
	unlock(j.file)
	return diag.Errorf("undo-failed", "Cannot put the checkout back as it was",
		"%v\n\nRemove that cause and run the command again: it starts by undoing what %s lists.",
		err, journalPath(j.place))
}

func (j *journal) takeBack(ctx context.Context, crashed bool) error {
	disk, err := inplace.Open(j.place.Root)
	if err != nil {
		return err
	}
	defer disk.Close()
	if j.Move != nil {
		if err := j.Move.undo(ctx, j.repo(), disk, crashed); err != nil {
			return err
		}
	}
	return disk.Undo(ctx, j.Edit)
}

// home is the directory that is locked, and that holds the journal.
func home(p git.Place) string { return cmp.Or(p.GitDir, p.Root) }

// Unfinished warns of a delivery that is under way or was killed, since the files may then be half changed.
func Unfinished(c *git.Checkout) diag.List {
	if !git.Exists(journalPath(c.Place)) {
		return nil
	}
	return diag.List{errUnfinished.With(diag.Warning)}
}
