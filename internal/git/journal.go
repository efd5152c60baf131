package git

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/inplace"
)

const journalVersion = 1

var (
	errUnfinished = diag.Errorf("unfinished-run", "Another run has not finished",
		"It is still writing, or it was killed and left its files half changed. Run that command again, without --dry-run.")
	errConcurrent = diag.Errorf("concurrent-run", "Another run is changing this checkout",
		"Only one tfrewire can write to a checkout at a time. Wait for it to end, and run the command again.")
)

// journal lists the writes of one delivery. It exists on disk from before the first until after the last.
type journal struct {
	Version int          `json:"version"`
	Edit    inplace.Edit `json:"edit"`
	Move    *move        `json:"move,omitempty"`

	place place
	file  *os.File
}

func (p place) journalPath() string { return filepath.Join(p.home(), ".tfrewire-journal") }

func (j *journal) repo() repository { return repository{dir: j.place.root, journal: j.file} }

func (j *journal) begin(ctx context.Context, where place) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	j.Version, j.place = journalVersion, where
	j.file, err = os.OpenFile(where.journalPath(), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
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
	return os.Remove(j.place.journalPath())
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
		"%v\n\nRemove that cause and run the command again: it starts by undoing what %s lists.", err, j.place.journalPath())
}

func (j *journal) takeBack(ctx context.Context, crashed bool) error {
	disk, err := inplace.Open(j.place.root)
	if err != nil {
		return err
	}
	defer disk.Close()
	if j.Move != nil {
		if stands, err := j.Move.undo(ctx, j, disk, crashed); stands || err != nil {
			return err
		}
	}
	return disk.Undo(ctx, j.Edit)
}

// Hold is the sole right to write to a checkout. The system takes it back when the process ends.
type Hold struct {
	// Recovered is set when a run had been killed, and what it left was cleared away.
	Recovered bool
	file      *os.File
}

// Release gives the right up.
func (h *Hold) Release() { unlock(h.file) }

// Lock takes the checkout that holds dir, or says that another run has it. It undoes the writes of a
// run that was killed, so that the next plan starts from a whole tree.
func Lock(ctx context.Context, dir string) (*Hold, error) {
	where, err := locate(ctx, dir)
	if err != nil {
		return nil, err
	}
	hold := &Hold{}
	if hold.file, err = openLock(where.home()); err != nil {
		return nil, err
	}
	// The short wait is for the children of a killed run, which share its files until they start.
	if !eventually(ctx, 20*time.Millisecond, func() bool { return tryLock(hold.file) }) {
		_ = hold.file.Close()
		return nil, errConcurrent
	}
	if hold.Recovered = exists(where.journalPath()); hold.Recovered {
		if err := recoverFrom(ctx, where); err != nil {
			hold.Release()
			return nil, err
		}
	}
	return hold, nil
}

func recoverFrom(ctx context.Context, where place) (err error) {
	j := &journal{place: where}
	if j.file, err = os.Open(where.journalPath()); err != nil {
		return err
	}
	// A git process that the killed run started may still be at work.
	if !eventually(ctx, time.Minute, func() bool { return tryLock(j.file) }) {
		_ = j.file.Close()
		return errConcurrent
	}
	err = json.NewDecoder(j.file).Decode(j)
	switch {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		// The run died while it saved the journal, before any other write.
		return j.end()
	case err != nil || !j.valid():
		unlock(j.file)
		return diag.Errorf("bad-journal", "Cannot read the journal of an unfinished run",
			"It is damaged, or comes from another version of tfrewire. Check the files that it lists, and delete it.").In(where.journalPath(), 0)
	}
	return j.undo(context.WithoutCancel(ctx), true)
}

func (j *journal) valid() bool {
	var faults []error
	for _, file := range j.Edit.Files {
		faults = append(faults, checkPath(file.Path))
	}
	for _, c := range j.Edit.Copies {
		faults = append(faults, checkPath(c.From), checkPath(c.To))
	}
	return j.Version == journalVersion && errors.Join(faults...) == nil && (j.Move == nil || j.place.gitDir != "")
}

// eventually polls until done says yes, and gives up after patience.
func eventually(ctx context.Context, patience time.Duration, done func() bool) bool {
	for deadline := time.Now().Add(patience); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) || ctx.Err() != nil {
			return false
		}
	}
	return true
}

// vanishes waits out the short locks that editors and shell prompts take.
func vanishes(ctx context.Context, lock string) bool {
	return eventually(ctx, time.Second, func() bool { return !exists(lock) })
}
