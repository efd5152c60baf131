package rollout

import (
	"errors"
	"slices"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/live/verify"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/repo/deliver"
	"github.com/tfrewire/tfrewire/internal/rewrite/adopt"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert"
	"github.com/tfrewire/tfrewire/internal/rewrite/move"
	"github.com/tfrewire/tfrewire/internal/rewrite/relocate"
)

// Outcome is what a run did with an environment.
type Outcome string

// The outcomes, as JSON spells them.
const (
	// Unchanged had nothing left to do.
	Unchanged Outcome = "unchanged"
	// Unverified was changed without real plans.
	Unverified Outcome = "unverified"
	Verified   Outcome = "verified"
	// Stopped did not pass, and is the last that was written.
	Stopped Outcome = "stopped"
	// Waiting has work, and comes after something that did not pass.
	Waiting Outcome = "waiting"
)

// Rollout is one run: planned, then perhaps verified, and then delivered. Its JSON is a contract.
type Rollout struct {
	// Resumed is the verdict on the rollout's unmerged commits that the run started from.
	Resumed *verify.Report `json:"resumed,omitempty"`
	// Turns are the environments from the first to the last that was asked for.
	Turns []*Turn `json:"environments"`
	workspace.Delivered
}

// Turn is one environment's part of a run.
type Turn struct {
	Environment
	Outcome Outcome `json:"outcome"`
	// Branch holds the turn, and Base is the branch that it is stacked on. Both are empty for an edit in place.
	Branch  string           `json:"branch,omitempty"`
	Base    string           `json:"base,omitempty"`
	Reused  bool             `json:"reused,omitempty"`
	Commits []deliver.Commit `json:"commits"`
	// Adopted are the units that are made of plain roots, and Left the roots that need a person.
	Adopted []adopt.Unit `json:"adopted,omitempty"`
	Left    []adopt.Left `json:"left,omitempty"`
	// Summary counts the lookups as they stood before, and Kept lists those that need a person.
	Summary workspace.Summary `json:"summary"`
	Kept    []convert.Row     `json:"kept"`
	Totals  convert.Totals    `json:"totals"`
	Moves   []relocate.Move   `json:"moves"`
	move.Values
	IgnoredReads    []move.IgnoredRead `json:"ignored_reads,omitempty"`
	FixedReferences []string           `json:"fixed_references,omitempty"`
	Mentions        []move.Mention     `json:"mentions,omitempty"`
	Diagnostics     diag.List          `json:"diagnostics"`
	Verification    *verify.Report     `json:"verification,omitempty"`

	plan          plan.Plan
	before, after *graph.Graph
	command       string
	releases      []*deliver.Release
	unpublish     []func() error
}

// HasWork reports whether the run changes the environment.
func (t *Turn) HasWork() bool { return !t.plan.Empty() }

func (t *Turn) noteConversion(g *graph.Graph, scope graph.Scope, result *convert.Result) {
	t.Summary, t.Totals = workspace.Summarise(g, scope, result.Rows), result.Totals
	t.Diagnostics = append(t.Diagnostics, result.Diagnostics...)
	t.Kept = slices.DeleteFunc(slices.Clone(result.Rows), func(row convert.Row) bool { return !row.NeedsPerson() })
}

// Passed reports whether no real plan has spoken against the run.
func (r *Rollout) Passed() bool {
	stopped := slices.ContainsFunc(r.Turns, func(t *Turn) bool { return t.Outcome == Stopped })
	return !stopped && (r.Resumed == nil || r.Resumed.Passed)
}

// NeedsPerson reports whether the run stopped, left a plain root, or kept a lookup that the config does not list.
func (r *Rollout) NeedsPerson() bool {
	return !r.Passed() || slices.ContainsFunc(r.Turns, func(t *Turn) bool { return len(t.Kept)+len(t.Left) > 0 })
}

// Messages gives what convert and relocate had to say about the environments that were reached, and their kept lookups.
func (r *Rollout) Messages() (messages diag.List, kept []convert.Row) {
	for _, t := range r.Turns {
		if t.Outcome != Waiting {
			messages = append(messages, t.Diagnostics...)
			kept = append(kept, t.Kept...)
		}
	}
	return messages.Sorted(), kept
}

// LeftRoots lists the plain roots that were not adopted, in the environments that were reached.
func (r *Rollout) LeftRoots() []adopt.Left {
	var left []adopt.Left
	for _, t := range r.Turns {
		if t.Outcome != Waiting {
			left = append(left, t.Left...)
		}
	}
	return left
}

// unpublish takes back the versions of modules that no delivered environment points to.
func (r *Rollout) unpublish() error {
	var failures []error
	for _, t := range slices.Backward(r.Turns) {
		for _, undo := range slices.Backward(t.unpublish) {
			failures = append(failures, undo())
		}
		t.unpublish = nil
	}
	return errors.Join(failures...)
}
