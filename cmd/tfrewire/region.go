package main

import (
	"io"
	"slices"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/ui/cli"
	"github.com/tfrewire/tfrewire/internal/ui/report"
)

const (
	flagCopy = "copy"
	flagFrom = "from"
)

var _ = register(regionCommand)

func regionCommand() *cli.Command {
	return &cli.Command{
		Name:  "region",
		Usage: "give an environment another region",
		Subcommands: []*cli.Command{{
			Name:  "add",
			Usage: "add a region to an environment, and copy units into it",
			Description: `Adds the directory of the region R to an environment that relocate has moved, and copies into
it the units that match --copy, with the units of the first region that they depend on. First it makes
each unit's provider take its region from the directory that the unit is in. The copies depend on each
other and on the same global units, and have state keys of their own. Existing units plan as before. It
needs no credentials, and applies nothing.

Exits 2 when a copy would claim a global name that is taken, holds a value of the first region, or
is not known to be in the new one. The units are written all the same.

  tfrewire region add --env stage --region us-west-2 --copy api
  tfrewire region add --env stage --region eu-west-1 --from us-east-1 --copy 'data/**' --dry-run`,
			Flags: slices.Concat([]cli.Flag{
				oneEnvironmentFlag(),
				&cli.StringFlag{Name: flagRegion, Usage: "add the region `R` (required)"},
				&cli.StringSliceFlag{
					Name:  flagCopy,
					Usage: "copy the units that match `GLOB`, relative to the directory of the region that is copied",
				},
				&cli.StringFlag{Name: flagFrom, Usage: "copy from the region `R`", DefaultText: "the only one"},
			}, writeFlags(), commonFlags()),
			Action: holdingCheckout(addRegion),
		}},
	}
}

func addRegion(c *cli.Context) error {
	environment, err := oneEnvironment(c)
	if err != nil {
		return err
	}
	if c.String(flagRegion) == "" {
		return cli.Misuse(c, "A region is needed", "Give --region, with the name of the region to add.")
	}
	w, err := open(c)
	if err != nil {
		return err
	}
	added, err := w.AddRegion(c.Context, workspace.RegionOptions{
		Environment: environment,
		Region:      c.String(flagRegion),
		From:        c.String(flagFrom),
		Copy:        c.StringSlice(flagCopy),
	})
	if err != nil {
		return err
	}
	done, err := deliverChange(c, added.Change, writeOptions(c, w))
	if err != nil {
		return err
	}
	if wantsJSON(c) {
		err = writeJSON(c.App.Writer, struct {
			Version int `json:"version"`
			workspace.RegionAddition
			workspace.Delivered
		}{jsonVersion, added, done})
	} else {
		report.Diagnostics(c.App.ErrWriter, slices.Concat(added.Diagnostics, added.Findings.Diagnostics()))
		_, err = io.WriteString(resultWriter(c), report.Region(added.Result))
	}
	return cli.Finish(err, added.NeedsPerson())
}
