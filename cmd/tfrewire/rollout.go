package main

import (
	"io"
	"slices"

	"github.com/tfrewire/tfrewire/internal/app/rollout"
	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/rewrite/relocate"
	"github.com/tfrewire/tfrewire/internal/ui/cli"
	"github.com/tfrewire/tfrewire/internal/ui/report"
	"github.com/tfrewire/tfrewire/internal/ui/term"
)

const (
	flagAdopt      = "adopt"
	flagThrough    = "through"
	flagNoVerify   = "no-verify"
	flagVerifyOwn  = "verify-own-units"
	flagNoRelocate = "no-relocate"
)

var _ = register(rolloutCommand)

func rolloutCommand() *cli.Command {
	return &cli.Command{
		Name:  "rollout",
		Usage: "convert, relocate and verify the environments, in the config's order",
		Description: `Takes the environments that .tfrewire.hcl lists, in that order, up to --through or else to
the last. Each is adopted if it is still plain, converted, relocated and verified with real plans, and
gets a branch on top of the one before. With --branch, all go on that one. It stops after the first
environment that does not plan as before. A rerun skips what is done, once the unmerged commits below it
pass. --dry-run and --no-verify need no credentials.

Exits 2 when it stopped, when a plain root was left, or when a lookup was kept and the config does not list it.

  tfrewire rollout --through stage --dry-run
  tfrewire rollout --through stage
  tfrewire rollout --no-verify --format json`,
		Flags: append([]cli.Flag{&cli.StringFlag{
			Name:        flagThrough,
			Usage:       "stop after the environment `E`",
			DefaultText: "the last",
		}}, rolloutFlags()...),
		Action: holdingCheckout(func(c *cli.Context) error { return runRollout(c, false) }),
		Subcommands: []*cli.Command{{
			Name:  "status",
			Usage: "show how far each environment has come",
			Description: `Reads each environment's stage from the repository: plain while it has roots to adopt,
pending while it has lookups to convert, converted while it has units to move, relocated while state
keys are pinned, and then done, or blocked by kept lookups. It changes nothing, needs no credentials,
and exits 0 whatever it finds.

  tfrewire rollout status
  tfrewire rollout status --format json | jq -r .next`,
			Flags:  slices.Concat(layoutFlags(), verdictFlags(), []cli.Flag{keepBridgesFlag()}, commonFlags()),
			Action: runRolloutStatus,
		}, {
			Name:  "next",
			Usage: "convert, relocate and verify the first environment that has work left",
			Description: `Does what rollout --through does, for the first environment with roots to adopt, lookups
to convert or units to move. So each run takes one more, on a branch on top of the current one.

  tfrewire rollout next --dry-run
  tfrewire rollout next`,
			Flags:  rolloutFlags(),
			Action: holdingCheckout(func(c *cli.Context) error { return runRollout(c, true) }),
		}},
	}
}

func layoutFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{
			Name:  flagAdopt,
			Usage: "adopt plain roots also in an environment that has other units; =false adopts none",
		},
		&cli.BoolFlag{Name: flagNoRelocate, Usage: "leave the units where they are"},
		&cli.StringFlag{
			Name:  flagGlobalDir,
			Value: relocate.DefaultGlobalDir,
			Usage: "call the global directory `NAME`",
		},
	}
}

// proofFlags say how a rollout is verified, and so leave its commits as they are.
func proofFlags() []cli.Flag {
	return append([]cli.Flag{
		&cli.BoolFlag{Name: flagNoVerify, Usage: "run no real plans"},
		&cli.BoolFlag{
			Name:  flagVerifyOwn,
			Usage: "plan only the environment's own units, not the others that share its modules",
		},
	}, verifyFlags()...)
}

func rolloutFlags() []cli.Flag {
	return slices.Concat(proofFlags(), layoutFlags(), verdictFlags(), conversionFlags(),
		[]cli.Flag{wireRegionFlag(), fixReferencesFlag(), detailsFlag()}, writeFlags(), commonFlags())
}

func runRolloutStatus(c *cli.Context) error {
	w, err := open(c)
	if err != nil {
		return err
	}
	status, err := rollout.Survey(w, rolloutOptions(c))
	if err != nil {
		return err
	}
	if wantsJSON(c) {
		return writeJSON(c.App.Writer, status)
	}
	_, err = io.WriteString(c.App.Writer, report.RolloutStatus(status, again(c)))
	return err
}

func rolloutOptions(c *cli.Context) rollout.Options {
	return rollout.Options{
		Through:        c.String(flagThrough),
		Convert:        convertOptions(c),
		Adopt:          given(c, flagAdopt, c.Bool),
		NoRelocate:     c.Bool(flagNoRelocate),
		GlobalDir:      given(c, flagGlobalDir, c.String),
		WireRegion:     c.Bool(flagWireRegion),
		FixReferences:  c.Bool(flagFixReferences),
		NoVerify:       c.Bool(flagNoVerify),
		VerifyOwnUnits: c.Bool(flagVerifyOwn),
	}
}

func runRollout(c *cli.Context, next bool) (err error) {
	switch {
	case c.IsSet(flagThrough) && c.String(flagThrough) == "":
		return cli.Misuse(c, "Missing value", "--through needs an environment.")
	case c.Bool(flagNoVerify) && c.Bool(flagVerifyOwn):
		return cli.Misuse(c, "Conflicting flags", "--no-verify runs no plans, so it cannot go with --verify-own-units.")
	case c.Bool(flagNoRelocate) && c.Bool(flagWireRegion):
		return cli.Misuse(c, "Conflicting flags",
			"--wire-region is a step of relocate, so it cannot go with --no-relocate.")
	case c.Bool(flagNoRelocate) && c.Bool(flagFixReferences):
		return cli.Misuse(c, "Conflicting flags",
			"--fix-references follows a move, so it cannot go with --no-relocate.")
	}
	options := rolloutOptions(c)
	options.Next = next
	if options.Verify, err = verifyOptions(c); err != nil {
		return err
	}
	w, err := open(c)
	if err != nil {
		return err
	}
	options.Command = func(environment string) string { return portable(throughCommand(c, environment), w) }
	run, err := rollout.Run(c.Context, w, options, writeOptions(c, w))
	if err != nil {
		return err
	}
	return cli.Finish(printRollout(c, w, run), run.NeedsPerson())
}

// throughCommand makes an environment's commits again, which `rollout next` would not once they exist.
func throughCommand(c *cli.Context, environment string) *cli.Invocation {
	call := cli.InvocationOf(c).Without(flagThrough, flagNoVerify, flagVerifyOwn, flagNoCache, flagRefresh,
		flagParallelism, flagTimeout)
	return call.TopCommand().With(flagThrough, environment)
}

func printRollout(c *cli.Context, w *workspace.Workspace, run *rollout.Rollout) error {
	if !wantsJSON(c) {
		messages, kept := run.Messages()
		printBriefly(c, append(w.Messages(), messages...).Sorted(), 3)
		printBriefly(c, report.LeftRoots(run.LeftRoots()), 5)
		report.AdoptBlocks(c.App.ErrWriter, run.LeftRoots())
		printBriefly(c, report.Kept(kept), 5)
	}
	// "Nothing to change" is untrue of a run that was stopped before its first change.
	if run.Passed() || len(run.Files) > 0 {
		if err := printDelivered(c, run.Delivered); err != nil {
			return err
		}
	}
	if wantsJSON(c) {
		return writeJSON(c.App.Writer, struct {
			Version int `json:"version"`
			// Stopped says that real plans spoke against going on.
			Stopped bool `json:"stopped"`
			*rollout.Rollout
		}{jsonVersion, !run.Passed(), run})
	}
	out := resultWriter(c)
	_, err := io.WriteString(out, report.Rollout(run, term.Colours(out), run.DryRun, again(c)))
	return err
}
