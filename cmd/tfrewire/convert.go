package main

import (
	"errors"
	"slices"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/ui/cli"
	"github.com/tfrewire/tfrewire/internal/ui/report"
)

const (
	flagMocks       = "mocks"
	flagKeepBridges = "keep-bridges"
	flagPruneUnused = "prune-unused"
	flagForward     = "forward-outputs"
	flagCatchUp     = "catch-up"
	flagModuleTag   = "module-tag"
)

var _ = register(convertCommand)

func convertCommand() *cli.Command {
	return &cli.Command{
		Name:  "convert",
		Usage: "turn lookups into variables, dependency blocks and inputs",
		Description: `Replaces each terraform_remote_state block with variables, and has Terragrunt fill them from
a dependency block. It needs no credentials.

It commits up to four steps on a branch, and every unit plans as before after each: give the modules a
bridge, which reads the new variable if that is set and otherwise the state; pass the variables through
the module calls; add the units' dependency blocks and inputs; and remove the blocks that no unit reads
any more. With --env or --only, shared modules keep their bridges, so the other units stay as they are.
If a merge has broken converted code, one commit mends that first.

Exits 2 when a lookup in scope could not convert and no keep block of the config accepts it. The others
convert all the same.

  tfrewire convert --dry-run
  tfrewire convert --env stage
  tfrewire convert --keep-bridges
  tfrewire convert --source-map git@github.com:acme/modules.git=../modules --module-tag v2.0.0`,
		Flags: slices.Concat(scopeFlags(), verdictFlags(), conversionFlags(), []cli.Flag{catchUpFlag(), detailsFlag()},
			writeFlags(), commonFlags()),
		Action: holdingCheckout(convertRepository),
	}
}

// conversionFlags change what a conversion writes.
func conversionFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{
			Name:  flagMocks,
			Usage: "add mock_outputs for init, validate and output to the dependency blocks that convert writes",
		},
		keepBridgesFlag(),
		&cli.BoolFlag{
			Name:  flagPruneUnused,
			Usage: "also remove the variables, arguments and inputs that only removed lookups used",
		},
		&cli.GenericFlag{Name: flagForward, Value: new(forwardValue),
			Usage: "re-export an output that only a producer's nested module declares; =all also those of every " +
				"converted shared module"},
		&cli.StringFlag{
			Name:  flagModuleTag,
			Usage: "tag the converted version of pinned modules `NAME`, or reuse that tag",
		},
	}
}

func catchUpFlag() cli.Flag {
	return &cli.BoolFlag{Name: flagCatchUp, Usage: "only mend what merges broke in converted code, and convert no more"}
}

func keepBridgesFlag() cli.Flag {
	return &cli.BoolFlag{
		Name:  flagKeepBridges,
		Usage: "wire the units and remove no block, so that runs without Terragrunt go on working",
	}
}

// forwardValue is a flag whose value is optional.
type forwardValue string

func (v *forwardValue) IsBoolFlag() bool { return true }
func (v *forwardValue) String() string   { return string(*v) }

func (v *forwardValue) Set(text string) error {
	if _, ok := workspace.ParseForward(text); !ok {
		return errors.New("it takes no value, or =all")
	}
	*v = forwardValue(text)
	return nil
}

// convertOptions reads scopeFlags, verdictFlags and conversionFlags.
func convertOptions(c *cli.Context) workspace.ConvertOptions {
	verdicts := scanOptions(c)
	verdicts.KeepBridges = given(c, flagKeepBridges, c.Bool)
	return workspace.ConvertOptions{
		ScanOptions: verdicts,
		Mocks:       given(c, flagMocks, c.Bool),
		PruneUnused: given(c, flagPruneUnused, c.Bool),
		Forward:     given(c, flagForward, c.String),
		ModuleTag:   given(c, flagModuleTag, c.String),
	}
}

func convertRepository(c *cli.Context) error {
	w, err := open(c)
	if err != nil {
		return err
	}
	write := writeOptions(c, w)
	options := convertOptions(c)
	options.CatchUp = c.Bool(flagCatchUp)
	conversion, err := w.Convert(c.Context, options, write)
	if err != nil {
		return err
	}
	if !wantsJSON(c) {
		printBriefly(c, conversion.Diagnostics, 3)
		printBriefly(c, report.Kept(conversion.Lookups), 5)
	}
	done, err := deliverChange(c, conversion.Change, write)
	if err != nil {
		return err
	}
	report.Conversion(c.App.ErrWriter, conversion.Summary, conversion.Totals)
	if wantsJSON(c) {
		err = writeJSON(c.App.Writer, struct {
			Version int `json:"version"`
			workspace.Conversion
			workspace.Delivered
		}{jsonVersion, conversion, done})
	}
	return cli.Finish(err, conversion.Summary.NeedsPerson())
}
