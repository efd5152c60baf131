package statemove

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/progress"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/live/scratch"
	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// Status is how one unit's state stands.
type Status string

// The statuses, as JSON spells them.
const (
	// Ready is a unit that a dry run finds nothing to hold back.
	Ready    Status = "ready"
	Moved    Status = "moved"
	NoState  Status = "no-state"
	CaughtUp Status = "caught-up"
	Current  Status = "current"
	Pinned   Status = "pinned"
	// SameKey is a unit whose key is the same without its pin, so that there is no old state.
	SameKey Status = "same-key"
	// Retired is a current copy whose source refuses every plan.
	Retired Status = "retired"
	// Restored and NotRetired are what undoing that finds.
	Restored   Status = "restored"
	NotRetired Status = "not-retired"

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
	scratch.Options
	// Environment is a directory of units, or "" for all. Within narrows it.
	Environment, Within string
	// AssumeNoReaders lets states move although a lookup or a module that cannot be seen might read them.
	AssumeNoReaders bool
	// RepointLookups edits the lookups of an old key to read the new one, where they would hold the state back.
	RepointLookups bool
	// Each holds all the values that have a state, for the environment variables that keys are built from.
	Each map[string][]string

	// Timeout limits the work on one state, unless it is zero.
	Timeout  time.Duration
	Progress progress.Reporter
}

// scope is the directory that the command is about.
func (o Options) scope() string { return cmp.Or(o.Environment, o.Within, ".") }

// covers reports whether the command is about the unit in dir.
func (o Options) covers(dir string) bool {
	return tree.Within(o.scope(), dir) && tree.Within(cmp.Or(o.Within, "."), dir)
}

// limit applies Timeout.
func (o Options) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	if o.Timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, o.Timeout)
}

// Row is the result for one key of a unit.
type Row struct {
	Unit   string `json:"unit"`
	From   string `json:"from"`
	To     string `json:"to"`
	Status Status `json:"status"`
	// Detail gives the cause and the remedy of a status that needs a person.
	Detail string `json:"detail,omitempty"`
	// Workspaces names those besides the default that have a state.
	Workspaces []string `json:"workspaces,omitempty"`
	// SplitInto names the two units that this one has become. To then lists both of their states.
	SplitInto []string `json:"split_into,omitempty"`
	// Env holds the environment variables that choose the key, for a unit that has several.
	Env map[string]string `json:"env,omitempty"`
}

// Result is what a move did or would do, or what a check found.
type Result struct {
	// Plan removes the pins of the states that moved, and records them.
	Plan        plan.Plan `json:"-"`
	Environment string    `json:"environment"`
	Units       []Row     `json:"units"`
	// Repointed are the lookups that the plan points at the new keys.
	Repointed []string `json:"repointed,omitempty"`
	// Caches are the directories of this checkout that remember an old backend once the pins are gone.
	Caches      []string  `json:"caches,omitempty"`
	Diagnostics diag.List `json:"diagnostics"`
}

// NeedsPerson reports whether any unit does.
func (r Result) NeedsPerson() bool {
	return slices.ContainsFunc(r.Units, func(row Row) bool { return row.Status.NeedsPerson() })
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
	open := where(jobs, func(j *job) bool { return j.going() || !j.pinned() && j.Status != Blocked })
	err = withStates(ctx, g, options, "Moving states", open, func(s *session) error { return s.move(ctx, open) })
	if err != nil {
		return Result{}, err
	}
	return conclude(g, options, jobs)
}

// Check compares the source of each copied or divided state with the record. It writes nothing.
func Check(ctx context.Context, g *graph.Graph, options Options) (Result, error) {
	jobs, err := surveyOldKeys(g, options)
	if err != nil {
		return Result{}, err
	}
	for _, j := range where(jobs, (*job).pinned) {
		j.Status = Pinned
	}
	copied := where(jobs, func(j *job) bool { return j.Status == Current })
	err = onEach(ctx, g, options, "Checking states", copied, (*transfer).check)
	return Result{Environment: options.scope(), Units: rows(jobs), Diagnostics: diag.List{}}, err
}
