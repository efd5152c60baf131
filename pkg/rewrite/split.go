package rewrite

import (
	"context"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/pkg/graph"
)

// Split holds the argument and the flags of `tfrewire split`.
type Split struct {
	// Unit, Into and Rest start at the repository's root, or are absolute.
	Unit, Into, Rest string
	// Take holds addresses or globs of resources and module calls, and Providers the names of providers.
	Take, Providers []string
}

// SplitPreview is what a split would do, as far as the repository alone can tell. It cannot be applied: code that
// has no divided state plans to create everything, so only the command writes a split.
type SplitPreview struct {
	// Into and Rest list the resources and the module calls of each half.
	Into, Rest []string
	// Consumer is the directory of the half that depends on the other, or "".
	Consumer  string
	Crossings []Crossing
	// Readers are the units that would depend on a half.
	Readers []string
	// Diff shows each new variable with the type any, since only a plan tells the exact one. It is empty if the unit
	// has been split already.
	Diff        string
	Diagnostics []graph.Diagnostic
}

// Crossing is a value that one half would hand to the other.
type Crossing struct {
	// Value is the expression that gives it.
	Value, Output, Variable string
}

// PreviewSplit says how a unit would be split, or why it cannot be. It runs no tool, and writes nothing.
func PreviewSplit(ctx context.Context, g *graph.Graph, split Split) (*SplitPreview, error) {
	planned, err := (*workspace.Workspace)(g).PreviewSplit(ctx, workspace.SplitOptions{
		Unit: split.Unit, Into: split.Into, Rest: split.Rest, Take: split.Take, Providers: split.Providers,
	})
	if err != nil {
		return nil, workspace.Itemise(err)
	}
	shown, err := planned.Change.Deliver(ctx, workspace.Preview)
	if err != nil {
		return nil, workspace.Itemise(err)
	}
	preview := &SplitPreview{
		Into:        planned.Into.Addresses,
		Rest:        planned.Rest.Addresses,
		Consumer:    planned.Consumer,
		Readers:     planned.Readers,
		Diff:        shown.Diff,
		Diagnostics: planned.Diagnostics,
	}
	for _, c := range planned.Crossings {
		preview.Crossings = append(preview.Crossings, Crossing{Value: c.Value, Output: c.Output, Variable: c.Variable})
	}
	return preview, nil
}
