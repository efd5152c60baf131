package main

import (
	"fmt"
	"io"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/ui/cli"
	"github.com/tfrewire/tfrewire/internal/ui/report"
	"github.com/tfrewire/tfrewire/internal/ui/term"
)

const (
	flagDryRun   = "dry-run"
	flagBranch   = "branch"
	flagNoSwitch = "no-switch"
	flagNoCommit = "no-commit"
)

// writeFlags are the flags of every command that writes. Wrap its action in holdingCheckout.
func writeFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: flagDryRun, Usage: "change nothing, and show what would change"},
		&cli.StringFlag{Name: flagBranch, Usage: "commit on the branch `NAME`", DefaultText: "tfrewire/COMMAND[-ENV]"},
		&cli.BoolFlag{Name: flagNoSwitch, Usage: "commit on the branch, and stay on the current one"},
		&cli.BoolFlag{Name: flagNoCommit, Usage: "edit the files in place; works outside git"},
	}
}

// holdingCheckout keeps other runs out of the checkout from before the action reads it, and first
// clears away what a killed run left.
func holdingCheckout(action func(*cli.Context) error) func(*cli.Context) error {
	return func(c *cli.Context) error {
		if err := checkWriteFlags(c); err != nil {
			return err
		}
		hold, err := workspace.Lock(c.Context, cli.DirArg(c), workspace.WriteOptions{DryRun: c.Bool(flagDryRun)})
		if err != nil {
			return err
		}
		defer hold.Release()
		if hold.Recovered {
			fmt.Fprintln(c.App.ErrWriter, "An earlier run was killed while it wrote. Cleaned up after it.")
		}
		return action(c)
	}
}

func checkWriteFlags(c *cli.Context) error {
	switch {
	case c.Bool(flagNoCommit) && (c.IsSet(flagBranch) || c.Bool(flagNoSwitch)):
		return cli.Misuse(c, "Conflicting flags",
			"--no-commit makes no branch, so it cannot go with --branch or --no-switch.")
	case c.IsSet(flagBranch) && c.String(flagBranch) == "":
		return cli.Misuse(c, "Missing value", "--branch needs a name.")
	}
	return nil
}

// writeOptions reads writeFlags.
func writeOptions(c *cli.Context, w *workspace.Workspace) workspace.WriteOptions {
	return workspace.WriteOptions{
		DryRun:   c.Bool(flagDryRun),
		NoCommit: c.Bool(flagNoCommit),
		NoSwitch: c.Bool(flagNoSwitch),
		Branch:   c.String(flagBranch),
		Command:  portable(cli.InvocationOf(c), w),
	}
}

// deliverChange carries out a change, and says what it did. Call it for an empty one too.
func deliverChange(c *cli.Context, change workspace.Change, write workspace.WriteOptions) (workspace.Delivered, error) {
	done, err := change.Deliver(c.Context, write)
	if err != nil {
		return done, err
	}
	return done, printDelivered(c, done)
}

// printDelivered prints a dry run's diff, unless the JSON will hold it, and then on stderr what happened.
func printDelivered(c *cli.Context, done workspace.Delivered) error {
	if !wantsJSON(c) {
		patch := done.Diff
		if term.IsTerminal(c.App.Writer) {
			patch = report.Diff(patch, term.Colours(c.App.Writer))
		}
		if _, err := io.WriteString(c.App.Writer, patch); err != nil {
			return err
		}
	}
	report.Delivery(c.App.ErrWriter, done)
	return nil
}

// resultWriter is where a writing command's text goes. A dry run keeps stdout for its diff.
func resultWriter(c *cli.Context) io.Writer {
	if c.Bool(flagDryRun) {
		return c.App.ErrWriter
	}
	return c.App.Writer
}

// portable spells a command line as anyone could repeat it from the root of their own clone.
func portable(call *cli.Invocation, w *workspace.Workspace) string {
	return call.Without(incidentalFlags...).Portable(w.Dir(), w.Checkout().FromRoot)
}

// incidentalFlags leave the commits as they are.
var incidentalFlags = []string{flagDryRun, flagBranch, flagNoSwitch, flagNoCommit, flagFormat}

func again(c *cli.Context) func(verb ...string) string {
	return cli.InvocationOf(c).Without(flagDetails, flagFormat).Again
}
