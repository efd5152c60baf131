package main

import (
	"cmp"
	"errors"
	"os"
	"path"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/tfrewire/tfrewire/internal/convert"
	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/providers"
	"github.com/tfrewire/tfrewire/internal/report"
	"github.com/tfrewire/tfrewire/internal/term"
	"github.com/tfrewire/tfrewire/internal/tree"
	"github.com/tfrewire/tfrewire/internal/typefile"
)

const (
	flagStrict  = "strict"
	flagSchema  = "schema"
	flagDetails = "details"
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

// verdictFlags change which lookups are convertible.
func verdictFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: flagStrict, Usage: "keep the lookups whose values could change type"},
		&cli.StringFlag{Name: flagSchema, TakesFile: true, Usage: "take attribute types from `FILE`, the output of providers schema -json"},
	}
}

func detailsFlag() cli.Flag {
	return &cli.BoolFlag{Name: flagDetails, Usage: "show every lookup and message, however many"}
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

// convertOptions reads the scope and the sources of types. A flag that the command lacks counts as unset.
func (r *repository) convertOptions(c *cli.Context) (convert.Options, error) {
	options := convert.Options{Strict: c.Bool(flagStrict), Mocks: c.Bool(flagMocks), Pins: r.Pinned.Pins(c.String(flagModuleTag))}
	if forward, ok := c.Generic(flagForward).(*forwardValue); ok {
		options.Forward = convert.Forward(*forward)
	}
	var err error
	if options.Scope, err = r.scope(c); err != nil {
		return options, err
	}
	if options.Types.Recorded, err = typefile.Read(r.Graph.Tree); err != nil {
		return options, err
	}
	if name := c.String(flagSchema); name != "" {
		options.Types.Schemas, err = readSchemas(name)
	}
	return options, err
}

func readSchemas(name string) (*providers.Schemas, error) {
	document, err := os.ReadFile(name)
	if err != nil {
		return nil, diag.Errorf("usage", "Cannot read the schema", "%v. Correct the path given to --schema.", err)
	}
	schemas, err := providers.Parse(document)
	if problem, ok := errors.AsType[diag.Diagnostic](err); ok {
		return nil, problem.In(name, problem.Line)
	}
	return schemas, err
}

// messages is what loading has to say about DIR. Code outside every unit may matter to any, so it is always included.
func (r *repository) messages() diag.List {
	return slices.DeleteFunc(r.Graph.Diagnostics.Sorted(), func(message diag.Diagnostic) bool {
		return r.Graph.Unit(path.Dir(message.File)) != nil && !tree.Within(r.Checkout.Dir, message.File)
	})
}

// printBriefly prints the first few messages of each kind, or all with --details.
func printBriefly(c *cli.Context, messages diag.List, most int) {
	if !c.Bool(flagDetails) {
		messages = report.Brief(messages, most)
	}
	printDiagnostics(c.App.ErrWriter, messages)
}

// again spells another command with this run's DIR, and those of its flags that the other takes too.
func again(c *cli.Context) func(words ...string) string {
	return func(words ...string) string {
		command := registered.root()
		for _, word := range words {
			command = cmp.Or(command.Command(word), command)
		}
		for _, arg := range invocationOf(c).flags {
			switch {
			case findFlag(command, arg.name) == nil || arg.name == flagDetails || arg.name == flagFormat:
			case arg.hasValue:
				words = append(words, dashed(arg.name)+"="+arg.value)
			default:
				words = append(words, dashed(arg.name))
			}
		}
		return term.Command(slices.Concat([]string{program}, words, c.Args().Slice())...)
	}
}
