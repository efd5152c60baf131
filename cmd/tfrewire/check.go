package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/tfrewire/tfrewire/internal/check"
	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/term"
)

const (
	flagBaseline      = "baseline"
	flagWriteBaseline = "write-baseline"
	flagPruneBaseline = "prune-baseline"
	flagMaxDepth      = "max-depth"

	formatSARIF  = "sarif"
	formatGitHub = "github"
)

var _ = register(checkCommand)

func checkCommand() *cli.Command {
	return &cli.Command{
		Name:  "check",
		Usage: "guard a repository in CI, during a migration and after it",
		Description: `Fails on a lookup that is neither converted nor accepted, a missing input or dependency, a dangling path, a cycle, two units on one state, and a file that does not parse. It warns of a provider that is configured from its own state, and of a long chain of modules. It needs no credentials. A baseline accepts today's findings, so that only new ones fail.

Exits 2 on an error, and 0 on warnings alone.

  tfrewire check
  tfrewire check --baseline tfrewire.baseline.json --write-baseline
  tfrewire check --baseline tfrewire.baseline.json --format github`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: flagBaseline, TakesFile: true, Usage: "accept the findings that `FILE` lists"},
			&cli.BoolFlag{Name: flagWriteBaseline, Usage: "make the baseline accept every finding in scope"},
			&cli.BoolFlag{Name: flagPruneBaseline, Usage: "drop the baseline's stale entries, and accept nothing new"},
			&cli.IntFlag{Name: flagMaxDepth, Value: check.DefaultMaxDepth, Usage: "warn when module calls nest more than `N` deep"},
			detailsFlag(),
		}, scopeFlags(), commonFlags(formatText, formatJSON, formatSARIF, formatGitHub)),
		Action: runCheck,
	}
}

func runCheck(c *cli.Context) error {
	repo, err := loadRepository(c)
	if err != nil {
		return err
	}
	if err := checkCheckFlags(c); err != nil {
		return err
	}
	options := check.Options{MaxDepth: c.Int(flagMaxDepth), Ignored: func(paths []string) []string { return repo.Checkout.WouldIgnore(c.Context, paths) }}
	if options.Convert, err = repo.convertOptions(c); err != nil {
		return err
	}
	baseline, err := readBaseline(c, repo)
	if err != nil {
		return err
	}
	findings := check.Run(repo.Graph, options)
	if c.Bool(flagWriteBaseline) || c.Bool(flagPruneBaseline) {
		baseline = findings.Update(baseline, c.Bool(flagWriteBaseline))
		if err := writeBaseline(c, baseline); err != nil {
			return err
		}
	}
	report := findings.Report(baseline)
	if err := printChecked(c, report); err != nil || report.Passed {
		return err
	}
	return errNeedsPerson
}

// checkCheckFlags runs once the config has given its defaults.
func checkCheckFlags(c *cli.Context) error {
	switch r, write, prune := invocationOf(c).route, c.Bool(flagWriteBaseline), c.Bool(flagPruneBaseline); {
	case c.Int(flagMaxDepth) < 0:
		return r.misuse("Invalid flag value", "--max-depth takes 0 or more, not %d.", c.Int(flagMaxDepth))
	case write && prune:
		return r.misuse("Conflicting flags", "--write-baseline accepts new findings and --prune-baseline does not. Give one of them.")
	case (write || prune || c.IsSet(flagBaseline)) && c.String(flagBaseline) == "":
		return r.misuse("Missing value", "Name the baseline's file with --baseline FILE.")
	}
	return nil
}

// readBaseline refuses a file that is not a baseline, so that writing never replaces something else.
func readBaseline(c *cli.Context, repo *repository) (check.Baseline, error) {
	name := c.String(flagBaseline)
	if name == "" {
		return check.Baseline{}, nil
	}
	src, err := os.ReadFile(name)
	switch {
	case c.Bool(flagWriteBaseline) && len(src) == 0 && (err == nil || errors.Is(err, fs.ErrNotExist)):
		src = check.Baseline{}.Bytes()
	case err != nil:
		return check.Baseline{}, diag.Errorf("baseline", "Cannot read the baseline", "%v. Correct the path, or create the file with --write-baseline.", err)
	}
	return check.ParseBaseline(fromRoot(repo.Checkout, name), src)
}

func writeBaseline(c *cli.Context, baseline check.Baseline) error {
	name := c.String(flagBaseline)
	if err := os.WriteFile(name, baseline.Bytes(), 0o666); err != nil {
		return diag.Errorf("baseline", "Cannot write the baseline", "%v. Correct the path given to --baseline.", err)
	}
	fmt.Fprintf(c.App.ErrWriter, "Wrote %s to %s. Commit it.\n", term.Count(len(baseline.Accepted), "finding"), term.Safe(name))
	return nil
}

func printChecked(c *cli.Context, report *check.Report) (err error) {
	switch out := c.App.Writer; c.String(flagFormat) {
	case formatJSON:
		err = writeJSON(out, report)
	case formatSARIF:
		err = writeJSON(out, report.SARIF(programVersion()))
	case formatGitHub:
		_, err = io.WriteString(out, report.Annotations())
	default:
		_, err = io.WriteString(out, report.Text(term.Colours(out), c.Bool(flagDetails)))
	}
	return err
}
