package verify

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tfrewire/tfrewire/internal/repo/git"
)

// Report is the outcome of a run, and the JSON of the command.
type Report struct {
	Version int `json:"version"`
	// Passed says that every unit in Units is the same, or a copy.
	Passed bool     `json:"passed"`
	Base   git.Base `json:"base"`
	Shard  string   `json:"shard,omitempty"`
	// Refresh says that every plan was asked to refresh.
	Refresh      bool    `json:"refresh,omitempty"`
	ChangedFiles int     `json:"changed_files"`
	Summary      Summary `json:"summary"`
	// Units are the affected units in scope and in this shard, by directory.
	Units []Unit `json:"units"`
}

// Summary counts units. Cached ones are counted under Same too.
type Summary struct {
	Same      int `json:"same"`
	Different int `json:"different"`
	Failed    int `json:"failed"`
	Added     int `json:"added"`
	Removed   int `json:"removed"`
	Copied    int `json:"copied,omitempty"`
	Cached    int `json:"cached"`
	// Unaffected units are in scope. OutOfScope and OtherShards are affected, and were not planned.
	Unaffected  int `json:"unaffected"`
	OutOfScope  int `json:"out_of_scope"`
	OtherShards int `json:"other_shards"`
}

// Status is the verdict on a unit. Only Same and Copied pass.
type Status string

// The verdicts.
const (
	Same      Status = "same"
	Different Status = "different"
	Failed    Status = "failed"
	Added     Status = "added"
	Removed   Status = "removed"
	// Copied is a unit that `region add` made. It has no plan at the base, and is not planned.
	Copied Status = "copied"
)

// Unit is the result for one unit.
type Unit struct {
	Unit string `json:"unit"`
	// MovedFrom is the unit's directory at the base, where that is another.
	MovedFrom string `json:"moved_from,omitempty"`
	// AdoptedFrom is the plain root that was planned at the base, where there was no unit.
	AdoptedFrom string `json:"adopted_from,omitempty"`
	// SplitInto lists the units that this one of the base has become. Their plans are compared with its own together.
	SplitInto []string `json:"split_into,omitempty"`
	// CopiedFrom is the unit that `region add` made this one from.
	CopiedFrom string `json:"copied_from,omitempty"`
	Status     Status `json:"status"`
	// Detail says why the unit failed, or what else a person should know.
	Detail      string       `json:"detail,omitempty"`
	Differences []Difference `json:"differences,omitempty"`
	// Pending counts the changes that both plans have alike, and PendingChanges names them.
	Pending        int             `json:"pending"`
	PendingChanges []PendingChange `json:"pending_changes,omitempty"`
	// PathBound counts the changes that both plans have only because they ran in a copy of the checkout.
	PathBound int `json:"path_bound,omitempty"`
	// Refreshed says why the plans refreshed though nobody asked for that.
	Refreshed string `json:"refreshed,omitempty"`
	// CachedAt is when an earlier run found this pass.
	CachedAt time.Time `json:"cached_at,omitzero"`
}

// PendingChange is a change to a resource or an output that the base plans too.
type PendingChange struct {
	// Address is a resource's, or "output.NAME".
	Address string `json:"address"`
	Action  string `json:"action"`
}

// Difference is a resource or an output that the two plans treat differently.
type Difference struct {
	// Address is a resource's, or "output.NAME".
	Address string `json:"address"`
	// Base and Head are the actions, such as "no-op", "update" or "replace", or "absent".
	Base       string      `json:"base"`
	Head       string      `json:"head"`
	Attributes []Attribute `json:"attributes,omitempty"`
}

// Attribute is a planned value that differs. Base and Head are JSON, or a note in parentheses.
type Attribute struct {
	Path      string `json:"path"`
	Base      string `json:"base"`
	Head      string `json:"head"`
	Sensitive bool   `json:"sensitive,omitempty"`
}

func (r *Report) count() {
	s := &r.Summary
	counters := map[Status]*int{
		Same: &s.Same, Different: &s.Different, Failed: &s.Failed, Added: &s.Added, Removed: &s.Removed,
		Copied: &s.Copied,
	}
	for _, u := range r.Units {
		*counters[u.Status]++
		if !u.CachedAt.IsZero() {
			s.Cached++
		}
	}
	r.Passed = s.Same+s.Copied == len(r.Units)
}

func (u Unit) failed(on *side, cause string, timedOut bool) Unit {
	u.Status, u.Detail = Failed, fmt.Sprintf("Cannot plan %s: %s", on.name, cause)
	if timedOut {
		u.Detail += "\nGive each unit more time with --timeout."
	}
	return u
}

// Shard is part Index, from 1, of Count. The zero Shard is the whole.
type Shard struct{ Index, Count int }

// ParseShard reads "2/5". The empty text is the whole.
func ParseShard(text string) (Shard, bool) {
	index, count, _ := strings.Cut(text, "/")
	i, indexErr := strconv.Atoi(index)
	n, countErr := strconv.Atoi(count)
	return Shard{i, n}, text == "" || indexErr == nil && countErr == nil && 1 <= i && i <= n
}

func (s Shard) has(position int) bool { return s.Count == 0 || position%s.Count == s.Index-1 }

func (s Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}
