package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/tfrewire/tfrewire/internal/app/check"
	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/ui/cli"
	"github.com/tfrewire/tfrewire/internal/ui/report"
	"github.com/tfrewire/tfrewire/internal/ui/term"
)

const (
	flagBaseline      = "baseline"
	flagWriteBaseline = "write-baseline"
	flagPruneBaseline = "prune-baseline"
	flagMaxDepth      = "max-depth"

	formatSARIF  = "sarif"
	formatGitHub = "github"
)

var _ = register(checkCommand)

func checkCommand() *cli.Command {
	return &cli.Command{
		Name:  "check",
		Usage: "guard a repository in CI, during a migration and after it",
		Description: `Fails on a lookup that is neither converted nor accepted by a keep block, a missing input or
dependency, a dangling path, a cycle, two units on one state, a provider in the wrong region, a global
name that two regions claim, and a file that does not parse. It warns of a provider that is configured
from its own state, and of a long chain of modules. It needs no credentials. A baseline accepts today's
findings, so that only new ones fail.

Exits 2 on an error, and 0 on warnings alone.

  tfrewire check
  tfrewire check --baseline tfrewire.baseline.json --write-baseline
  tfrewire check --baseline tfrewire.baseline.json --format github`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: flagBaseline, Usage: "accept the findings that `FILE` lists"},
			&cli.BoolFlag{Name: flagWriteBaseline, Usage: "make the baseline accept every finding in scope"},
			&cli.BoolFlag{Name: flagPruneBaseline, Usage: "drop the baseline's stale entries, and accept nothing new"},
			&cli.IntFlag{
				Name:  flagMaxDepth,
				Value: check.DefaultMaxDepth,
				Usage: "warn when module calls nest more than `N` deep",
			},
			detailsFlag(),
		}, scopeFlags(), commonFlags(formatText, formatJSON, formatSARIF, formatGitHub)),
		Action: runCheck,
	}
}

func runCheck(c *cli.Context) error {
	options := workspace.CheckOptions{
		Selection:     selection(c),
		MaxDepth:      c.Int(flagMaxDepth),
		Baseline:      given(c, flagBaseline, c.String),
		WriteBaseline: c.Bool(flagWriteBaseline),
		PruneBaseline: c.Bool(flagPruneBaseline),
	}
	switch {
	case options.MaxDepth < 0:
		return cli.Misuse(c, "Invalid flag value", "--max-depth takes 0 or more, not %d.", options.MaxDepth)
	case options.WriteBaseline && options.PruneBaseline:
		return cli.Misuse(c, "Conflicting flags",
			"--write-baseline accepts new findings and --prune-baseline does not. Give one of them.")
	}
	w, err := open(c)
	if err != nil {
		return err
	}
	checked, err := w.Check(c.Context, options)
	if err != nil {
		return err
	}
	if checked.Wrote != "" {
		findings := words.Count(len(checked.Baseline.Accepted), "finding")
		fmt.Fprintf(c.App.ErrWriter, "Wrote %s to %s. Commit it.\n", findings, words.Safe(checked.Wrote))
	}
	return cli.Finish(printChecked(c, w, checked.Report), !checked.Report.Passed)
}

func printChecked(c *cli.Context, w *workspace.Workspace, result *check.Report) (err error) {
	switch out := c.App.Writer; c.String(flagFormat) {
	case formatJSON:
		err = writeJSON(out, result)
	case formatSARIF:
		err = writeJSON(out, report.NewSARIF(result, programVersion(), w.Checkout().Tree))
	case formatGitHub:
		_, err = io.WriteString(out, report.Annotations(result))
	default:
		_, err = io.WriteString(out, report.Checked(result, term.Colours(out), c.Bool(flagDetails)))
	}
	return err
}
