package main

import (
	"io"
	"slices"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/ui/cli"
	"github.com/tfrewire/tfrewire/internal/ui/report"
)

var _ = register(adoptCommand)

func adoptCommand() *cli.Command {
	only := &cli.StringSliceFlag{Name: flagOnly, Usage: "only the roots that match `GLOB`"}
	return &cli.Command{
		Name:  "adopt",
		Usage: "give plain Terraform roots a terragrunt.hcl",
		Description: `Gives each plain root the smallest terragrunt.hcl that plans as before, so that its lookups can
convert. Backends and states stay as they are, and terraform or tofu alone goes on working. It needs
no credentials. Afterwards, run convert.

Exits 2 when a root in scope could not be adopted. The others are adopted all the same.

  tfrewire adopt --dry-run
  tfrewire adopt envs/stage
  tfrewire adopt --only '**/network'`,
		Flags:  slices.Concat([]cli.Flag{only, detailsFlag()}, writeFlags(), commonFlags()),
		Action: holdingCheckout(runAdopt),
	}
}

func runAdopt(c *cli.Context) error {
	w, err := open(c)
	if err != nil {
		return err
	}
	adoption, err := w.Adopt(c.Context, workspace.AdoptOptions{Only: c.StringSlice(flagOnly)})
	if err != nil {
		return err
	}
	if !wantsJSON(c) {
		printBriefly(c, adoption.Diagnostics, 3)
		printBriefly(c, report.LeftRoots(adoption.Left), 5)
		report.AdoptBlocks(c.App.ErrWriter, adoption.Left)
	}
	done, err := deliverChange(c, adoption.Change, writeOptions(c, w))
	if err != nil {
		return err
	}
	if wantsJSON(c) {
		err = writeJSON(c.App.Writer, struct {
			Version int `json:"version"`
			workspace.Adoption
			workspace.Delivered
		}{jsonVersion, adoption, done})
	} else {
		_, err = io.WriteString(resultWriter(c), report.Adoption(adoption.Result, done.DryRun))
	}
	return cli.Finish(err, len(adoption.Left) > 0)
}
