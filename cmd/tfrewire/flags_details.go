package main

import (
	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/ui/cli"
	"github.com/tfrewire/tfrewire/internal/ui/report"
)

const flagDetails = "details"

func detailsFlag() cli.Flag {
	return &cli.BoolFlag{Name: flagDetails, Usage: "show every lookup and message, however many"}
}

// printBriefly prints the first few messages of each kind, or all with --details.
func printBriefly(c *cli.Context, messages diag.List, most int) {
	if !c.Bool(flagDetails) {
		messages = report.Brief(messages, most)
	}
	report.Diagnostics(c.App.ErrWriter, messages)
}
