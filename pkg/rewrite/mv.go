package rewrite

import (
	"context"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/pkg/graph"
)

// DirectoryMove holds the arguments and flags of `tfrewire mv`.
type DirectoryMove struct {
	// From and To start at the repository's root, or are absolute. If To is a directory, From goes into it.
	From, To string
	// Accept names the values that follow the move, such as inputs.unit.
	Accept []string
	// FixReferences also rewrites code owners and CI files.
	FixReferences bool
}

// MoveContext plans to move a unit, a directory of units or a module, with the state keys pinned.
// The result has no steps if the directory has moved already.
func MoveContext(ctx context.Context, g *graph.Graph, move DirectoryMove) (*Result, error) {
	options := workspace.MoveOptions{
		From:          move.From,
		To:            move.To,
		Accept:        move.Accept,
		FixReferences: move.FixReferences,
	}
	w := (*workspace.Workspace)(g)
	planned, err := w.Move(ctx, options)
	if err != nil {
		return nil, workspace.Itemise(err)
	}
	again := func(ctx context.Context, w *workspace.Workspace, _ workspace.WriteOptions) (workspace.Change, error) {
		planned, err := w.Move(ctx, options)
		return planned.Change, err
	}
	result := newResult(w, again, planned.Change)
	result.Diagnostics = planned.Diagnostics
	result.FixedReferences = planned.FixedReferences
	result.Permanent = permanentRepairs(planned.Values)
	for _, unit := range planned.Moves {
		result.Moves = append(result.Moves, Move{From: unit.From, To: unit.To, Pinned: unit.Pinned})
	}
	return result, nil
}
