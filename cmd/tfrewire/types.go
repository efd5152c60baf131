package main

import (
	"fmt"
	"slices"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/model/types/typefile"
	"github.com/tfrewire/tfrewire/internal/ui/cli"
	"github.com/tfrewire/tfrewire/internal/ui/report"
)

var _ = register(typesCommand)

func typesCommand() *cli.Command {
	return &cli.Command{
		Name:  "types",
		Usage: "record the types of producers' outputs",
		Subcommands: []*cli.Command{{
			Name:  "pull",
			Usage: "read producers' output types from their state, and commit them",
			Description: `Runs terragrunt output in each unit that a lookup in scope reads, and commits the types,
never the values, in ` + typefile.Name + `. Run it before convert, which then gives every variable its
exact type. It needs credentials for the state, and changes nothing there.

Exits 2 when a producer could not be read; the others are recorded.

  tfrewire types pull
  tfrewire types pull --env stage --parallelism 8`,
			Flags:  slices.Concat(scopeFlags(), toolFlags(), writeFlags(), commonFlags()),
			Action: holdingCheckout(pullTypes),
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
	workspace.Delivered
}

func pullTypes(c *cli.Context) error {
	tools, err := toolOptions(c)
	if err != nil {
		return err
	}
	w, err := open(c)
	if err != nil {
		return err
	}
	write := writeOptions(c, w)
	result, err := w.PullTypes(c.Context, workspace.PullOptions{Selection: selection(c), ToolOptions: tools}, write)
	if err != nil {
		return err
	}
	report.Diagnostics(c.App.ErrWriter, result.Diagnostics)
	producers := words.Count(len(result.Pulled)+len(result.Failed), "producer")
	fmt.Fprintf(c.App.ErrWriter, "Read the output types of %d of %s.\n", len(result.Pulled), producers)

	done, err := deliverChange(c, result.Change, write)
	if err != nil {
		return err
	}
	if wantsJSON(c) {
		err = writeJSON(c.App.Writer,
			pulledTypes{jsonVersion, result.Pulled, result.Failed, result.Dropped, result.Diagnostics.Sorted(), done})
	}
	return cli.Finish(err, len(result.Failed) > 0)
}
