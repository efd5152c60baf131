package workspace

import (
	"context"

	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/rewrite/region"
)

// RegionOptions say which region an environment gains, and what goes into it.
type RegionOptions struct {
	// Environment is a path or a name.
	Environment string
	Region      string
	// From is the region to copy from. It may be empty where the environment has only one.
	From string
	// Copy are globs, from that region's directory, of the units to copy.
	Copy []string
}

// RegionAddition is a planned new region. Its JSON is a contract.
type RegionAddition struct {
	region.Result
	Change Change `json:"-"`
}

// AddRegion plans to make region directories take effect, to add one, and to copy units into it.
func (w *Workspace) AddRegion(ctx context.Context, options RegionOptions) (RegionAddition, error) {
	result, err := parallel.Await(ctx, func() (region.Result, error) {
		return region.Plan(w.Graph(), region.Options{
			Environment: options.Environment,
			Within:      w.Dir(),
			Region:      options.Region,
			From:        options.From,
			Copy:        options.Copy,
		})
	})
	if err != nil {
		return RegionAddition{}, err
	}
	branch := defaultBranch("region", result.Environment, result.Region)
	return RegionAddition{Result: result, Change: w.NewChange(result.Plan, branch)}, nil
}
