package main

import (
	"io"
	"slices"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/ui/cli"
	"github.com/tfrewire/tfrewire/internal/ui/report"
)

const (
	flagTake     = "take"
	flagProvider = "provider"
	flagInto     = "into"
	flagRest     = "rest"
)

var _ = register(splitCommand)

func splitCommand() *cli.Command {
	return &cli.Command{
		Name:      "split",
		Usage:     "make two units of one, and divide its state, with no apply",
		ArgsUsage: "UNIT",
		Description: `Puts what --take and --provider name in a new unit, and all else in a second one. Values that
cross become outputs, a dependency and variables. Both units get new state keys, and the old
state is never written. It needs a clean plan, and commits only if both units and their readers
plan clean too; otherwise it exits with code 2. Run it again to catch up after an apply to the
old key. A dry run reads the state and plans the unit, and writes nothing.

  tfrewire split stage/eks --provider kubernetes --into stage/k8s --rest stage/cluster
  tfrewire split stage/all --take 'aws_db_*' --take module.cache --into stage/data --rest stage/app`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringSliceFlag{
				Name:  flagTake,
				Usage: "take the resource or module call at `ADDRESS`, or all that this glob matches",
			},
			&cli.StringSliceFlag{
				Name:  flagProvider,
				Usage: "take the provider `NAME` or NAME.ALIAS, all that uses it, and all that depends on that",
			},
			&cli.StringFlag{Name: flagInto, Usage: "put what is taken in the new unit `DIR`"},
			&cli.StringFlag{Name: flagRest, Usage: "put all else in the new unit `DIR`"},
		}, toolFlags(), writeFlags(), commonFlags()),
		Action: holdingCheckout(runSplit),
	}
}

func runSplit(c *cli.Context) error {
	switch {
	case c.String(flagInto) == "" || c.String(flagRest) == "":
		return cli.Misuse(c, "Missing flag", "Name the two new units with --into DIR and --rest DIR.")
	case !c.IsSet(flagTake) && !c.IsSet(flagProvider):
		return cli.Misuse(c, "Missing flag", "Say what goes to --into, with --take ADDRESS or --provider NAME.")
	}
	tools, err := toolOptions(c)
	if err != nil {
		return err
	}
	w, err := open(c)
	if err != nil {
		return err
	}
	options := workspace.SplitOptions{
		Unit:      w.Checkout().FromRoot(c.Args().Get(0)),
		Take:      c.StringSlice(flagTake),
		Providers: c.StringSlice(flagProvider),
		Into:      w.Checkout().FromRoot(c.String(flagInto)),
		Rest:      w.Checkout().FromRoot(c.String(flagRest)),
	}
	result, done, err := w.Split(c.Context, options, tools, writeOptions(c, w))
	if err != nil {
		return err
	}
	if len(result.Unclean) == 0 {
		if err := printDelivered(c, done); err != nil {
			return err
		}
	}
	if wantsJSON(c) {
		err = writeJSON(c.App.Writer, struct {
			Version int `json:"version"`
			workspace.UnitSplit
			workspace.Delivered
		}{jsonVersion, result, done})
	} else {
		report.Diagnostics(c.App.ErrWriter, result.Diagnostics)
		_, err = io.WriteString(resultWriter(c), report.Split(result, done.DryRun))
	}
	return cli.Finish(err, len(result.Unclean) > 0)
}
