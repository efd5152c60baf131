package verify

import (
	"bytes"
	"context"
	"errors"
	"os"
	"time"

	"github.com/tfrewire/tfrewire/internal/live/scratch"
	"github.com/tfrewire/tfrewire/internal/live/tool"
	"github.com/tfrewire/tfrewire/internal/live/verify/planfile"
	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// planError says that one side of a unit has no plan. It is a result, where any other error ends the run.
type planError struct {
	on    *side
	cause string
}

func (e *planError) Error() string { return e.cause }

func (s *side) cannotPlan(cause error) error { return &planError{on: s, cause: cause.Error()} }

// savedPlan is the plan of one unit on one side. Its JSON is read on demand, which needs the caches that the plan left.
// So call read before the workdir shows the same side again, as it does to plan a second unit there.
type savedPlan struct {
	on      *side
	unit    *graph.Unit
	workdir *scratch.Workdir
	file    string
	// show runs `show -json` on the file.
	show func(context.Context) (tool.Result, error)

	// contents is nil for a file that only the engine can read.
	contents *planfile.Plan
	// saidNoChanges is the engine's own word on the plan.
	saidNoChanges bool
	document      *document
}

func newSavedPlan(workdir *scratch.Workdir, on *side, u *graph.Unit) *savedPlan {
	return &savedPlan{on: on, unit: u, workdir: workdir, file: workdir.File(digest(on.name, u.Dir) + ".tfplan")}
}

// open takes in the file that a plan has just written, and what the plan printed.
func (s *savedPlan) open(printed tool.Result) error {
	if _, err := os.Stat(s.file); err != nil {
		return s.on.cannotPlan(errors.New("no plan was written, as happens to a unit that is skipped or excluded"))
	}
	s.contents, _ = planfile.Read(s.file)
	if s.contents != nil {
		s.workdir.ShareProviders(s.contents.Locked)
	}
	s.saidNoChanges = bytes.Contains(printed.Stdout, []byte("No changes. "))
	s.workdir.KeepCaches()
	return nil
}

func (s *savedPlan) remove() { _ = os.Remove(s.file) }

// isIdle takes the file's word only together with the engine's, since a later engine may save changes of a new kind.
func (s *savedPlan) isIdle() bool { return s.contents != nil && s.contents.Idle && s.saidNoChanges }

// read gives the plan's JSON, and adds its secrets to hidden.
func (s *savedPlan) read(ctx context.Context, hidden secrets) (*document, error) {
	if s.document == nil {
		if err := s.workdir.Resume(s.on.version); err != nil {
			return nil, err
		}
		printed, err := s.show(ctx)
		if err == nil {
			s.document, err = readPlan(s.workdir, printed)
		}
		if err != nil {
			return nil, s.on.cannotPlan(err)
		}
	}
	hidden.addMarked(s.document)
	hidden.addRead(s.on.graph, s.unit, s.document)
	return s.document, nil
}

// scrubTimeout limits the reading of a plan's secrets, which goes on after the unit's own time has run out.
const scrubTimeout = 2 * time.Minute

// scrub takes this plan's secrets out of the failure of the other side.
func (s *savedPlan) scrub(ctx context.Context, err error) error {
	failed, ok := errors.AsType[*planError](err)
	if !ok || failed.on == s.on {
		return err
	}
	ctx, stop := withoutDeadline(ctx)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, scrubTimeout)
	defer cancel()
	hidden := secrets{}
	if _, err := s.read(ctx, hidden); err != nil {
		return err
	}
	return &planError{on: failed.on, cause: hidden.scrub(failed.cause)}
}
