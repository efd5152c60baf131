package workspace

import (
	"cmp"
	"context"

	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/rewrite/relocate"
)

// RelocateOptions say what goes where. The config's environment block gives what they leave out.
type RelocateOptions struct {
	// Environment is a path or a name.
	Environment string
	Region      string
	// Global are globs, from the environment, of the units that go to GlobalDir.
	Global    []string
	GlobalDir *string
	// Accept names the values that follow the move, such as inputs.unit.
	Accept []string
	// FixReferences also rewrites code owners and CI files.
	FixReferences bool
	// WireRegion also makes the providers and the inputs follow region.hcl.
	WireRegion bool
}

// Relocation is a planned relocation. Its JSON is a contract.
type Relocation struct {
	relocate.Result
	Change Change `json:"-"`
}

// Relocate plans to move an environment's units into per-region directories, with their state keys pinned.
func (w *Workspace) Relocate(ctx context.Context, options RelocateOptions) (Relocation, error) {
	result, err := parallel.Await(ctx, func() (relocate.Result, error) {
		resolved := w.ResolveRelocate(options)
		resolved.WentTo = w.destinations(ctx)
		return PlanRelocation(w.Graph(), resolved, options.FixReferences)
	})
	if err != nil {
		return Relocation{}, err
	}
	return Relocation{
		Result: result,
		Change: w.NewChange(result.Plan, defaultBranch("relocate", result.Environment)),
	}, nil
}

// ResolveRelocate completes the options from the config.
func (w *Workspace) ResolveRelocate(options RelocateOptions) relocate.Options {
	return relocate.Options{
		Environment: options.Environment,
		Region:      options.Region,
		Global:      options.Global,
		GlobalDir:   choose(options.GlobalDir, cmp.Or(w.defaults().GlobalDir, relocate.DefaultGlobalDir)),
		Accept:      options.Accept,
		WireRegion:  options.WireRegion,
		Within:      w.Dir(),
	}
}
