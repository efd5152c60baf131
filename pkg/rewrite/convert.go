package rewrite

import (
	"context"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/pkg/graph"
)

// Forward says which outputs of nested modules a unit's module re-exports.
type Forward string

// The choices of Forward.
const (
	ForwardNone Forward = "false"
	// ForwardNeeded re-exports the outputs that lookups read.
	ForwardNeeded Forward = "needed"
	// ForwardAll also re-exports those of every converted shared module.
	ForwardAll Forward = "all"
)

// Conversion holds the flags of `tfrewire convert`. The zero value converts everything that it can.
type Conversion struct {
	// Environments are paths or names, and Only globs of units.
	Environments, Only []string
	// Strict keeps the lookups whose values could change type.
	Strict *bool
	// Schema names a file with the output of `providers schema -json`.
	Schema string
	// Mocks gives new dependency blocks mock outputs for init, validate and output.
	Mocks   *bool
	Forward Forward
	// KeepBridges wires the units and removes no block, so that runs without Terragrunt go on working.
	KeepBridges *bool
	// PruneUnused also removes the variables, arguments and inputs that only removed lookups used.
	PruneUnused *bool
	// CatchUp only mends what merges broke in converted code.
	CatchUp bool
	// ModuleTag names the converted versions of the modules in the graph's SourceMap. Without it, units name them
	// by commit. A clone that signs its commits needs a tag, since their hashes cannot be known in advance.
	ModuleTag string
}

func (c Conversion) options() workspace.ConvertOptions {
	scan := ScanOptions{Environments: c.Environments, Only: c.Only, Strict: c.Strict, Schema: c.Schema}.options()
	scan.KeepBridges = c.KeepBridges
	return workspace.ConvertOptions{
		ScanOptions: scan,
		Mocks:       c.Mocks,
		PruneUnused: c.PruneUnused,
		CatchUp:     c.CatchUp,
		Forward:     workspace.Given(string(c.Forward)),
		ModuleTag:   workspace.Given(c.ModuleTag),
	}
}

// ConvertContext plans to turn lookups into variables, dependency blocks and inputs.
func ConvertContext(ctx context.Context, g *graph.Graph, conversion Conversion) (*Result, error) {
	return planConversion(ctx, g, conversion.options())
}

func planConversion(ctx context.Context, g *graph.Graph, options workspace.ConvertOptions) (*Result, error) {
	w := (*workspace.Workspace)(g)
	planned, err := w.Convert(ctx, options, workspace.Preview)
	if err != nil {
		return nil, workspace.Itemise(err)
	}
	again := func(ctx context.Context, w *workspace.Workspace, write workspace.WriteOptions) (workspace.Change, error) {
		planned, err := w.Convert(ctx, options, write)
		return planned.Change, err
	}
	result := newResult(w, again, planned.Change)
	result.Diagnostics = planned.Diagnostics
	result.Lookups = verdicts(planned.Scan)
	for _, v := range result.Lookups {
		if v.Status == StatusKept {
			result.Kept = append(result.Kept, Kept{
				Unit:    v.Unit,
				Address: v.Address,
				Reason:  v.Reason,
				Detail:  v.Detail,
			})
		}
	}
	return result, nil
}
