package main

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/tfrewire/tfrewire/internal/convert"
	"github.com/tfrewire/tfrewire/internal/git"
	"github.com/tfrewire/tfrewire/internal/report"
)

const (
	flagMocks     = "mocks"
	flagForward   = "forward-outputs"
	flagModuleTag = "module-tag"
)

var _ = register(convertCommand)

func convertCommand() *cli.Command {
	return &cli.Command{
		Name:  "convert",
		Usage: "turn lookups into variables, dependency blocks and inputs",
		Description: `Commits up to four steps on a branch: bridge the modules that hold lookups, thread their variables up the calls, wire the units, and remove the blocks that nothing needs. Every unit plans as before after each. With --env or --only, shared modules keep their bridges, so the other units stay as they are.

Exits 2 when a lookup in scope was kept and the config does not list it.

  tfrewire convert --dry-run
  tfrewire convert --env stage
  tfrewire convert --source-map git@github.com:acme/modules.git=../modules --module-tag v2.0.0`,
		Flags:  slices.Concat(scopeFlags(), verdictFlags(), conversionFlags(), []cli.Flag{detailsFlag()}, writeFlags(), commonFlags()),
		Action: convertRepository,
	}
}

// conversionFlags change what a conversion writes.
func conversionFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: flagMocks, Usage: "give new dependency blocks mock outputs for init, validate and output"},
		&cli.GenericFlag{Name: flagForward, Value: new(forwardValue),
			Usage: "re-export an output that only a producer's nested module declares; =all also those of every converted shared module"},
		&cli.StringFlag{Name: flagModuleTag, Usage: "tag the converted version of pinned modules `NAME`, or reuse that tag"},
	}
}

// forwardValue is a flag whose value is optional.
type forwardValue convert.Forward

func (v *forwardValue) IsBoolFlag() bool { return true }
func (v *forwardValue) String() string   { return string(*v) }

func (v *forwardValue) Set(text string) error {
	choice, ok := map[string]convert.Forward{"true": convert.ForwardNeeded, "needed": convert.ForwardNeeded, "all": convert.ForwardAll, "false": convert.ForwardNone}[text]
	if !ok {
		return errors.New("it takes no value, or =all")
	}
	*v = forwardValue(choice)
	return nil
}

// converted is the JSON of `convert`.
type converted struct {
	scanned
	Totals convert.Totals `json:"totals"`
	delivered
}

func convertRepository(c *cli.Context) error {
	result, planned, err := planConversion(c)
	if err != nil {
		return err
	}
	if !planned.JSON {
		printBriefly(c, result.Diagnostics, 3)
		printBriefly(c, report.Kept(result.Lookups), 5)
	}
	if result.delivered, err = deliver(c, planned); err != nil {
		return err
	}
	if report.Conversion(c.App.ErrWriter, result.Summary, result.Totals); planned.JSON {
		err = writeJSON(c.App.Writer, result)
	}
	if err == nil && result.Summary.NeedsPerson() {
		return errNeedsPerson
	}
	return err
}

// planConversion returns no graph, so that their memory is free for the delivery.
func planConversion(c *cli.Context) (converted, delivery, error) {
	repo, err := loadRepository(c)
	if err != nil {
		return converted{}, delivery{}, err
	}
	options, err := repo.convertOptions(c)
	if err == nil && !c.Bool(flagNoCommit) {
		// Uncommitted changes would shape the plan, and its refusals.
		if err = repo.Checkout.RequireClean(); err == nil {
			repo.Checkout.Prepare(c.Context)
		}
	}
	if err != nil {
		return converted{}, delivery{}, err
	}
	conversion, err := repo.Pinned.Convert(c.Context, repo.Graph, options, releaseOptions(c, repo.Checkout))
	if err != nil {
		return converted{}, delivery{}, err
	}
	found := scanned{1, conversion.Rows, append(repo.messages(), conversion.Diagnostics...).Sorted(), report.Summarise(repo.Graph, options.Scope, conversion.Rows)}
	return converted{scanned: found, Totals: conversion.Totals}, delivery{
		Checkout: repo.Checkout, Plan: conversion.Plan, Branch: defaultBranch("convert", c.StringSlice(flagEnv)...),
		Releases: conversion.Releases, JSON: c.String(flagFormat) == formatJSON,
	}, nil
}

// releaseOptions say how pinned modules get their converted versions.
func releaseOptions(c *cli.Context, checkout *git.Checkout) git.ReleaseOptions {
	return git.ReleaseOptions{Branch: git.BranchName{Name: "tfrewire/modules"}, Tag: c.String(flagModuleTag), Command: commandLine(c, checkout), DryRun: c.Bool(flagDryRun)}
}
