package main

import (
	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/ui/cli"
)

const (
	flagStrict = "strict"
	flagSchema = "schema"
)

// verdictFlags change which lookups are convertible.
func verdictFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: flagStrict, Usage: "do not convert a lookup whose value could change type"},
		&cli.StringFlag{
			Name:  flagSchema,
			Usage: "take attribute types from `FILE`, the output of providers schema -json",
		},
	}
}

// scanOptions reads scopeFlags and verdictFlags.
func scanOptions(c *cli.Context) workspace.ScanOptions {
	return workspace.ScanOptions{
		Selection: selection(c),
		Strict:    given(c, flagStrict, c.Bool),
		Schema:    given(c, flagSchema, c.String),
	}
}
