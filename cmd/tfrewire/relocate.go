package main

import (
	"io"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/tfrewire/tfrewire/internal/parallel"
	"github.com/tfrewire/tfrewire/internal/relocate"
)

const (
	flagRegion    = "region"
	flagGlobal    = "global"
	flagGlobalDir = "global-dir"
)

var _ = register(relocateCommand)

func relocateCommand() *cli.Command {
	return &cli.Command{
		Name:  "relocate",
		Usage: "move an environment's units into per-region directories",
		Description: `Moves E/unit to E/REGION/unit, or to E/_global/unit, and repairs every path out of the
units and into them. Each state key is pinned to its old value, and every other value is kept, so
the branch plans clean at once. It needs no credentials. Afterwards, run state move.

  tfrewire relocate --env stage --region us-east-1 --global 'iam/**'
  tfrewire relocate --env stage --dry-run`,
		Flags: slices.Concat([]cli.Flag{
			oneEnvironmentFlag(),
			&cli.StringFlag{Name: flagRegion, Usage: "move the units into the region `R`", DefaultText: "each unit's own"},
			&cli.StringSliceFlag{Name: flagGlobal, Usage: "move the units that match `GLOB`, from the environment, into the global directory"},
			&cli.StringFlag{Name: flagGlobalDir, Value: relocate.DefaultGlobalDir, Usage: "call the global directory `NAME`"},
		}, writeFlags(), commonFlags()),
		Action: runRelocate,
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
	return "", invocationOf(c).route.misuse("One environment is needed", "Give --env once, with the path or the name of a directory of units.")
}

func runRelocate(c *cli.Context) error {
	environment, err := oneEnvironment(c)
	if err != nil {
		return err
	}
	repo, err := loadRepository(c)
	if err != nil {
		return err
	}
	options := relocateOptions(c, repo, environment)
	result, err := parallel.Await(c.Context, func() (relocate.Result, error) { return relocate.Plan(repo.Graph, options) })
	if err != nil {
		return err
	}
	asJSON := c.String(flagFormat) == formatJSON
	done, err := deliver(c, delivery{Checkout: repo.Checkout, Plan: result.Plan, Branch: defaultBranch("relocate", result.Environment), JSON: asJSON})
	if err != nil {
		return err
	}
	if asJSON {
		return writeJSON(c.App.Writer, struct {
			Version int `json:"version"`
			relocate.Result
			delivered
		}{1, result, done})
	}
	out := c.App.Writer
	if done.DryRun {
		out = c.App.ErrWriter
	}
	printDiagnostics(c.App.ErrWriter, result.Diagnostics)
	_, err = io.WriteString(out, result.Text())
	return err
}

func relocateOptions(c *cli.Context, repo *repository, environment string) relocate.Options {
	options := relocate.Options{Environment: environment, Region: c.String(flagRegion), Global: c.StringSlice(flagGlobal),
		GlobalDir: c.String(flagGlobalDir), Within: repo.Checkout.Dir}
	if abs, err := filepath.Abs(c.String(flagConfig)); err == nil && c.IsSet(flagConfig) {
		options.ConfigFile = repo.Checkout.Tree.Join(".", abs)
	}
	return options
}
