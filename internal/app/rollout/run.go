package rollout

import (
	"cmp"
	"context"
	"errors"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/repo/deliver"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

// Options say how far a rollout goes, and how each environment is converted, relocated and verified.
type Options struct {
	// Through names the last environment. Empty means the last of the config.
	Through string
	// Next stops after the first environment that has work.
	Next    bool
	Convert workspace.ConvertOptions

	// Adopt says whether the environments' plain roots are adopted first. If nil, those of an environment are
	// where it has no unit, or an adopted one.
	Adopt *bool

	NoRelocate bool
	GlobalDir  *string
	// WireRegion has each relocation also make the providers and the inputs follow region.hcl.
	WireRegion bool
	// FixReferences has each relocation also rewrite code owners and CI files.
	FixReferences bool

	NoVerify bool
	Verify   workspace.VerifyOptions
	// VerifyOwnUnits leaves out the affected units of other environments.
	VerifyOwnUnits bool

	// Command spells the command that takes a rollout through the named environment.
	Command func(environment string) string
}

// Run plans every environment, verifies them in turn, and delivers those that were reached.
func Run(
	ctx context.Context, w *workspace.Workspace, options Options, write workspace.WriteOptions,
) (r *Rollout, err error) {
	p, err := newPlanner(ctx, w, options, write)
	if err != nil {
		return nil, err
	}
	v := verifier{ownUnits: options.VerifyOwnUnits, branch: write.Branch}
	if v.Options, err = w.ResolveVerify(options.Verify); err != nil {
		return nil, err
	}
	if err := w.RequireClean(write); err != nil {
		return nil, err
	}
	if r, err = p.plan(ctx); err != nil {
		return nil, err
	}
	defer func() {
		if failed := r.unpublish(); failed != nil {
			err = errors.Join(err, failed)
		}
	}()

	if !write.DryRun && !options.NoVerify {
		// Whatever would refuse the delivery must do so before an hour of plans.
		whole := r.stack(w, write)
		rehearsed, err := whole.change.Rehearse(ctx, whole.write)
		if err != nil {
			return r, err
		}
		v.copies = rehearsed.Copies
		if err := v.verify(ctx, r); err != nil {
			return r, err
		}
	}
	return r, r.deliver(ctx, w, write)
}

func (r *Rollout) deliver(ctx context.Context, w *workspace.Workspace, write workspace.WriteOptions) (err error) {
	s := r.stack(w, write)
	if !r.Passed() && s.change.Plan.Empty() {
		// It was stopped before its first change.
		r.Result = deliver.Result{Commits: []deliver.Commit{}, Files: []deliver.FileChange{}}
		return nil
	}
	if r.Delivered, err = s.change.Deliver(ctx, s.write); err != nil {
		return err
	}
	checkout := w.Checkout()
	s.record(r.Result, git.Base{Ref: cmp.Or(checkout.Branch(), checkout.Head()), Commit: checkout.Head()})
	return nil
}
