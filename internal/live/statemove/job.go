package statemove

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/live/statestore"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	"github.com/tfrewire/tfrewire/internal/model/splits"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
)

// job is the work on one key of a unit. A unit has several where its key is built with get_env.
type job struct {
	Row
	// unit is evaluated with the row's Env. So is next, which is the unit without its pins.
	unit, next *graph.Unit
	// pins is empty for a unit whose state was copied before.
	pins []pins.Pin
	// copied is the record as it is to be, or as it is for a unit with no pins.
	copied pins.Copied
	// earlier is what the record says of a pinned unit's last move, or nil.
	earlier *pins.Copied
	// split is set for the old key of a unit that has become two. unit is then the rest.
	split *splits.Split
	// unreachable says that the old key is not this unit's to touch.
	unreachable bool

	// rekey holds the two locations, as the code gives them.
	rekey compare.Rekey
	// readers are the lookups of the old key that are to follow it, and repointings the edits that make them.
	readers     []*graph.Lookup
	repointings []*repointing

	// sources holds the states that were read at the old key, by workspace.
	sources map[string]statestore.Document
	// written counts the states that the commit records anew.
	written int
	// files are the local states that the commit must hold.
	files []tree.Change
	// provedAmong is how many jobs were going when this one's copy was read back. They only ever get fewer.
	provedAmong int
	// failure is an error that is not the state's own.
	failure error
	// counted says that the progress includes it.
	counted bool
}

func (j *job) pinned() bool { return len(j.pins) > 0 }

// done reports whether the commit has something to say of the job, if nothing more goes wrong.
func (j *job) done() bool {
	return slices.Contains([]Status{Ready, Moved, NoState, SameKey, CaughtUp}, j.Status) &&
		(j.pinned() || j.Status == CaughtUp)
}

// going reports whether the job lets a pin go.
func (j *job) going() bool { return j.pinned() && j.done() }

// atNewKey reports whether the commit leaves the unit on a copy of its state that is up to date.
func (j *job) atNewKey() bool { return j.done() || j.Status == Current || j.Status == Retired }

func (j *job) block(detail string) {
	if detail != "" {
		j.Status, j.Detail = Blocked, detail
	}
}

func where(jobs []*job, keep func(*job) bool) []*job {
	return slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return !keep(j) })
}

// keepTogether keeps a unit's pin for all of its states, if one of them needs it.
func keepTogether(jobs []*job) {
	held := map[string]bool{}
	for _, j := range jobs {
		held[j.Unit] = held[j.Unit] || j.Status.NeedsPerson()
	}
	for _, j := range jobs {
		if held[j.Unit] && j.going() {
			j.Status, j.Detail = Pinned, "The pin stays until the unit's other states can move too."
		}
	}
	for _, j := range where(jobs, (*job).atNewKey) {
		if other := j.awaited(jobs); other != nil {
			j.block("One lookup reads this state and that of " + other.Unit + ", which cannot move. Settle that first.")
			keepTogether(jobs)
			return
		}
	}
}

// awaited finds a job that stays on its old key, although the edit of a lookup would take both to their new ones.
func (j *job) awaited(jobs []*job) *job {
	for _, edit := range j.repointings {
		for _, other := range jobs {
			if slices.Contains(edit.units, other.Unit) && !other.atNewKey() {
				return other
			}
		}
	}
	return nil
}

func rows(jobs []*job) []Row {
	all := make([]Row, len(jobs))
	for i, j := range jobs {
		all[i] = j.Row
	}
	return all
}
