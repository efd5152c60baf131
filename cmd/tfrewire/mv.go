package main

import (
	"io"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/rewrite/mv"
	"github.com/tfrewire/tfrewire/internal/ui/cli"
	"github.com/tfrewire/tfrewire/internal/ui/report"
)

var _ = register(mvCommand)

func mvCommand() *cli.Command {
	return &cli.Command{
		Name:      "mv",
		Usage:     "move or rename a unit, a directory of units or a module",
		ArgsUsage: "FROM TO",
		Description: `Moves the directory FROM to TO, or into TO if that is a directory, and repairs every path
out of it and into it. Both are relative to the working directory. Each unit is pinned to its old state
key, and any value that is built from its path stays as it was, so the branch plans clean at once. It
needs no credentials. Once the branch is merged, state move copies the states to their new keys.

  tfrewire mv stage/db stage/data/postgres
  tfrewire mv modules/app modules/services/app --dry-run`,
		Flags:  slices.Concat([]cli.Flag{acceptFlag(), fixReferencesFlag()}, writeFlags(), commonFlags()),
		Action: holdingCheckout(runMv),
	}
}

func runMv(c *cli.Context) error {
	w, err := open(c)
	if err != nil {
		return err
	}
	from, to := c.Args().Get(0), c.Args().Get(1)
	options := workspace.MoveOptions{
		From:          w.Checkout().FromRoot(from),
		To:            w.Checkout().FromRoot(to),
		Accept:        c.StringSlice(flagAccept),
		FixReferences: c.Bool(flagFixReferences),
	}
	if strings.HasSuffix(to, "/") {
		options.To += "/"
	}
	moved, err := w.Move(c.Context, options)
	if err != nil {
		return err
	}
	done, err := deliverChange(c, moved.Change, writeOptions(c, w))
	if err != nil {
		return err
	}
	if wantsJSON(c) {
		return writeJSON(c.App.Writer, struct {
			Version int `json:"version"`
			mv.Result
			workspace.Delivered
		}{jsonVersion, moved.Result, done})
	}
	report.Diagnostics(c.App.ErrWriter, moved.Diagnostics)
	_, err = io.WriteString(resultWriter(c), report.Move(moved.Result))
	return err
}
