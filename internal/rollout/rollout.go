package rollout

import (
	"errors"
	"slices"

	"github.com/tfrewire/tfrewire/internal/convert"
	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/git"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/plan"
	"github.com/tfrewire/tfrewire/internal/relocate"
	"github.com/tfrewire/tfrewire/internal/report"
	"github.com/tfrewire/tfrewire/internal/verify"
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

// Rollout is one run: planned, then perhaps verified, and then delivered.
type Rollout struct {
	// Resumed is the verdict on the rollout's unmerged commits that the run started from.
	Resumed *verify.Report `json:"resumed,omitempty"`
	// Legs are the environments from the first to the last that was asked for.
	Legs []*Leg `json:"environments"`
}

// Leg is one environment's part of a run.
type Leg struct {
	Environment
	Outcome Outcome `json:"outcome"`
	// Branch holds the leg, and Base is the branch that it is stacked on. Both are empty for an edit in place.
	Branch  string       `json:"branch,omitempty"`
	Base    string       `json:"base,omitempty"`
	Reused  bool         `json:"reused,omitempty"`
	Commits []git.Commit `json:"commits"`
	// Summary counts the lookups as they stood before, and Kept lists those that need a person.
	Summary      report.Summary         `json:"summary"`
	Kept         []convert.Row          `json:"kept"`
	Totals       convert.Totals         `json:"totals"`
	Moves        []relocate.Move        `json:"moves"`
	IgnoredReads []relocate.IgnoredRead `json:"ignored_reads,omitempty"`
	Mentions     []relocate.Mention     `json:"mentions,omitempty"`
	Diagnostics  diag.List              `json:"diagnostics"`
	Verification *verify.Report         `json:"verification,omitempty"`

	plan          plan.Plan
	before, after *graph.Graph
	command       string
	releases      []*git.Release
	unpublish     []func() error
}

func (l *Leg) hasWork() bool { return !l.plan.Empty() }

func (l *Leg) noteConversion(g *graph.Graph, scope graph.Scope, result *convert.Result) {
	l.Summary, l.Totals, l.Diagnostics = report.Summarise(g, scope, result.Rows), result.Totals, result.Diagnostics
	l.Kept = slices.DeleteFunc(slices.Clone(result.Rows), func(row convert.Row) bool { return !row.NeedsPerson() })
}

// Passed reports whether no real plan has spoken against the run.
func (r *Rollout) Passed() bool {
	return (r.Resumed == nil || r.Resumed.Passed) && !slices.ContainsFunc(r.Legs, func(l *Leg) bool { return l.Outcome == Stopped })
}

// NeedsPerson reports whether the run stopped, or kept a lookup that the config does not list.
func (r *Rollout) NeedsPerson() bool {
	return !r.Passed() || slices.ContainsFunc(r.Legs, func(l *Leg) bool { return len(l.Kept) > 0 })
}

// Messages gives what convert and relocate had to say about the environments that were reached, and their kept lookups.
func (r *Rollout) Messages() (messages diag.List, kept []convert.Row) {
	for _, l := range r.Legs {
		if l.Outcome != Waiting {
			messages, kept = append(messages, l.Diagnostics...), append(kept, l.Kept...)
		}
	}
	return messages.Sorted(), kept
}

// Form is how a rollout is written.
type Form uint8

// The forms.
const (
	// Stacked gives each environment a branch on top of the one before.
	Stacked Form = iota
	// OneBranch puts all on one branch.
	OneBranch
	// InPlace edits the files. It leaves out an environment that did not pass, which no commit would mark for the next run.
	InPlace
)

// Stack is what there is to write.
type Stack struct {
	Plan plan.Plan
	// Below are the branches under the top one, which Branch and Command describe.
	Below           []git.Layer
	Branch, Command string
	Releases        []*git.Release

	legs []*Leg
}

// Stack gives the work of the environments that have not been ruled out.
func (r *Rollout) Stack(form Form) Stack {
	s := Stack{Branch: r.Legs[len(r.Legs)-1].Environment.Branch()}
	for _, l := range r.Legs {
		if !l.hasWork() || l.Outcome == Waiting || l.Outcome == Stopped && form == InPlace {
			continue
		}
		if len(s.legs) > 0 && form == Stacked {
			s.Below = append(s.Below, git.Layer{Steps: len(s.legs[len(s.legs)-1].plan.Steps), Branch: git.BranchName{Name: s.Branch}, Command: s.Command})
		}
		s.Plan, s.Branch, s.Command, s.legs = join(s.Plan, l.plan), l.Environment.Branch(), l.command, append(s.legs, l)
		for _, release := range l.releases {
			if !slices.ContainsFunc(s.Releases, func(earlier *git.Release) bool { return sameVersion(earlier, release) }) {
				s.Releases = append(s.Releases, release)
			}
		}
	}
	return s
}

// sameVersion holds where two environments pin one new version of a module.
func sameVersion(a, b *git.Release) bool {
	return a.Dir == b.Dir && (a.Tip == b.Tip || a.Tag != "" && a.Tag == b.Tag)
}

// Delivered tells each leg where it went, starting from the branch and the commit of from.
func (s Stack) Delivered(result git.Result, from git.Base) {
	layers, rest := result.Below, result.Commits
	for i, l := range s.legs {
		if l.unpublish = nil; l.Verification != nil && result.Branch != "" {
			l.Verification.Base = from
		}
		own := git.Stacked{Branch: result.Branch, Reused: result.Reused, Commits: rest}
		if i < len(layers) {
			own = layers[i]
		} else if i < len(s.legs)-1 {
			own.Commits = rest[:min(len(rest), len(l.plan.Steps))]
		}
		if len(own.Commits) == 0 {
			continue
		}
		l.Branch, l.Reused, l.Commits, rest = own.Branch, own.Reused, own.Commits, rest[len(own.Commits):]
		if l.Branch != from.Ref {
			l.Base = from.Ref
		}
		from = git.Base{Ref: l.Branch, Commit: l.Commits[len(l.Commits)-1].Hash}
	}
}

// Close takes back the versions of pinned modules that no delivered environment points to.
func (r *Rollout) Close() error {
	var failures []error
	for _, l := range slices.Backward(r.Legs) {
		for _, undo := range slices.Backward(l.unpublish) {
			failures = append(failures, undo())
		}
		l.unpublish = nil
	}
	return errors.Join(failures...)
}
