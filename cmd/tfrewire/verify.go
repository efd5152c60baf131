package main

import (
	"io"
	"slices"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/live/verify"
	"github.com/tfrewire/tfrewire/internal/ui/cli"
	"github.com/tfrewire/tfrewire/internal/ui/report"
	"github.com/tfrewire/tfrewire/internal/ui/term"
)

const (
	flagBase    = "base"
	flagShard   = "shard"
	flagNoCache = "no-cache"
	flagRefresh = "refresh"

	formatMarkdown = "markdown"
)

var _ = register(verifyCommand)

func verifyCommand() *cli.Command {
	return &cli.Command{
		Name:  "verify",
		Usage: "run real plans before and after a change, and compare them",
		Description: `Plans each unit that the change affects, at the base and in the work tree, and compares
what the two plans would do. A moved unit is compared with its former self, and a change that both plans
have is named as pending, not as a difference. Resources are refreshed only with --refresh, or where the
two sides may have other providers or states. It needs the credentials of a plan. It never applies,
takes no lock, and runs in copies of the checkout.

Exits 2 when a unit plans differently, cannot be planned, or exists on one side only.

  tfrewire verify
  tfrewire verify --base origin/main --env stage
  tfrewire verify --shard 2/4 --format markdown`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{
				Name:        flagBase,
				Usage:       "compare with the commit `REF`",
				DefaultText: "the merge base with the default branch",
			},
			&cli.StringFlag{Name: flagShard, Usage: "plan only part `I/N` of the units, for a CI matrix"},
		}, scopeFlags(), verifyFlags(), commonFlags(formatText, formatJSON, formatMarkdown)),
		Action: runVerify,
	}
}

// verifyFlags are the flags of every command that verifies.
func verifyFlags() []cli.Flag {
	return append(toolFlags(), &cli.BoolFlag{
		Name:  flagNoCache,
		Usage: "plan again the units that passed in an earlier run",
	}, &cli.BoolFlag{
		Name:  flagRefresh,
		Usage: "refresh in every plan, not only where the two sides' providers or states may differ",
	})
}

// verifyOptions reads verifyFlags.
func verifyOptions(c *cli.Context) (workspace.VerifyOptions, error) {
	tools, err := toolOptions(c)
	return workspace.VerifyOptions{
		ToolOptions: tools,
		NoCache:     c.Bool(flagNoCache),
		Refresh:     c.Bool(flagRefresh),
	}, err
}

func runVerify(c *cli.Context) error {
	shard, ok := verify.ParseShard(c.String(flagShard))
	switch {
	case !ok:
		return cli.Misuse(c, "Invalid flag value",
			"--shard takes I/N with I from 1 to N, such as 2/4, not %q.", c.String(flagShard))
	case c.IsSet(flagBase) && c.String(flagBase) == "":
		return cli.Misuse(c, "Missing value", "--base needs a commit.")
	}
	options, err := verifyOptions(c)
	if err != nil {
		return err
	}
	options.Selection = selection(c)
	options.Base = c.String(flagBase)
	options.Shard = shard

	w, err := open(c)
	if err != nil {
		return err
	}
	result, err := w.Verify(c.Context, options)
	if err != nil {
		return err
	}
	return cli.Finish(printVerified(c, result), !result.Passed)
}

func printVerified(c *cli.Context, result *verify.Report) (err error) {
	switch c.String(flagFormat) {
	case formatJSON:
		err = writeJSON(c.App.Writer, result)
	case formatMarkdown:
		_, err = io.WriteString(c.App.Writer, report.Markdown(result))
	default:
		_, err = io.WriteString(c.App.Writer, report.Verified(result, term.Colours(c.App.Writer)))
	}
	return err
}
