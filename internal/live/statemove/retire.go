package statemove

import (
	"context"
	"fmt"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/live/statestore"
	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// RetireOptions say what Retire does.
type RetireOptions struct {
	// Undo takes the marker out again.
	Undo bool
	// DryRun reads the states, and writes none.
	DryRun bool
}

// Retire marks each old state whose copy is current, so that every plan of it fails and names the new place.
// It changes nothing in the repository.
func Retire(ctx context.Context, g *graph.Graph, options Options, retire RetireOptions) (Result, error) {
	jobs, err := surveyOldKeys(g, options)
	if err != nil {
		return Result{}, err
	}
	var open []*job
	for _, j := range jobs {
		switch {
		case retire.Undo && !j.unreachable:
			// Whatever else is amiss, the way back is open. A revert brings the pin back to a retired state.
			j.Detail = ""
			open = append(open, j)
		case j.pinned():
			j.block("The unit still uses the old key. Run state move, and merge its commit first.")
		case j.Status != Blocked:
			open = append(open, j)
		}
	}
	title, work := "Retiring states", (*transfer).retire
	if retire.Undo {
		title, work = "Restoring states", (*transfer).restore
	}
	err = onEach(ctx, g, options, title, open, func(t *transfer, ctx context.Context) error {
		return work(t, ctx, retire.DryRun)
	})
	return Result{Environment: options.scope(), Units: rows(jobs), Diagnostics: diag.List{}}, err
}

// retire marks every workspace of the old key. Nothing is written unless all of them can be.
func (t *transfer) retire(ctx context.Context, dryRun bool) error {
	pairs, err := t.readCurrent(ctx)
	if err != nil {
		return err
	}
	t.Status = NoState
	next := map[string]statestore.Document{}
	for _, p := range pairs {
		if p.source.Vacant() {
			continue
		}
		t.Status = Retired
		if p.source.Retired {
			continue
		}
		if name, tracked := t.from.Tracked(p.workspace); tracked {
			return statusError{Blocked, fmt.Sprintf("Git tracks %s, so a stale branch has a copy that no marker "+
				"reaches. Remove the file with git rm: an apply to it then conflicts in the merge.", name)}
		}
		next[p.workspace], err = p.source.Retire(t.Unit, t.To+in(p.workspace))
		if err != nil {
			return err
		}
	}
	return t.rewriteSources(ctx, next, dryRun)
}

// restore takes the marker out of every workspace of the old key.
func (t *transfer) restore(ctx context.Context, dryRun bool) error {
	var err error
	if t.pinned() {
		t.Status = Pinned
		t.from, err = t.worker.Open(ctx, statestore.Target{Version: t.current, Unit: t.unit, Env: t.Env})
	} else {
		t.Status = NotRetired
		err = t.open(ctx)
	}
	if err != nil {
		return err
	}
	workspaces, err := t.workspaces(ctx)
	if err != nil {
		return err
	}
	next := map[string]statestore.Document{}
	for _, workspace := range workspaces {
		source, err := t.from.Pull(ctx, workspace)
		if err == nil && source.Retired {
			t.Status = Restored
			next[workspace], err = source.Restore()
		}
		if err != nil {
			return err
		}
	}
	return t.rewriteSources(ctx, next, dryRun)
}

// rewriteSources pushes the next version of old states, by workspace, and reads each back.
func (t *transfer) rewriteSources(ctx context.Context, next map[string]statestore.Document, dryRun bool) error {
	for workspace := range next {
		if err := t.from.RequireUnlocked(ctx, workspace); err != nil {
			return err
		}
	}
	if dryRun && len(next) > 0 {
		t.Status = Ready
		return nil
	}
	for workspace, state := range next {
		if err := t.from.Push(ctx, workspace, state); err != nil {
			return err
		}
		found, err := t.from.Pull(ctx, workspace)
		if err != nil {
			return err
		}
		if !found.Same(state) {
			return statusError{Stale, t.From + in(workspace) + " does not read back as it was written, " +
				"so something else may be writing to it. Run state check."}
		}
	}
	return nil
}
