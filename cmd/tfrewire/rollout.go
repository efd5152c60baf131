package main

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/tfrewire/tfrewire/internal/config"
	"github.com/tfrewire/tfrewire/internal/git"
	"github.com/tfrewire/tfrewire/internal/relocate"
	"github.com/tfrewire/tfrewire/internal/report"
	"github.com/tfrewire/tfrewire/internal/rollout"
	"github.com/tfrewire/tfrewire/internal/term"
)

const (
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
		Description: `Takes the environments that .tfrewire.hcl lists, in that order, up to --through or else to the last. Each is converted, relocated and verified with real plans, and gets a branch on top of the one before. With --branch, all go on that one. It stops after the first environment that does not plan as before. A rerun skips what is done, once the unmerged commits below it pass. --dry-run and --no-verify need no credentials.

Exits 2 when it stopped, or when a lookup was kept and the config does not list it.

  tfrewire rollout --through stage --dry-run
  tfrewire rollout --through stage
  tfrewire rollout --no-verify --format json`,
		Flags:  append([]cli.Flag{&cli.StringFlag{Name: flagThrough, Usage: "stop after the environment `E`", DefaultText: "the last"}}, rolloutFlags()...),
		Action: func(c *cli.Context) error { return runRollout(c, false) },
		Subcommands: []*cli.Command{{
			Name:  "status",
			Usage: "show how far each environment has come",
			Description: `Reads each environment's stage from the repository: pending while it has lookups to convert, converted while it has units to move, relocated while state keys are pinned, and then done, or blocked by kept lookups. It changes nothing, needs no credentials, and exits 0 whatever it finds.

  tfrewire rollout status
  tfrewire rollout status --format json | jq -r .next`,
			Flags:  slices.Concat(layoutFlags(), verdictFlags(), commonFlags()),
			Action: runRolloutStatus,
		}, {
			Name:  "next",
			Usage: "convert, relocate and verify the first environment that has work left",
			Description: `Does what rollout --through does, for the first environment with lookups to convert or units to move. So each run takes one more, on a branch on top of the current one.

  tfrewire rollout next --dry-run
  tfrewire rollout next`,
			Flags:  rolloutFlags(),
			Action: func(c *cli.Context) error { return runRollout(c, true) },
		}},
	}
}

func layoutFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: flagNoRelocate, Usage: "leave the units where they are"},
		&cli.StringFlag{Name: flagGlobalDir, Value: relocate.DefaultGlobalDir, Usage: "call the global directory `NAME`"},
	}
}

// proofFlags say how a rollout is verified, and so leave its commits as they are.
func proofFlags() []cli.Flag {
	return append([]cli.Flag{
		&cli.BoolFlag{Name: flagNoVerify, Usage: "run no real plans"},
		&cli.BoolFlag{Name: flagVerifyOwn, Usage: "plan only the environment's own units, not the others that share its modules"},
	}, verifyFlags()...)
}

func rolloutFlags() []cli.Flag {
	return slices.Concat(proofFlags(), layoutFlags(), verdictFlags(), conversionFlags(), []cli.Flag{detailsFlag()}, writeFlags(), commonFlags())
}

func loadRollout(c *cli.Context) (*repository, rollout.Options, error) {
	repo, err := loadRepository(c)
	if err != nil {
		return nil, rollout.Options{}, err
	}
	options := rollout.Options{Through: c.String(flagThrough), NoRelocate: c.Bool(flagNoRelocate), Relocate: relocateOptions(c, repo, ""), Pinned: repo.Pinned,
		Release: releaseOptions(c, repo.Checkout), Command: func(environment string) string { return throughCommand(c, repo.Checkout, environment) }}
	options.Relocate.ConfigFile = cmp.Or(options.Relocate.ConfigFile, config.FileName)
	options.Convert, err = repo.convertOptions(c)
	return repo, options, err
}

// throughCommand regenerates an environment's commits, which `rollout next` would not once they exist.
func throughCommand(c *cli.Context, checkout *git.Checkout, environment string) string {
	call, proof := *invocationOf(c), &cli.Command{Flags: proofFlags()}
	others := slices.DeleteFunc(slices.Clone(call.flags), func(arg flagArg) bool { return arg.name == flagThrough || findFlag(proof, arg.name) != nil })
	call.route, call.flags = call.route[:2], append([]flagArg{{flagThrough, environment, true}}, others...)
	return call.spell(checkout)
}

func runRolloutStatus(c *cli.Context) error {
	repo, options, err := loadRollout(c)
	if err != nil {
		return err
	}
	status, err := rollout.Survey(repo.Graph, options)
	if err != nil {
		return err
	}
	if c.String(flagFormat) == formatJSON {
		return writeJSON(c.App.Writer, status)
	}
	_, err = io.WriteString(c.App.Writer, status.Text(again(c)))
	return err
}

// rolledOut is the JSON of `rollout` and `rollout next`.
type rolledOut struct {
	Version int `json:"version"`
	// Stopped says that real plans spoke against going on.
	Stopped bool `json:"stopped"`
	*rollout.Rollout
	delivered
}

func runRollout(c *cli.Context, next bool) (err error) {
	switch route := invocationOf(c).route; {
	case c.IsSet(flagThrough) && c.String(flagThrough) == "":
		return route.misuse("Missing value", "--through needs an environment.")
	case c.Bool(flagNoVerify) && c.Bool(flagVerifyOwn):
		return route.misuse("Conflicting flags", "--no-verify runs no plans, so it cannot go with --verify-own-units.")
	}
	repo, options, err := loadRollout(c)
	if err != nil {
		return err
	}
	proof := rollout.Proof{OwnUnits: c.Bool(flagVerifyOwn), Branch: c.String(flagBranch)}
	if proof.Options, err = repo.verifyOptions(c); err == nil && !c.Bool(flagNoCommit) {
		err = repo.Checkout.RequireClean()
	}
	if err != nil {
		return err
	}
	options.Next = next
	run, err := rollout.Plan(c.Context, repo.Graph, repo.Checkout.Tree, options)
	if err != nil {
		return err
	}
	defer func() {
		if failed := run.Close(); failed != nil {
			err = errors.Join(err, failed)
		}
	}()
	if !c.Bool(flagDryRun) && !c.Bool(flagNoVerify) {
		if err := verifyRollout(c, run, proof); err != nil {
			return err
		}
	}
	return deliverRollout(c, repo, run)
}

func stackOf(c *cli.Context, checkout *git.Checkout, run *rollout.Rollout) (rollout.Stack, delivery) {
	form := rollout.Stacked
	if c.Bool(flagNoCommit) {
		form = rollout.InPlace
	} else if c.IsSet(flagBranch) {
		form = rollout.OneBranch
	}
	stack := run.Stack(form)
	return stack, delivery{Checkout: checkout, Plan: stack.Plan, Branch: stack.Branch, Command: stack.Command, Below: stack.Below,
		Releases: stack.Releases, JSON: c.String(flagFormat) == formatJSON}
}

// verifyRollout first rehearses the delivery: whatever would refuse it must do so before an hour of plans.
func verifyRollout(c *cli.Context, run *rollout.Rollout, proof rollout.Proof) error {
	_, whole := stackOf(c, proof.Checkout, run)
	options := whole.options(c)
	options.DryRun = true
	rehearsed, err := proof.Checkout.DeliverWith(c.Context, whole.Plan, options, whole.Releases)
	if err != nil {
		return err
	}
	proof.Copies = rehearsed.Copies
	return run.Verify(c.Context, proof)
}

func deliverRollout(c *cli.Context, repo *repository, run *rollout.Rollout) (err error) {
	stack, d := stackOf(c, repo.Checkout, run)
	if messages, kept := run.Messages(); !d.JSON {
		printBriefly(c, append(repo.messages(), messages...).Sorted(), 3)
		printBriefly(c, report.Kept(kept), 5)
	}
	done := delivered{Result: git.Result{Commits: []git.Commit{}, Files: []git.FileChange{}}}
	// "Nothing to change" is untrue of a run that was stopped before its first change.
	if run.Passed() || !stack.Plan.Empty() {
		if done, err = deliver(c, d); err != nil {
			return err
		}
	}
	stack.Delivered(done.Result, git.Base{Ref: cmp.Or(repo.Checkout.Branch(), repo.Checkout.Head()), Commit: repo.Checkout.Head()})
	out := c.App.Writer
	if done.DryRun {
		out = c.App.ErrWriter
	}
	if d.JSON {
		err = writeJSON(c.App.Writer, rolledOut{1, !run.Passed(), run, done})
	} else {
		_, err = io.WriteString(out, run.Text(term.Colours(out), done.DryRun, again(c)))
	}
	if err == nil && run.NeedsPerson() {
		return errNeedsPerson
	}
	return err
}
