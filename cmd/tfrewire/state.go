package main

import (
	"io"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/live/statemove"
	"github.com/tfrewire/tfrewire/internal/ui/cli"
	"github.com/tfrewire/tfrewire/internal/ui/report"
)

const (
	flagAssumeNoReaders = "assume-no-readers"
	flagRepointLookups  = "repoint-lookups"
	flagEach            = "each"
	flagUndo            = "undo"
)

var _ = register(stateCommand)

func stateCommand() *cli.Command {
	return &cli.Command{Name: "state", Usage: "move states to the keys of the new layout", Subcommands: []*cli.Command{{
		Name:  "move",
		Usage: "copy moved units' states to their new keys, and commit the removal of the pins",
		Description: `Copies each pinned state with the unit's own Terragrunt, reads it back without the pin, and
commits that. It never deletes the source and never overwrites a different state. A unit
stays pinned, with exit code 2, while a lookup reads its old key or either key is locked.
Run it again to finish an interrupted move, or to catch up after an apply to an old key.
A dry run lists the old and new keys, and contacts no backend.

  tfrewire state move --env stage --dry-run
  tfrewire state move --env stage
  tfrewire state move --each TENANT=blue --each TENANT=green`,
		Flags: slices.Concat([]cli.Flag{
			stateEnvironmentFlag(),
			eachFlag(),
			&cli.BoolFlag{
				Name: flagAssumeNoReaders,
				Usage: "move although lookups of unknown location, or modules that were not inspected, " +
					"might read an old key",
			},
			&cli.BoolFlag{
				Name:  flagRepointLookups,
				Usage: "edit the lookups that read an old key to read the new one, in the same commit",
			},
		}, toolFlags(), writeFlags(), commonFlags()),
		Action: holdingCheckout(runStateMove),
	}, {
		Name:  "check",
		Usage: "report the states whose old key was applied to after the copy",
		Description: `Compares each old key with the record that state move committed, and exits with code 2 if
one has changed since, or if the record is another unit's. Run it just before merging that
commit, and again afterwards.

  tfrewire state check --env stage`,
		Flags:  slices.Concat([]cli.Flag{stateEnvironmentFlag()}, toolFlags(), commonFlags()),
		Action: runStateCheck,
	}, {
		Name:  "retire",
		Usage: "make the old states refuse every plan, so that a stale branch cannot apply to them",
		Description: `Adds a marker to each old state whose copy is current. Every plan of it then fails, with an
error that names the new place. Its resources and outputs stay, and no file of the repository
changes. Run it once the commit of state move is merged. A dry run reads both keys.

  tfrewire state retire --env stage
  tfrewire state retire --env stage --undo`,
		Flags: slices.Concat([]cli.Flag{
			stateEnvironmentFlag(),
			&cli.BoolFlag{Name: flagUndo, Usage: "take the marker out again"},
			&cli.BoolFlag{Name: flagDryRun, Usage: "change nothing, and show what would change"},
			eachFlag(),
		}, toolFlags(), commonFlags()),
		Action: runStateRetire,
	}}}
}

func stateEnvironmentFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: flagEnv, Usage: "act only on the environment `E`, by path or name (once)"}
}

func eachFlag() cli.Flag {
	return &cli.StringSliceFlag{
		Name:  flagEach,
		Usage: "`NAME=VALUE` has a state, where a pinned key is built with get_env; repeat it for every value",
	}
}

func stateOptions(c *cli.Context) (workspace.StateOptions, error) {
	options := workspace.StateOptions{AssumeNoReaders: c.Bool(flagAssumeNoReaders), Each: map[string][]string{}}
	options.RepointLookups = c.Bool(flagRepointLookups)
	for _, pair := range c.StringSlice(flagEach) {
		name, value, found := strings.Cut(pair, "=")
		if !found || name == "" {
			return options, cli.Misuse(c, "Invalid flag value", "--each takes NAME=VALUE, not %q.", pair)
		}
		options.Each[name] = append(options.Each[name], value)
	}
	var err error
	if c.IsSet(flagEnv) {
		options.Environment, err = oneEnvironment(c)
		if err != nil {
			return options, err
		}
	}
	options.ToolOptions, err = toolOptions(c)
	return options, err
}

func runStateMove(c *cli.Context) error {
	options, err := stateOptions(c)
	if err != nil {
		return err
	}
	w, err := open(c)
	if err != nil {
		return err
	}
	result, done, err := w.MoveStates(c.Context, options, writeOptions(c, w))
	if err != nil {
		return err
	}
	if !done.DryRun {
		report.Delivery(c.App.ErrWriter, done)
	}
	return printStates(c, result, &done)
}

func runStateCheck(c *cli.Context) error {
	options, err := stateOptions(c)
	if err != nil {
		return err
	}
	w, err := open(c)
	if err != nil {
		return err
	}
	result, err := w.CheckStates(c.Context, options)
	if err != nil {
		return err
	}
	return printStates(c, result, nil)
}

func runStateRetire(c *cli.Context) error {
	options, err := stateOptions(c)
	if err != nil {
		return err
	}
	w, err := open(c)
	if err != nil {
		return err
	}
	retire := statemove.RetireOptions{Undo: c.Bool(flagUndo), DryRun: c.Bool(flagDryRun)}
	result, err := w.RetireStates(c.Context, options, retire)
	if err != nil {
		return err
	}
	if wantsJSON(c) {
		err = writeJSON(c.App.Writer, struct {
			Version int `json:"version"`
			statemove.Result
			DryRun bool `json:"dry_run"`
		}{jsonVersion, result, retire.DryRun})
	} else {
		_, err = io.WriteString(c.App.Writer, report.Retirement(result, retire))
	}
	return cli.Finish(err, result.NeedsPerson())
}

func printStates(c *cli.Context, result statemove.Result, done *workspace.Delivered) (err error) {
	if wantsJSON(c) {
		err = writeJSON(c.App.Writer, struct {
			Version int `json:"version"`
			statemove.Result
			*workspace.Delivered
		}{jsonVersion, result, done})
	} else {
		report.Diagnostics(c.App.ErrWriter, result.Diagnostics)
		_, err = io.WriteString(c.App.Writer, report.States(result, c.IsSet(flagEnv)))
	}
	return cli.Finish(err, result.NeedsPerson())
}
