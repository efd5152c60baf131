package main

import (
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/tfrewire/tfrewire/internal/term"
	"github.com/tfrewire/tfrewire/internal/verify"
)

const (
	flagBase    = "base"
	flagShard   = "shard"
	flagNoCache = "no-cache"

	formatMarkdown = "markdown"
)

var _ = register(verifyCommand)

func verifyCommand() *cli.Command {
	return &cli.Command{
		Name:  "verify",
		Usage: "run real plans before and after a change, and compare them",
		Description: `Plans each unit that the change affects, at the base and in the work tree, and compares what the two plans would do. A moved unit is compared with its former self, and drift that both plans show is not a difference. It needs the credentials of a plan. It never applies, takes no lock, and runs in copies of the checkout.

Exits 2 when a unit plans differently, cannot be planned, or exists on one side only.

  tfrewire verify
  tfrewire verify --base origin/main --env stage
  tfrewire verify --shard 2/4 --format markdown`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: flagBase, Usage: "compare with the commit `REF`", DefaultText: "the merge base with the default branch"},
			&cli.StringFlag{Name: flagShard, Usage: "plan only part `I/N` of the units, for a CI matrix"},
		}, scopeFlags(), verifyFlags(), commonFlags(formatText, formatJSON, formatMarkdown)),
		Action: runVerify,
	}
}

// verifyFlags are the flags of every command that verifies.
func verifyFlags() []cli.Flag {
	return append(toolFlags(), &cli.BoolFlag{Name: flagNoCache, Usage: "plan again the units that passed in an earlier run"})
}

// verifyOptions reads verifyFlags. The base and the scope are left to the caller.
func (r *repository) verifyOptions(c *cli.Context) (verify.Options, error) {
	options, err := r.scratchOptions(c)
	return verify.Options{Options: options, Timeout: c.Duration(flagTimeout), NoCache: c.Bool(flagNoCache), Progress: c.App.ErrWriter}, err
}

func runVerify(c *cli.Context) error {
	shard, ok := verify.ParseShard(c.String(flagShard))
	switch route := invocationOf(c).route; {
	case !ok:
		return route.misuse("Invalid flag value", "--shard takes I/N with I from 1 to N, such as 2/4, not %q.", c.String(flagShard))
	case c.IsSet(flagBase) && c.String(flagBase) == "":
		return route.misuse("Missing value", "--base needs a commit.")
	}
	repo, err := loadRepository(c)
	if err != nil {
		return err
	}
	options, err := repo.verifyOptions(c)
	if err != nil {
		return err
	}
	options.Base, options.Shard = c.String(flagBase), shard
	if options.Scope, err = repo.scope(c); err != nil {
		return err
	}
	report, err := verify.Run(c.Context, options)
	if err != nil {
		return err
	}
	if err := printVerified(c, report); err != nil || report.Passed {
		return err
	}
	return errNeedsPerson
}

func printVerified(c *cli.Context, report *verify.Report) (err error) {
	switch c.String(flagFormat) {
	case formatJSON:
		err = writeJSON(c.App.Writer, report)
	case formatMarkdown:
		_, err = io.WriteString(c.App.Writer, report.Markdown())
	default:
		_, err = io.WriteString(c.App.Writer, report.Text(term.Colours(c.App.Writer)))
	}
	return err
}
