package state

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/pins"
	"github.com/tfrewire/tfrewire/internal/plan"
	"github.com/tfrewire/tfrewire/internal/term"
	"github.com/tfrewire/tfrewire/internal/tool"
)

// Status is how one unit's state stands.
type Status string

// The statuses, as JSON spells them.
const (
	// Ready is a pinned unit that nothing in the repository holds back.
	Ready    Status = "ready"
	Moved    Status = "moved"
	NoState  Status = "no-state"
	CaughtUp Status = "caught-up"
	Current  Status = "current"
	Pinned   Status = "pinned"

	// The rest need a person.
	Blocked  Status = "blocked"
	Locked   Status = "locked"
	Occupied Status = "occupied"
	Stale    Status = "stale"
	Diverged Status = "diverged"
	Failed   Status = "failed"
)

// NeedsPerson reports whether a status calls for exit code 2.
func (s Status) NeedsPerson() bool {
	return slices.Contains([]Status{Blocked, Locked, Occupied, Stale, Diverged, Failed}, s)
}

// Options say which states are moved or checked, and how.
type Options struct {
	// Environment is a directory of units, and Within narrows it.
	Environment, Within string
	// AssumeNoReaders lets states move although a lookup or a module that cannot be seen might read them.
	AssumeNoReaders bool

	Tools       *tool.Tools
	Parallelism int
	// Timeout limits the work on one unit, unless it is zero.
	Timeout  time.Duration
	Progress io.Writer
	// GitDir is where this clone notes the copies that it made but has not committed. It may be empty.
	GitDir string
}

// Row is one unit's result.
type Row struct {
	Unit   string `json:"unit"`
	From   string `json:"from"`
	To     string `json:"to"`
	Status Status `json:"status"`
	// Detail gives the cause and the remedy of a status that needs a person.
	Detail string `json:"detail,omitempty"`
	// Workspaces names those besides the default that have a state.
	Workspaces []string `json:"workspaces,omitempty"`
}

// Result is what a move did or would do, or what a check found.
type Result struct {
	// Plan removes the pins of the states that moved, and records them.
	Plan        plan.Plan `json:"-"`
	Environment string    `json:"environment"`
	Units       []Row     `json:"units"`
	// Caches are the directories of this checkout that remember an old backend once the pins are gone.
	Caches      []string  `json:"caches,omitempty"`
	Diagnostics diag.List `json:"diagnostics"`
}

// NeedsPerson reports whether any unit does.
func (r Result) NeedsPerson() bool {
	return slices.ContainsFunc(r.Units, func(row Row) bool { return row.Status.NeedsPerson() })
}

// job is the work on one unit.
type job struct {
	Row
	unit *graph.Unit
	// pins is empty for a unit whose state was copied before.
	pins []pins.Pin
	// copied is the record as it is to be, or as it is for a unit with no pins.
	copied pins.Copied
}

// Preview says what Move would try, from the repository alone. Its plan holds no digests, and is not to be committed.
func Preview(g *graph.Graph, options Options) (Result, error) {
	jobs, err := survey(g, options)
	if err != nil {
		return Result{}, err
	}
	return conclude(g, options, jobs)
}

// Move copies the states of the pinned units, and of those where only the source moved on since the copy.
// The caller commits the result's plan. An error means that no unit got that far.
func Move(ctx context.Context, g *graph.Graph, options Options) (Result, error) {
	jobs, err := survey(g, options)
	if err != nil {
		return Result{}, err
	}
	open := slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return j.Status == Blocked && len(j.pins) > 0 })
	if err := each(ctx, g, options, open, "Moving states", (*transfer).move); err != nil {
		return Result{}, err
	}
	return conclude(g, options, jobs)
}

// Check compares each copied state's source with the record. It writes nothing.
func Check(ctx context.Context, g *graph.Graph, options Options) (Result, error) {
	jobs, err := survey(g, options)
	if err != nil {
		return Result{}, err
	}
	var copied []*job
	for _, j := range jobs {
		if len(j.pins) > 0 {
			j.Status = Pinned
		} else {
			copied = append(copied, j)
		}
	}
	err = each(ctx, g, options, copied, "Checking states", (*transfer).check)
	return Result{Environment: options.Environment, Units: rows(jobs), Diagnostics: diag.List{}}, err
}

// each works on the units in parallel. One unit's failure is its own, unless all fail.
func each(ctx context.Context, g *graph.Graph, options Options, jobs []*job, title string, work func(*transfer, context.Context) error) error {
	progress := term.NewProgress(options.Progress, title, len(jobs))
	defer progress.Close()
	failures := make([]error, len(jobs))
	var group errgroup.Group
	group.SetLimit(max(1, options.Parallelism))
	for i, j := range jobs {
		group.Go(func() error {
			defer progress.Step()
			t := &transfer{job: j, graph: g, options: options}
			failures[i] = t.run(ctx, work)
			return nil
		})
	}
	_ = group.Wait()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if len(jobs) == 0 || slices.Contains(failures, nil) {
		return nil
	}
	if problem, ok := errors.AsType[diag.Diagnostic](failures[0]); ok {
		return problem
	}
	return diag.Errorf("state", "Cannot reach any state", "In %s: %s\n\nCheck the credentials and the backend, and run the command again.",
		jobs[0].Unit, strings.TrimSpace(failures[0].Error()))
}

func rows(jobs []*job) []Row {
	all := make([]Row, len(jobs))
	for i, j := range jobs {
		all[i] = j.Row
	}
	return all
}
