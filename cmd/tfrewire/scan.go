package main

import (
	"os"
	"slices"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/ui/cli"
	"github.com/tfrewire/tfrewire/internal/ui/report"
)

var _ = register(scanCommand)

func scanCommand() *cli.Command {
	return &cli.Command{
		Name:  "scan",
		Usage: "list every lookup with its producer, or why it cannot convert",
		Description: `Evaluates every unit offline, and matches each terraform_remote_state lookup to its producer,
the unit that owns the state. A lookup is marked "undeclared" where the reading unit has no dependency on
the producer, so that Terragrunt may run the two in the wrong order. For plain Terraform roots, it says
what adopt and then convert would do. It changes nothing, needs no credentials, and exits 0 whatever it
finds.

  tfrewire scan
  tfrewire scan --env stage --details
  tfrewire scan --format json | jq '.lookups[] | select(.status == "kept")'`,
		Flags:  slices.Concat(scopeFlags(), verdictFlags(), []cli.Flag{detailsFlag()}, commonFlags()),
		Action: scan,
	}
}

func scan(c *cli.Context) error {
	w, err := open(c)
	if err != nil {
		return err
	}
	found, err := w.Scan(c.Context, scanOptions(c))
	if err != nil {
		return err
	}
	if wantsJSON(c) {
		return writeJSON(c.App.Writer, struct {
			Version int `json:"version"`
			workspace.Scan
		}{jsonVersion, found})
	}
	printBriefly(c, found.Diagnostics, 1)
	text := report.Scan{Forecast: found.Adoption, Details: c.Bool(flagDetails), Again: again(c)}
	text.Rows, text.Summary = found.WithoutRoots()
	text.Adopt = adoptEverything(c, w)
	return text.Write(c.App.Writer)
}

// adoptEverything spells the adoption that a forecast is of. It is never narrowed, since a producer may lie anywhere.
func adoptEverything(c *cli.Context, w *workspace.Workspace) string {
	call := cli.InvocationOf(c).Without(flagDetails, flagFormat, flagOnly)
	if w.Dir() == "." {
		return call.Again("adopt")
	}
	if cwd, err := os.Getwd(); err == nil && cwd == w.Checkout().Root {
		return call.WithArguments().Again("adopt")
	}
	return call.WithArguments(w.Checkout().Root).Again("adopt")
}
