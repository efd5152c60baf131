package statemove

import (
	"context"

	"github.com/tfrewire/tfrewire/internal/live/statestore"
)

// move copies every workspace that needs it. Nothing is written unless all of them can be.
func (t *transfer) move(ctx context.Context) error {
	pairs, err := t.readAll(ctx)
	if err != nil {
		return err
	}
	t.sources = map[string]statestore.Document{}
	if !t.pinned() && allRetired(pairs) {
		t.Status = Retired
	}
	for _, p := range pairs {
		if err := t.settle(ctx, p); err != nil {
			return err
		}
	}
	t.files = t.to.Changes()
	switch {
	case t.pinned() && t.written > 0:
		t.Status = Moved
	case t.pinned():
		t.Status = NoState
	case t.written > 0:
		t.Status = CaughtUp
	}
	if t.to.Adjusted() {
		// The unit as it is written has yet to read the copy.
		t.provedAmong = 0
	}
	return nil
}

// settle brings one workspace's copy up to its source, and notes that in the record.
func (t *transfer) settle(ctx context.Context, p pair) error {
	recorded := t.copied.Workspaces[p.workspace]
	isRecorded := p.source.Vacant() || recorded.Digest == p.source.Snapshot().Digest
	if !t.pinned() && p.verdict == settled && isRecorded {
		return nil
	}
	// A first apply holds its lock before it has written any state, so even an empty key is asked.
	for _, side := range []*statestore.Store{t.from, t.to} {
		if err := side.RequireUnlocked(ctx, p.workspace); err != nil {
			return err
		}
	}
	if err := t.to.KeepLike(t.from, p.workspace); err != nil {
		return err
	}
	if p.verdict != settled {
		if err := t.write(ctx, p); err != nil {
			return err
		}
	}
	if err := t.requireUnchanged(ctx, p); err != nil {
		return err
	}
	if !p.source.Vacant() {
		t.copied.Workspaces[p.workspace] = p.source.Snapshot()
		t.sources[p.workspace] = p.source.Unmarked()
		t.written++
	}
	return nil
}

// write pushes the source, and reads it back.
func (t *transfer) write(ctx context.Context, p pair) error {
	if err := t.journal().Add(p.workspace, p.source.Snapshot().Digest); err != nil {
		return err
	}
	state := p.source
	if state.Retired {
		// The copy was lost after the source was retired. The new one must not refuse plans.
		restored, err := state.Restore()
		if err != nil {
			return err
		}
		state = restored
	}
	if p.verdict == fresh {
		// Terraform itself refuses a state that somebody put there meanwhile.
		if err := t.to.Push(ctx, p.workspace, state); err != nil {
			return err
		}
	}
	found, err := t.to.Pull(ctx, p.workspace)
	if err != nil {
		return err
	}
	// A remote backend gives a first push a lineage of its own, and keeps that of a second.
	isOurs := found.SameContent(state) || p.verdict == behind && found.SameContent(p.copy)
	if isOurs && !found.Same(state) {
		if err := t.to.Overwrite(ctx, p.workspace, state); err != nil {
			return err
		}
		found, err = t.to.Pull(ctx, p.workspace)
		if err != nil {
			return err
		}
	}
	if !found.Same(state) {
		return statusError{Occupied, t.To + in(p.workspace) + " does not read back as it was written, " +
			"so something else may be writing to it. Run state move again."}
	}
	return nil
}

// requireUnchanged finds an apply that began during the copy.
func (t *transfer) requireUnchanged(ctx context.Context, p pair) error {
	if p.verdict != settled {
		if err := t.from.RequireUnlocked(ctx, p.workspace); err != nil {
			return err
		}
	}
	again, err := t.from.Pull(ctx, p.workspace)
	if err == nil && !again.Same(p.source) && (!again.Vacant() || !p.source.Vacant()) {
		return statusError{Stale, t.From + in(p.workspace) + " changed during the copy. Run state move again."}
	}
	return err
}
