package workspace

import (
	"context"

	"github.com/tfrewire/tfrewire/internal/live/statemove"
)

// StateOptions say whose states are moved or checked, and how.
type StateOptions struct {
	ToolOptions
	// Environment is a path or a name, or "" for every unit in scope.
	Environment string
	// AssumeNoReaders moves a state although something that cannot be seen might read its old key.
	AssumeNoReaders bool
	// RepointLookups edits the lookups of an old key to read the new one, in the commit that removes its pin.
	RepointLookups bool
	// Each holds all the values that have a state, for the environment variables that keys are built from.
	Each map[string][]string
}

// MoveStates copies the pinned states to their new keys, and delivers the removal of their pins.
// A dry run contacts no backend, and gives no diff.
func (w *Workspace) MoveStates(
	ctx context.Context, options StateOptions, write WriteOptions,
) (statemove.Result, Delivered, error) {
	resolved, err := w.resolveStates(options)
	if err != nil {
		return statemove.Result{}, Delivered{}, err
	}
	preview, err := statemove.Preview(w.Graph(), resolved)
	if err != nil {
		return preview, Delivered{}, err
	}

	// Whatever would refuse the commit must do so before any state is copied.
	branch := defaultBranch("state-move")
	if resolved.Environment != "" {
		branch = defaultBranch("state-move", resolved.Environment)
	}
	rehearsed, err := w.NewChange(preview.Plan, branch).Rehearse(ctx, write)
	if err != nil && !mayHoldResult(err, write) {
		return preview, Delivered{}, err
	}
	if write.DryRun {
		rehearsed.DryRun = true
		return preview, Delivered{Result: rehearsed}, nil
	}

	moved, err := statemove.Move(ctx, w.Graph(), resolved)
	if err != nil {
		return moved, Delivered{}, err
	}
	done, err := w.NewChange(moved.Plan, branch).Deliver(ctx, write)
	return moved, done, err
}

// mayHoldResult reports whether a rehearsal failed only because the branch that was asked for exists. An earlier run
// may have left this very result there, which only the real plan, with the states' digests, can tell.
func mayHoldResult(err error, write WriteOptions) bool {
	return hasCode(err, "branch-taken") && write.Branch != ""
}

// CheckStates finds the states whose old key was applied to after the copy.
func (w *Workspace) CheckStates(ctx context.Context, options StateOptions) (statemove.Result, error) {
	resolved, err := w.resolveStates(options)
	if err != nil {
		return statemove.Result{}, err
	}
	return statemove.Check(ctx, w.Graph(), resolved)
}

// RetireStates makes the old states refuse every plan, or undoes that. It changes no file of the repository.
func (w *Workspace) RetireStates(
	ctx context.Context, options StateOptions, retire statemove.RetireOptions,
) (statemove.Result, error) {
	resolved, err := w.resolveStates(options)
	if err != nil {
		return statemove.Result{}, err
	}
	return statemove.Retire(ctx, w.Graph(), resolved, retire)
}

func (w *Workspace) resolveStates(options StateOptions) (statemove.Options, error) {
	resolved := statemove.Options{
		Within:          w.Dir(),
		AssumeNoReaders: options.AssumeNoReaders,
		RepointLookups:  options.RepointLookups,
		Each:            options.Each,
		Progress:        options.Progress,
	}
	var err error
	if options.Environment != "" {
		resolved.Environment, err = w.Graph().EnvironmentIn(w.Dir(), options.Environment)
		if err != nil {
			return resolved, err
		}
	}
	resolved.Options, resolved.Timeout, err = w.resolveTools(options.ToolOptions)
	return resolved, err
}
