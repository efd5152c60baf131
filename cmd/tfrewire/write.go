package main

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/tfrewire/tfrewire/internal/diff"
	"github.com/tfrewire/tfrewire/internal/git"
	"github.com/tfrewire/tfrewire/internal/plan"
	"github.com/tfrewire/tfrewire/internal/term"
	"github.com/tfrewire/tfrewire/internal/tree"
)

const (
	flagDryRun   = "dry-run"
	flagBranch   = "branch"
	flagNoSwitch = "no-switch"
	flagNoCommit = "no-commit"
)

// writeFlags are the flags of every command that writes. A command that has them runs holding its checkout.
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
func holdingCheckout(action cli.ActionFunc) cli.ActionFunc {
	return func(c *cli.Context) error {
		if err := checkWriteFlags(c); err != nil {
			return err
		}
		if c.Bool(flagDryRun) {
			return action(c)
		}
		hold, err := git.Lock(c.Context, dirArg(c))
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
	switch r := invocationOf(c).route; {
	case c.Bool(flagNoCommit) && (c.IsSet(flagBranch) || c.Bool(flagNoSwitch)):
		return r.misuse("Conflicting flags", "--no-commit makes no branch, so it cannot go with --branch or --no-switch.")
	case c.IsSet(flagBranch) && c.String(flagBranch) == "":
		return r.misuse("Missing value", "--branch needs a name.")
	}
	return nil
}

// openCheckout opens the checkout that holds the command's DIR, as its write flags need it.
func openCheckout(c *cli.Context) (*git.Checkout, error) {
	open := git.Open
	if c.Bool(flagNoCommit) {
		open = git.OpenInPlace
	}
	checkout, err := open(c.Context, dirArg(c))
	if err == nil {
		printDiagnostics(c.App.ErrWriter, checkout.Warnings)
	}
	return checkout, err
}

// delivery is a plan, and where it goes.
type delivery struct {
	Checkout *git.Checkout
	Plan     plan.Plan
	// Branch is the default name, which --branch overrides.
	Branch string
	// Command goes in the commit messages. Empty means this command line.
	Command string
	// Below stacks branches under Branch, for the plan's first steps.
	Below []git.Layer
	// Releases are the new versions of pinned modules that the plan points to. They are published
	// with the plan, or not at all.
	Releases []*git.Release
	// JSON leaves a dry run's diff in the result, and stdout to the caller.
	JSON bool
}

// delivered is what deliver did, ready to be part of a command's JSON.
type delivered struct {
	git.Result
	Releases []*git.Release `json:"releases,omitempty"`
}

// defaultBranch is tfrewire/COMMAND, followed by the names of the environments.
func defaultBranch(command string, environments ...string) string {
	name := "tfrewire/" + command
	for _, environment := range environments {
		name += "-" + path.Base(environment)
	}
	return name
}

// branchName is the value of --branch, or else the default.
func branchName(c *cli.Context, fallback string) git.BranchName {
	return git.BranchName{Name: cmp.Or(c.String(flagBranch), fallback), Given: c.IsSet(flagBranch)}
}

// options are the write flags, as git takes them.
func (d delivery) options(c *cli.Context) git.Options {
	return git.Options{
		DryRun: c.Bool(flagDryRun), NoCommit: c.Bool(flagNoCommit), NoSwitch: c.Bool(flagNoSwitch),
		Branch: branchName(c, d.Branch), Command: cmp.Or(d.Command, commandLine(c, d.Checkout)), Below: d.Below,
	}
}

// deliver carries out a plan as the write flags say, and reports on stderr what it did. Call it for
// an empty plan too.
func deliver(c *cli.Context, d delivery) (delivered, error) {
	options := d.options(c)
	result, err := d.Checkout.DeliverWith(c.Context, d.Plan, options, d.Releases)
	if err != nil {
		return delivered{}, err
	}
	if len(result.Files) == 0 {
		// No unit points to them, so they were not published.
		d.Releases = nil
	}
	done := delivered{result, d.Releases}
	if options.DryRun {
		if err := done.preview(c, d); err != nil {
			return delivered{}, err
		}
	}
	done.report(c.App.ErrWriter, d.Checkout)
	return done, nil
}

// preview shows the diff of every repository, each clone's paths as seen from the checkout's root.
func (done *delivered) preview(c *cli.Context, d delivery) error {
	for _, release := range d.Releases {
		patch, err := release.Diff(c.Context, releasePrefix(d.Checkout, release))
		if err != nil {
			return err
		}
		done.Diff += patch
	}
	if d.JSON {
		return nil
	}
	patch := done.Diff
	if done.Diff = ""; term.IsTerminal(c.App.Writer) {
		patch = diff.Colour(patch, term.Colours(c.App.Writer))
	}
	_, err := io.WriteString(c.App.Writer, patch)
	return err
}

func releasePrefix(checkout *git.Checkout, release *git.Release) string {
	if release.Dir == checkout.Root {
		// The files of the pinned commit must not pass for those of the work tree.
		return fmt.Sprintf("@%.12s", release.Base)
	}
	return tree.Rel(filepath.ToSlash(checkout.Root), filepath.ToSlash(release.Dir))
}
