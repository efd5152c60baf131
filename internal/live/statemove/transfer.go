package statemove

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tfrewire/tfrewire/internal/live/statestore"
	"github.com/tfrewire/tfrewire/internal/model/backend"
)

// statusError gives a unit a status other than Failed.
type statusError struct {
	status Status
	detail string
}

func (e statusError) Error() string { return e.detail }

// transfer is the work on one job's two keys.
type transfer struct {
	*job
	*session
	worker *statestore.Worker
	// unpinnedVersion is the repository as it is to be committed.
	unpinnedVersion *statestore.Version
	from, to        *statestore.Store
}

func (t *transfer) journal() statestore.Journal {
	return statestore.JournalOf(t.options.Checkout.GitDir, t.To)
}

// run does the work, and turns its error into the job's status.
func (t *transfer) run(ctx context.Context, work step) {
	ctx, cancel := t.options.limit(ctx)
	defer cancel()
	err := work(t, ctx)
	if locked, ok := errors.AsType[*statestore.LockedError](err); ok {
		err = statusError{Locked, locked.Error()}
	}
	if stop, ok := errors.AsType[statusError](err); ok {
		t.Status, t.Detail = stop.status, stop.detail
	} else if err != nil {
		t.Status, t.Detail, t.failure = Failed, err.Error(), err
	}
}

// workspaces lists those whose state is at another place under the new key.
func (t *transfer) workspaces(ctx context.Context) ([]string, error) {
	names, err := t.from.Workspaces(ctx)
	if t.from.Hosted() {
		if len(names) > 1 {
			return nil, statusError{Blocked, "The backend selects several workspaces by prefix or tags. " +
				"Rename them there, and remove the pin by hand."}
		}
		return []string{backend.DefaultWorkspace}, err
	}
	names = slices.AppendSeq(append(names, backend.DefaultWorkspace), maps.Keys(t.copied.Workspaces))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(workspace string) bool {
		return t.to != nil && t.from.SharesFile(t.to, workspace)
	}), err
}

// pair is both sides of one workspace.
type pair struct {
	workspace    string
	source, copy statestore.Document
	verdict      verdict
}

func (t *transfer) read(ctx context.Context, workspace string) (pair, error) {
	source, err := t.from.Pull(ctx, workspace)
	if err != nil {
		return pair{}, err
	}
	destination, err := t.to.Pull(ctx, workspace)
	if err != nil {
		return pair{}, err
	}
	past := history{
		pinned:   t.pinned(),
		recorded: t.copied.Workspaces[workspace].Digest,
		pushed:   t.journal().Digests(workspace),
	}
	if t.earlier != nil && t.earlier.From == t.To {
		// The unit is moving back to a key that it left, where its old state may still lie.
		past.pushed[t.earlier.Workspaces[workspace].Digest] = true
	}
	return pair{workspace: workspace, source: source, copy: destination, verdict: judge(source, destination, past)}, nil
}

func (t *transfer) conflict(p pair) error {
	if t.pinned() && p.source.Retired {
		return statusError{Blocked, t.From + in(p.workspace) + " is retired, so its resources are in another state. " +
			"If that is this unit's, and you went back, run state retire --undo."}
	}
	if t.pinned() {
		return statusError{Occupied, t.To + in(p.workspace) + " holds a different state, which was left as it is. " +
			"Find out whose it is, and remove it or change the key."}
	}
	return statusError{Diverged, fmt.Sprintf(
		"Both keys%s have changed since the copy (serial %d at the old, %d at the new), and neither was touched. "+
			"Import into the new state what only the old one has, and then delete the old one.",
		in(p.workspace), p.source.Serial, p.copy.Serial)}
}

func in(workspace string) string {
	if workspace == backend.DefaultWorkspace {
		return ""
	}
	return " in the workspace " + workspace
}

// check says whether the copy still holds all that the source does.
func (t *transfer) check(ctx context.Context) error {
	pairs, err := t.readCurrent(ctx)
	if allRetired(pairs) {
		t.Status = Retired
	}
	return err
}

// allRetired reports whether the old key holds states, and none that could be planned.
func allRetired(pairs []pair) bool {
	held := slices.DeleteFunc(slices.Clone(pairs), func(p pair) bool { return p.source.Vacant() })
	return len(held) > 0 && !slices.ContainsFunc(held, func(p pair) bool { return !p.source.Retired })
}

// readCurrent reads both keys, and requires that the new one needs nothing from the old.
func (t *transfer) readCurrent(ctx context.Context) ([]pair, error) {
	if t.split != nil {
		return t.readDivided(ctx)
	}
	pairs, err := t.readAll(ctx)
	if err != nil {
		return nil, err
	}
	return pairs, t.requireSettled(pairs)
}

func (t *transfer) requireSettled(pairs []pair) error {
	for _, p := range pairs {
		if p.verdict == fresh {
			return statusError{Stale, "The new key" + in(p.workspace) + " holds no state, and the old one does. " +
				"Run state move again."}
		}
		if p.verdict == behind {
			return statusError{Stale, fmt.Sprintf(
				"The old key%s was applied to after the copy (serial %d, copied at %d). "+
					"Run state move again to catch up.",
				in(p.workspace), p.source.Serial, t.copied.Workspaces[p.workspace].Serial)}
		}
	}
	return nil
}

// readAll opens both keys, and reads every workspace. A conflict in any is an error.
func (t *transfer) readAll(ctx context.Context) ([]pair, error) {
	if err := t.open(ctx); err != nil {
		return nil, err
	}
	workspaces, err := t.workspaces(ctx)
	if err != nil {
		return nil, err
	}
	var pairs []pair
	for _, workspace := range workspaces {
		p, err := t.read(ctx, workspace)
		if err != nil {
			return nil, err
		}
		if p.verdict == conflict {
			return nil, t.conflict(p)
		}
		pairs = append(pairs, p)
		if workspace != backend.DefaultWorkspace && !p.source.Vacant() {
			t.Workspaces = append(t.Workspaces, workspace)
		}
	}
	return pairs, nil
}
