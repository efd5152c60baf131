package workspace

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
)

// Verb plans a change to a workspace.
type Verb func(ctx context.Context, w *Workspace, write WriteOptions) (Change, error)

// Proposal is a change that was planned without the lock, for a program that decides later what to do with it.
//
// Any file may change in the meantime, and the proof with it: a new caller of a module needs the block that the plan
// removes. So a proposal is delivered by planning it again under the lock, and only if that gives the same plan.
type Proposal struct {
	on     *Workspace
	verb   Verb
	change Change
}

// Preview are the options that a proposal is first planned with. They write nothing, and need no clean checkout.
var Preview = WriteOptions{DryRun: true, NoCommit: true}

// Propose keeps the change that verb gave for w with the options Preview.
func (w *Workspace) Propose(verb Verb, change Change) *Proposal {
	return &Proposal{on: w, verb: verb, change: change}
}

// After evaluates the repository as the proposal would leave it, in memory, for the next verb.
func (p *Proposal) After(ctx context.Context) (*Workspace, error) {
	view, err := cmp.Or(p.change.released, p.on.view).After(ctx, p.change.Plan)
	if err != nil {
		return nil, err
	}
	return &Workspace{options: p.on.options, checkout: p.on.checkout, view: view, earlier: p}, nil
}

// chain lists the proposals that lead from the checkout to this one, in order. It is empty for nil.
func (p *Proposal) chain() []*Proposal {
	if p == nil {
		return nil
	}
	return append(p.on.earlier.chain(), p)
}

// releases reports whether the chain makes a new version of another repository.
func (p *Proposal) releases() bool {
	return slices.ContainsFunc(p.chain(), func(each *Proposal) bool { return len(each.change.Releases) > 0 })
}

// Deliver carries out the proposal, after those that it was planned on. One that is in the checkout already has
// nothing left to do.
func (p *Proposal) Deliver(ctx context.Context, write WriteOptions) (Delivered, error) {
	options := *p.on.options
	if !write.DryRun {
		options.InPlace = write.NoCommit
	}
	hold, err := Lock(ctx, options.Dir, write)
	if err != nil {
		return Delivered{}, err
	}
	defer hold.Release()
	w, err := Open(ctx, options)
	if err != nil {
		return Delivered{}, err
	}

	whole := w.NewChange(plan.Plan{}, p.change.Branch)
	for _, proposed := range p.chain() {
		change, err := proposed.verb(ctx, w, write)
		if err != nil {
			return Delivered{}, err
		}
		if !change.Plan.Empty() && !samePlan(change.Plan, proposed.change.Plan) {
			return Delivered{}, errStale
		}
		whole.Plan = plan.Join(whole.Plan, change.Plan)
		whole.Releases = append(whole.Releases, change.Releases...)
		if proposed == p {
			break
		}
		if w, err = w.Propose(proposed.verb, change).After(ctx); err != nil {
			return Delivered{}, err
		}
	}
	return whole.Deliver(ctx, write)
}

var errStale = diag.Errorf("stale-plan", "The plan does not fit the repository",
	"Planning it again gives other changes, so nothing was written. Load the repository again, and make a new plan. "+
		"Where git does not track all the code, load it with InPlace for Apply, and without for Commit.")

func samePlan(a, b plan.Plan) bool {
	sameChange := func(a, b tree.Change) bool {
		return a.Path == b.Path && a.From == b.From && a.Link == b.Link && a.Delete == b.Delete &&
			bytes.Equal(a.Data, b.Data)
	}
	sameStep := func(a, b plan.Step) bool { return slices.EqualFunc(a.Changes, b.Changes, sameChange) }
	return slices.Equal(a.Copies, b.Copies) && slices.EqualFunc(a.Steps, b.Steps, sameStep)
}
