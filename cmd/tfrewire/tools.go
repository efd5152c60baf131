package main

import (
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/tfrewire/tfrewire/internal/scratch"
)

const (
	flagParallelism = "parallelism"
	flagTimeout     = "timeout"
)

// toolFlags are the flags of the commands that run Terragrunt in many units.
func toolFlags() []cli.Flag {
	return []cli.Flag{
		&cli.IntFlag{Name: flagParallelism, Value: 4, Usage: "run Terragrunt in `N` units at once"},
		&cli.DurationFlag{Name: flagTimeout, Value: 30 * time.Minute, Usage: "give up on a unit after `DURATION`; 0 for never"},
	}
}

// scratchOptions say how a command with toolFlags runs Terragrunt.
func (r *repository) scratchOptions(c *cli.Context) (scratch.Options, error) {
	options := scratch.Options{Checkout: r.Checkout, Graph: r.Graph, Env: os.Environ(), SourceMap: c.StringSlice(flagSourceMap), Parallelism: c.Int(flagParallelism)}
	switch route := invocationOf(c).route; {
	case options.Parallelism < 1:
		return options, route.misuse("Invalid flag value", "--parallelism takes 1 or more, not %d.", options.Parallelism)
	case c.Duration(flagTimeout) < 0:
		return options, route.misuse("Invalid flag value", "--timeout takes a duration such as 10m, not %s.", c.Duration(flagTimeout))
	}
	return options, nil
}
