package deliver

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"time"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/repo/deliver/inplace"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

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
	where, err := git.Locate(ctx, dir)
	if err != nil {
		return nil, err
	}
	hold := &Hold{}
	if hold.file, err = openLock(home(where)); err != nil {
		return nil, err
	}
	// The short wait is for the children of a killed run, which share its files until they start.
	if !eventually(ctx, 20*time.Millisecond, func() bool { return tryLock(hold.file) }) {
		_ = hold.file.Close()
		return nil, errConcurrent
	}
	hold.Recovered = git.Exists(journalPath(where))
	if hold.Recovered {
		if err := recoverFrom(ctx, where); err != nil {
			hold.Release()
			return nil, err
		}
	}
	return hold, nil
}

func recoverFrom(ctx context.Context, where git.Place) (err error) {
	j := &journal{place: where}
	if j.file, err = os.Open(journalPath(where)); err != nil {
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
			"It is damaged, or comes from another version of tfrewire. "+
				"Check the files that it lists, and delete it.").In(journalPath(where), 0)
	}
	stands, err := j.inspect(context.WithoutCancel(ctx))
	switch {
	case err != nil:
		unlock(j.file)
		return err
	case stands:
		return j.end()
	}
	return j.undo(context.WithoutCancel(ctx), true)
}

// inspect reports whether a killed run's writes must stand: it had finished, or HEAD has moved since.
func (j *journal) inspect(ctx context.Context) (stands bool, err error) {
	disk, err := inplace.Open(j.place.Root)
	if err != nil {
		return false, err
	}
	defer disk.Close()
	disk.Tidy(j.Edit)
	unmoved := true
	if j.Move != nil {
		j.Move.clearLocks(ctx, j)
		unmoved, err = j.Move.atStart(ctx, j.repo())
	} else if j.Head != "" {
		var head string
		head, err = j.repo().Peek(ctx, "HEAD")
		unmoved = head == j.Head
	}
	if err != nil || !unmoved {
		_ = keepIgnored(ctx, j.place, j.Ignored)
		return true, err
	}
	if edited := disk.Edited(j.Edit); len(edited) > 0 {
		// Such a file may be half of a change whose other half the undo would take away.
		return false, diag.Errorf("edited-after-crash", "Files were edited after a run was killed",
			"%s\nThat run left its change half made, and undoing it could break these edits. "+
				"Take the edits back, or delete %s to keep every file as it is now.",
			git.Listed(edited), journalPath(j.place))
	}
	return false, nil
}

func (j *journal) valid() bool {
	var faults []error
	for _, file := range j.Edit.Files {
		faults = append(faults, git.CheckPath(file.Path))
	}
	for _, c := range j.Edit.Copies {
		faults = append(faults, git.CheckPath(c.From), git.CheckPath(c.To))
	}
	return j.Version == journalVersion && errors.Join(faults...) == nil && (j.Move == nil || j.place.GitDir != "")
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
	return eventually(ctx, time.Second, func() bool { return !git.Exists(lock) })
}
