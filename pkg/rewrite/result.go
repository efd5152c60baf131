package rewrite

import (
	"context"
	"slices"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/pkg/graph"
)

// Result is a checked plan, and what a person should know of it. Its fields are for reading: its methods do not
// see a change to them.
//
// Diff, Apply and Commit read the repository and plan again. If that gives other changes, they refuse with the
// code "stale-plan". For a result that was planned on the graph of After, they include the earlier results that
// are not in the checkout yet.
type Result struct {
	Steps []PlannedStep
	// Copies are the files outside version control that are copied with the steps. The originals stay.
	Copies []Copy
	// Diagnostics are the warnings and notes, such as that a producer must be applied first.
	Diagnostics []graph.Diagnostic
	// Lookups are those in the scope of a conversion, as they stand before it. Kept are the ones that stay.
	Lookups []Verdict
	Kept    []Kept
	// Moves are the units that a relocation or a move takes elsewhere.
	Moves []Move
	// Permanent are the repairs that they leave for good.
	Permanent []PermanentRepair
	// FixedReferences are the files of code owners and of CI that follow them.
	FixedReferences []string
	// Adopted are the units that an adoption makes, and Left the roots that it leaves alone.
	Adopted []Adopted
	Left    []LeftRoot
	// UnitCopies are the units of a new region. ApplyOrder groups them so that each group needs only those before it.
	UnitCopies []UnitCopy
	ApplyOrder [][]string
	// Findings must be settled before those are applied, such as a bucket's name that two regions would claim.
	Findings []graph.Diagnostic
	// Unwired are the units that were to get their region from their directory, and are not known to.
	Unwired []string

	proposal *workspace.Proposal
}

// PlannedStep is a Step, with the rest of what its commit says.
type PlannedStep struct {
	Step
	// Kind is the commit's Tfrewire-Step trailer, such as "bridge" or "move". docs/git.md lists them.
	Kind string
	Body string
}

func newResult(w *workspace.Workspace, verb workspace.Verb, change workspace.Change) *Result {
	result := &Result{proposal: w.Propose(verb, change)}
	for _, step := range change.Plan.Steps {
		planned := PlannedStep{Step: Step{Title: step.Title}, Kind: string(step.Kind), Body: step.Body}
		for _, file := range step.Changes {
			planned.Changes = append(planned.Changes, Change{
				Path: file.Path,
				From: file.From,
				// The graph shares these bytes.
				Content: slices.Clone(file.Data),
				Link:    file.Link,
				Delete:  file.Delete,
			})
		}
		result.Steps = append(result.Steps, planned)
	}
	for _, file := range change.Plan.Copies {
		result.Copies = append(result.Copies, Copy{From: file.From, To: file.To})
	}
	return result
}

// After evaluates the repository as the result would leave it, for the next verb. It writes nothing.
func (r *Result) After(ctx context.Context) (*graph.Graph, error) {
	w, err := r.proposal.After(ctx)
	return (*graph.Graph)(w), workspace.Itemise(err)
}

// Diff gives the net change to the work tree, as `git apply` reads it. It writes nothing.
func (r *Result) Diff(ctx context.Context) (string, error) {
	done, err := r.proposal.Deliver(ctx, workspace.Preview)
	return done.Diff, workspace.Itemise(err)
}

// Apply edits the files in place, all of them or none. It works outside git.
func (r *Result) Apply(ctx context.Context) (*Delivery, error) {
	return r.deliver(ctx, workspace.WriteOptions{NoCommit: true})
}

// CommitOptions say where the commits go.
type CommitOptions struct {
	// Branch is by default the one that the command would use.
	Branch string
	// NoSwitch stays on the current branch.
	NoSwitch bool
}

// Commit makes one commit for each step, on a branch, and switches to it. It needs a clean checkout.
func (r *Result) Commit(ctx context.Context, options CommitOptions) (*Delivery, error) {
	return r.deliver(ctx, workspace.WriteOptions{Branch: options.Branch, NoSwitch: options.NoSwitch})
}

// Delivery is what Apply or Commit wrote. Nothing is pushed.
type Delivery struct {
	// Branch is empty where no commit was made. Commits are hashes, oldest first.
	Branch  string
	Commits []string
	// Releases must be pushed before Branch, in this order.
	Releases []Release
	Warnings []graph.Diagnostic
}

// Release is a new version of the modules in the clone Dir. Its Tag may be empty, and so may its Branch.
type Release struct{ Dir, Branch, Tag, Commit string }

func (r *Result) deliver(ctx context.Context, write workspace.WriteOptions) (*Delivery, error) {
	done, err := r.proposal.Deliver(ctx, write)
	if err != nil {
		return nil, workspace.Itemise(err)
	}
	delivery := &Delivery{Branch: done.Branch, Warnings: done.Warnings}
	for _, commit := range done.Commits {
		delivery.Commits = append(delivery.Commits, commit.Hash)
	}
	for _, made := range done.Releases {
		release := Release{Dir: made.Dir, Branch: made.Branch, Tag: made.Tag, Commit: made.Tip}
		delivery.Releases = append(delivery.Releases, release)
	}
	return delivery, nil
}
