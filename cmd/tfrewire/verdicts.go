package main

import (
	"errors"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/tfrewire/tfrewire/internal/convert"
	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/providers"
	"github.com/tfrewire/tfrewire/internal/typefile"
)

const (
	flagStrict = "strict"
	flagSchema = "schema"
)

// verdictFlags change which lookups are convertible.
func verdictFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: flagStrict, Usage: "keep the lookups whose values could change type"},
		&cli.StringFlag{Name: flagSchema, TakesFile: true, Usage: "take attribute types from `FILE`, the output of providers schema -json"},
	}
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
