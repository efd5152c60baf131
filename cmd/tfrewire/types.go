package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/pull"
	"github.com/tfrewire/tfrewire/internal/term"
	"github.com/tfrewire/tfrewire/internal/typefile"
)

var _ = register(typesCommand)

func typesCommand() *cli.Command {
	return &cli.Command{
		Name:  "types",
		Usage: "record the types of producers' outputs",
		Subcommands: []*cli.Command{{
			Name:  "pull",
			Usage: "read producers' output types from their state, and commit them",
			Description: `Runs terragrunt output in each unit that a lookup in scope reads, and commits the types, never the values, in ` + typefile.Name + `. Run it before convert, which then gives every variable its exact type. It needs credentials for the state, and changes nothing there.

Exits 2 when a producer could not be read; the others are recorded.

  tfrewire types pull
  tfrewire types pull --env stage --parallelism 8`,
			Flags:  slices.Concat(scopeFlags(), toolFlags(), writeFlags(), commonFlags()),
			Action: pullTypes,
		}},
	}
}

// pulledTypes is the JSON of `types pull`.
type pulledTypes struct {
	Version     int       `json:"version"`
	Pulled      []string  `json:"pulled"`
	Failed      []string  `json:"failed"`
	Dropped     []string  `json:"dropped"`
	Diagnostics diag.List `json:"diagnostics"`
	delivered
}

func pullTypes(c *cli.Context) error {
	repo, result, err := readTypes(c)
	if err != nil {
		return err
	}
	changes, err := result.Plan(repo.Checkout.Tree)
	if err != nil {
		return err
	}
	printDiagnostics(c.App.ErrWriter, result.Diagnostics)
	_, _ = fmt.Fprintf(c.App.ErrWriter, "Read the output types of %d of %s.\n", len(result.Pulled), term.Count(len(result.Pulled)+len(result.Failed), "producer"))
	asJSON := c.String(flagFormat) == formatJSON
	done, err := deliver(c, delivery{Checkout: repo.Checkout, Plan: changes, Branch: defaultBranch("types"), JSON: asJSON})
	if err == nil && asJSON {
		err = writeJSON(c.App.Writer, pulledTypes{1, result.Pulled, result.Failed, result.Dropped, result.Diagnostics.Sorted(), done})
	}
	if err == nil && len(result.Failed) > 0 {
		return errNeedsPerson
	}
	return err
}

func readTypes(c *cli.Context) (*repository, *pull.Result, error) {
	repo, err := loadRepository(c)
	if err != nil {
		return nil, nil, err
	}
	options := pull.Options{Timeout: c.Duration(flagTimeout), Progress: c.App.ErrWriter}
	if options.Scope, err = repo.scope(c); err != nil {
		return nil, nil, err
	}
	if options.Options, err = repo.scratchOptions(c); err != nil {
		return nil, nil, err
	}
	// A refusal should come before the long part, not after it.
	if err := cmp.Or(repo.Checkout.RequireClean(), pull.RequireTracked(repo.Checkout.Tree)); err != nil && !c.Bool(flagNoCommit) {
		return nil, nil, err
	}
	result, err := pull.Run(c.Context, options)
	return repo, result, err
}
