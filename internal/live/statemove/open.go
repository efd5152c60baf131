package statemove

import (
	"context"
	"fmt"
	"maps"
	"os"

	"github.com/tfrewire/tfrewire/internal/live/statestore"
	"github.com/tfrewire/tfrewire/internal/model/backend"
)

// open reaches both keys. It stops with the status SameKey where they are one.
func (t *transfer) open(ctx context.Context) error {
	if t.split != nil {
		_, err := t.openDivided(ctx)
		return err
	}
	var err error
	if t.pinned() {
		err = t.openPinned(ctx)
	} else {
		err = t.openCopied(ctx)
	}
	if err != nil {
		return err
	}
	from, to := t.from.Location, t.to.Location
	switch {
	case t.from.SameKey(t.to):
		return statusError{SameKey, ""}
	case from.Compare(to) == backend.Undecided && len(from.Unknowns()) == 0:
		return statusError{Blocked, fmt.Sprintf(
			"%s and %s may be two spellings of one state. Give the unit a key that differs, or remove its pin by hand.",
			from, to)}
	}
	return nil
}

// openPinned opens the unit as it is, and as it is without its pin.
func (t *transfer) openPinned(ctx context.Context) error {
	var err error
	t.from, err = t.worker.Open(ctx, statestore.Target{Version: t.current, Unit: t.unit, Env: t.Env})
	if err != nil {
		return err
	}
	if err := t.removeCutShort(); err != nil {
		return err
	}
	t.to, err = t.worker.Open(ctx, statestore.Target{Version: t.unpinnedVersion, Unit: t.next, Env: t.Env})
	if err != nil {
		return err
	}

	// The record keeps a placeholder for what is not known offline, which may be a secret. It takes Terragrunt's
	// values only where it could not lead back to the old key otherwise, as when a command chooses the whole key.
	former, err := t.to.Settings.Translated(t.copied.Settings, false)
	if err != nil || !former.Equal(t.from.Settings) {
		t.From, t.To = t.from.Location.String(), t.to.Location.String()
		t.copied.From, t.copied.To = t.From, t.To
		t.copied.Settings = t.from.Settings.ChangesTo(t.to.Settings)
	}
	return nil
}

// removeCutShort clears away the start of a local copy, which a full disk left and init would fail on.
func (t *transfer) removeCutShort() error {
	to := t.next.Location
	if to.Backend != "local" || len(to.Unknowns()) > 0 {
		return nil
	}
	files := t.graph.Tree
	if files.Tracked(to.Key) && t.options.Checkout.InGit() {
		return nil
	}
	if !statestore.CutShort(files.Abs(to.Key), files.Abs(t.from.Location.Key)) {
		return nil
	}
	return os.Remove(files.Abs(to.Key))
}

// openCopied opens the unit, and the key that the record says it had.
func (t *transfer) openCopied(ctx context.Context) error {
	var err error
	t.to, err = t.worker.Open(ctx, statestore.Target{Version: t.current, Unit: t.unit, Env: t.Env})
	if err != nil {
		return err
	}
	if t.unit.Location.String() != t.To && !describes(t.copied, t.to.Location) {
		return statusError{Blocked, foreignRecord(t.copied, t.to.Location)}
	}
	former, err := t.to.Settings.Translated(t.copied.Settings, false)
	if err != nil {
		return statusError{Blocked, foreignRecord(t.copied, t.to.Location)}
	}
	if former.Equal(t.to.Settings) {
		t.from = t.to
		return nil
	}
	t.from, err = t.to.Elsewhere(ctx, former)
	return err
}

// prove reads a unit's copies again, as the commit would have it.
func (t *transfer) prove(ctx context.Context) error {
	target := statestore.Target{Version: t.unpinnedVersion, Unit: t.next, Env: t.Env, AsWritten: true}
	sources := maps.Clone(t.sources)
	if workspace := target.Workspace(t.options.Env); workspace != "" {
		// TF_WORKSPACE keeps the unit from the others.
		maps.DeleteFunc(sources, func(name string, _ statestore.Document) bool { return name != workspace })
	}
	if len(sources) == 0 {
		return nil
	}
	store, err := t.worker.Open(ctx, target)
	if err != nil {
		return err
	}
	for workspace, source := range sources {
		found, err := store.Pull(ctx, workspace)
		if err != nil {
			return err
		}
		if !found.Same(source) {
			return statusError{Failed, "Without its pin, the unit does not read the copy" + in(workspace) +
				", so the pin stays. Run state move again."}
		}
	}
	return nil
}
