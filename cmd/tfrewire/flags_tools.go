package main

import (
	"os"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/ui/cli"
	"github.com/tfrewire/tfrewire/internal/ui/term"
)

const (
	flagParallelism = "parallelism"
	flagTimeout     = "timeout"
)

// toolFlags are the flags of the commands that run Terragrunt in many units.
func toolFlags() []cli.Flag {
	return []cli.Flag{
		&cli.IntFlag{Name: flagParallelism, Value: workspace.DefaultParallelism,
			Usage: "run Terragrunt in `N` units at once"},
		&cli.DurationFlag{Name: flagTimeout, Value: workspace.DefaultTimeout,
			Usage: "give up on a unit after `DURATION`; 0 for never"},
	}
}

// toolOptions reads toolFlags.
func toolOptions(c *cli.Context) (workspace.ToolOptions, error) {
	options := workspace.ToolOptions{
		Parallelism: given(c, flagParallelism, c.Int),
		Timeout:     given(c, flagTimeout, c.Duration),
		Env:         os.Environ(),
		Progress:    term.Progress{Out: c.App.ErrWriter},
	}
	switch parallelism, timeout := c.Int(flagParallelism), c.Duration(flagTimeout); {
	case parallelism < 1:
		return options, cli.Misuse(c, "Invalid flag value", "--parallelism takes 1 or more, not %d.", parallelism)
	case timeout < 0:
		return options, cli.Misuse(c, "Invalid flag value", "--timeout takes a duration such as 10m, not %s.", timeout)
	}
	return options, nil
}
