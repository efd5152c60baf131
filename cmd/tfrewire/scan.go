package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/tfrewire/tfrewire/internal/convert"
	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/report"
)

var _ = register(scanCommand)

func scanCommand() *cli.Command {
	return &cli.Command{
		Name:  "scan",
		Usage: "list every lookup with its producer, or why it is kept",
		Description: `Evaluates every unit offline, and matches each terraform_remote_state lookup to the unit that owns its state. It marks the lookups whose producer the unit does not declare, which Terragrunt may run in the wrong order. It changes nothing, needs no credentials, and exits 0 whatever it finds.

  tfrewire scan
  tfrewire scan --env stage --details
  tfrewire scan --format json | jq '.lookups[] | select(.status == "kept")'`,
		Flags:  slices.Concat(scopeFlags(), verdictFlags(), []cli.Flag{detailsFlag()}, commonFlags()),
		Action: scan,
	}
}

// scanned is the JSON of `scan`.
type scanned struct {
	Version     int            `json:"version"`
	Lookups     []convert.Row  `json:"lookups"`
	Diagnostics diag.List      `json:"diagnostics"`
	Summary     report.Summary `json:"summary"`
}

func scan(c *cli.Context) error {
	repo, err := loadRepository(c)
	if err != nil {
		return err
	}
	options, err := repo.convertOptions(c)
	if err != nil {
		return err
	}
	rows := convert.Analyse(repo.Graph, options).Rows()
	summary := report.Summarise(repo.Graph, options.Scope, rows)
	if c.String(flagFormat) == formatJSON {
		return writeJSON(c.App.Writer, scanned{1, rows, repo.messages(), summary})
	}
	printBriefly(c, repo.messages(), 1)
	return report.Scan{Summary: summary, Rows: rows, Details: c.Bool(flagDetails), Again: again(c)}.Write(c.App.Writer)
}
