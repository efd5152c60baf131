package main

import (
	"errors"
	"io"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/git"
	"github.com/tfrewire/tfrewire/internal/state"
	"github.com/tfrewire/tfrewire/internal/tool"
)

const flagAssumeNoReaders = "assume-no-readers"

var _ = register(stateCommand)

func stateCommand() *cli.Command {
	return &cli.Command{Name: "state", Usage: "move states to the keys of the new layout", Subcommands: []*cli.Command{{
		Name:  "move",
		Usage: "copy relocated units' states to their new keys, and commit the removal of the pins",
		Description: `Copies each pinned state with your own tofu or terraform, reads it back, and commits the
removal of its pin. It never deletes the source and never overwrites a different state. A unit
stays pinned, with exit code 2, while a lookup reads its old key or either key is locked.
Run it again to finish an interrupted move, or to catch up after an apply to an old key.
A dry run lists the old and new keys, and contacts no backend.

  tfrewire state move --env stage --dry-run
  tfrewire state move --env stage`,
		Flags: slices.Concat([]cli.Flag{
			oneEnvironmentFlag(),
			&cli.BoolFlag{Name: flagAssumeNoReaders, Usage: "move although lookups of unknown location, or modules that were not inspected, might read an old key"},
		}, toolFlags(), writeFlags(), commonFlags()),
		Action: runStateMove,
	}, {
		Name:  "check",
		Usage: "report the states whose old key was applied to after the copy",
		Description: `Compares each old key with the record that state move committed, and exits with code 2 if
one has changed since. Run it just before merging that commit, and again afterwards.

  tfrewire state check --env stage`,
		Flags:  slices.Concat([]cli.Flag{oneEnvironmentFlag()}, toolFlags(), commonFlags()),
		Action: runStateCheck,
	}}}
}

func loadStates(c *cli.Context) (*repository, state.Options, error) {
	name, err := oneEnvironment(c)
	if err != nil {
		return nil, state.Options{}, err
	}
	repo, err := loadRepository(c)
	if err != nil {
		return nil, state.Options{}, err
	}
	environment, err := repo.Graph.EnvironmentIn(repo.Checkout.Dir, name)
	if err != nil {
		return nil, state.Options{}, err
	}
	options, err := repo.stateOptions(c, environment)
	return repo, options, err
}

// stateOptions say how a command with toolFlags moves or checks the states of an environment's directory.
func (r *repository) stateOptions(c *cli.Context, environment string) (state.Options, error) {
	checked, err := r.scratchOptions(c)
	return state.Options{Environment: environment, Within: r.Checkout.Dir, AssumeNoReaders: c.Bool(flagAssumeNoReaders), Tools: tool.New(os.Environ()),
		Parallelism: checked.Parallelism, Timeout: c.Duration(flagTimeout), Progress: c.App.ErrWriter, GitDir: r.Checkout.GitDir()}, err
}

func runStateMove(c *cli.Context) error {
	repo, options, err := loadStates(c)
	if err != nil {
		return err
	}
	result, err := state.Preview(repo.Graph, options)
	if err != nil {
		return err
	}
	// Whatever would refuse the commit must do so before any state is copied.
	branch := defaultBranch("state-move", options.Environment)
	done := delivered{}
	done.Result, err = repo.Checkout.Deliver(c.Context, result.Plan, git.Options{DryRun: true, NoCommit: c.Bool(flagNoCommit),
		NoSwitch: c.Bool(flagNoSwitch), Branch: branchName(c, branch), Command: commandLine(c, repo.Checkout)})
	if err = unlessReusable(c, err); err != nil {
		return err
	}
	if done.Diff, done.DryRun = "", true; !c.Bool(flagDryRun) {
		if result, err = state.Move(c.Context, repo.Graph, options); err != nil {
			return err
		}
		if done, err = deliver(c, delivery{Checkout: repo.Checkout, Plan: result.Plan, Branch: branch}); err != nil {
			return err
		}
	}
	return reportStates(c, result, &done)
}

// unlessReusable lets a taken branch pass for now: only the real plan, with its digests, can tell whether it holds this result.
func unlessReusable(c *cli.Context, err error) error {
	if problem, ok := errors.AsType[diag.Diagnostic](err); ok && problem.Code == "branch-taken" && c.IsSet(flagBranch) {
		return nil
	}
	return err
}

func runStateCheck(c *cli.Context) error {
	repo, options, err := loadStates(c)
	if err != nil {
		return err
	}
	result, err := state.Check(c.Context, repo.Graph, options)
	if err != nil {
		return err
	}
	return reportStates(c, result, nil)
}

func reportStates(c *cli.Context, result state.Result, done *delivered) (err error) {
	if c.String(flagFormat) == formatJSON {
		err = writeJSON(c.App.Writer, struct {
			Version int `json:"version"`
			state.Result
			*delivered
		}{1, result, done})
	} else {
		printDiagnostics(c.App.ErrWriter, result.Diagnostics)
		_, err = io.WriteString(c.App.Writer, result.Text())
	}
	if err == nil && result.NeedsPerson() {
		return errNeedsPerson
	}
	return err
}
