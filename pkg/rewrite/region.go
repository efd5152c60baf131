package rewrite

import (
	"context"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/pkg/graph"
)

// NewRegion holds the flags of `tfrewire region add`.
type NewRegion struct {
	// Environment is a path or a name.
	Environment string
	Region      string
	// From is the region to copy from. It may be empty where the environment has only one.
	From string
	// Copy are globs, from that region's directory, of the units to copy.
	Copy []string
}

// UnitCopy is a unit of a new region, and the one that it is made from.
type UnitCopy struct {
	From, To string
	// Existed says that the copy was there already, and is left as it is.
	Existed bool
}

// AddRegionContext plans to make region directories take effect, to add one, and to copy units into it.
// Settle the result's Findings before any copy is applied.
func AddRegionContext(ctx context.Context, g *graph.Graph, region NewRegion) (*Result, error) {
	options := workspace.RegionOptions(region)
	w := (*workspace.Workspace)(g)
	planned, err := w.AddRegion(ctx, options)
	if err != nil {
		return nil, workspace.Itemise(err)
	}
	again := func(ctx context.Context, w *workspace.Workspace, _ workspace.WriteOptions) (workspace.Change, error) {
		planned, err := w.AddRegion(ctx, options)
		return planned.Change, err
	}
	result := newResult(w, again, planned.Change)
	result.Diagnostics = planned.Diagnostics
	result.Findings = planned.Findings.Diagnostics()
	result.Unwired = planned.Unwired
	result.ApplyOrder = planned.Order
	for _, unit := range planned.Units {
		result.UnitCopies = append(result.UnitCopies, UnitCopy{From: unit.From, To: unit.To, Existed: unit.Existed})
	}
	return result, nil
}
