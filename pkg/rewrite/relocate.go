package rewrite

import (
	"context"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/pkg/graph"
)

// Relocation holds the flags of `tfrewire relocate`. The config's environment block gives what they leave out.
type Relocation struct {
	// Environment is a path or a name.
	Environment string
	// Region may be empty where each unit's inputs or provider give one.
	Region string
	// Global are globs, relative to the environment, of the units that belong to no region.
	Global []string
	// GlobalDir is where those go, by default _global.
	GlobalDir string
	// Accept names the values that follow the move, such as inputs.unit.
	Accept []string
	// WireRegion also makes the providers and the inputs follow region.hcl.
	WireRegion bool
	// FixReferences also rewrites code owners and CI files.
	FixReferences bool
}

// Move is the move of one unit.
type Move struct {
	From, To string
	// Pinned says that a pin keeps its state on the old key, until `tfrewire state move`.
	Pinned bool
}

// PermanentRepair keeps a value that is made of a directory's path as it was, for good.
type PermanentRepair struct {
	// Name is that of the value, such as inputs.unit, and Files hold the repairs.
	Name  string
	Files []string
	// Acceptable says that Name in Accept avoids them. It is false for a part of where a state is.
	Acceptable bool
}

func permanentRepairs(values workspace.MovedValues) []PermanentRepair {
	var repairs []PermanentRepair
	for _, p := range values.Permanent {
		repairs = append(repairs, PermanentRepair{Name: p.Name, Files: p.Files, Acceptable: p.Acceptable})
	}
	return repairs
}

// RelocateContext plans to move an environment's units into per-region directories, with their state keys pinned.
func RelocateContext(ctx context.Context, g *graph.Graph, relocation Relocation) (*Result, error) {
	options := workspace.RelocateOptions{
		Environment:   relocation.Environment,
		Region:        relocation.Region,
		Global:        relocation.Global,
		Accept:        relocation.Accept,
		FixReferences: relocation.FixReferences,
		WireRegion:    relocation.WireRegion,
		GlobalDir:     workspace.Given(relocation.GlobalDir),
	}
	w := (*workspace.Workspace)(g)
	planned, err := w.Relocate(ctx, options)
	if err != nil {
		return nil, workspace.Itemise(err)
	}
	again := func(ctx context.Context, w *workspace.Workspace, _ workspace.WriteOptions) (workspace.Change, error) {
		planned, err := w.Relocate(ctx, options)
		return planned.Change, err
	}
	result := newResult(w, again, planned.Change)
	result.Diagnostics = planned.Diagnostics
	result.FixedReferences = planned.FixedReferences
	result.Permanent = permanentRepairs(planned.Values)
	if planned.Wiring != nil {
		result.Unwired = planned.Wiring.Unwired
	}
	for _, move := range planned.Moves {
		result.Moves = append(result.Moves, Move{From: move.From, To: move.To, Pinned: move.Pinned})
	}
	return result, nil
}
