package main

import (
	"io"
	"slices"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/rewrite/relocate"
	"github.com/tfrewire/tfrewire/internal/ui/cli"
	"github.com/tfrewire/tfrewire/internal/ui/report"
)

const (
	flagAccept        = "accept"
	flagRegion        = "region"
	flagGlobal        = "global"
	flagGlobalDir     = "global-dir"
	flagWireRegion    = "wire-region"
	flagFixReferences = "fix-references"
)

var _ = register(relocateCommand)

func relocateCommand() *cli.Command {
	return &cli.Command{
		Name:  "relocate",
		Usage: "move an environment's units into per-region directories",
		Description: `Moves E/unit to E/REGION/unit, or to E/_global/unit, and repairs every path out of the
units and into them. Each unit is pinned to its old state key, and any value that is built from its path
stays as it was, so the branch plans clean at once. It needs no credentials. Once the branch is merged,
state move copies the states to their new keys.

  tfrewire relocate --env stage --region us-east-1 --global 'iam/**'
  tfrewire relocate --env stage --dry-run`,
		Flags: slices.Concat([]cli.Flag{
			oneEnvironmentFlag(),
			&cli.StringFlag{
				Name:        flagRegion,
				Usage:       "move the units into the region `R`",
				DefaultText: "each unit's own",
			},
			&cli.StringSliceFlag{
				Name:  flagGlobal,
				Usage: "move the units that match `GLOB`, relative to the environment, into the global directory",
			},
			&cli.StringFlag{
				Name:  flagGlobalDir,
				Value: relocate.DefaultGlobalDir,
				Usage: "call the global directory `NAME`",
			},
			acceptFlag(),
			wireRegionFlag(),
			fixReferencesFlag(),
		}, writeFlags(), commonFlags()),
		Action: holdingCheckout(runRelocate),
	}
}

func wireRegionFlag() cli.Flag {
	return &cli.BoolFlag{
		Name:  flagWireRegion,
		Usage: "also make the providers and the inputs take their region from region.hcl",
	}
}

func fixReferencesFlag() cli.Flag {
	return &cli.BoolFlag{
		Name:  flagFixReferences,
		Usage: "also rewrite the old paths in CODEOWNERS, and in the CI files of GitHub and GitLab",
	}
}

func acceptFlag() cli.Flag {
	return &cli.StringSliceFlag{
		Name:  flagAccept,
		Usage: "let the value `NAME`, such as inputs.unit, change with the path; a dry run lists the names",
	}
}

// oneEnvironmentFlag is a list only so that a second --env can be refused rather than lost.
func oneEnvironmentFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: flagEnv, Usage: "act on the environment `E`, by path or name (required, once)"}
}

func oneEnvironment(c *cli.Context) (string, error) {
	if names := c.StringSlice(flagEnv); len(names) == 1 && names[0] != "" {
		return names[0], nil
	}
	return "", cli.Misuse(c, "One environment is needed",
		"Give --env once, with the path or the name of a directory of units.")
}

func runRelocate(c *cli.Context) error {
	environment, err := oneEnvironment(c)
	if err != nil {
		return err
	}
	w, err := open(c)
	if err != nil {
		return err
	}
	relocation, err := w.Relocate(c.Context, workspace.RelocateOptions{
		Environment:   environment,
		Region:        c.String(flagRegion),
		Global:        c.StringSlice(flagGlobal),
		Accept:        c.StringSlice(flagAccept),
		FixReferences: c.Bool(flagFixReferences),
		WireRegion:    c.Bool(flagWireRegion),
		GlobalDir:     given(c, flagGlobalDir, c.String),
	})
	if err != nil {
		return err
	}
	done, err := deliverChange(c, relocation.Change, writeOptions(c, w))
	if err != nil {
		return err
	}
	if wantsJSON(c) {
		err = writeJSON(c.App.Writer, struct {
			Version int `json:"version"`
			workspace.Relocation
			workspace.Delivered
		}{jsonVersion, relocation, done})
	} else {
		report.Diagnostics(c.App.ErrWriter, relocation.Diagnostics)
		_, err = io.WriteString(resultWriter(c), report.Relocation(relocation.Result))
	}
	return cli.Finish(err, relocation.Wiring != nil && len(relocation.Wiring.Unwired) > 0)
}
