package rollout

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/git"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/inplace"
	"github.com/tfrewire/tfrewire/internal/plan"
	"github.com/tfrewire/tfrewire/internal/term"
	"github.com/tfrewire/tfrewire/internal/verify"
)

// Proof says how a rollout is verified.
type Proof struct {
	// Options has the tools and their limits. Its base and scope are set for each environment.
	verify.Options
	// OwnUnits leaves out the affected units of other environments.
	OwnUnits bool
	// Branch is the name that was given with --branch, if any.
	Branch string
	// Copies are the files outside git that the delivery will make.
	Copies []inplace.Copy
}

// Verify runs real plans for one environment after the other, until one does not pass. An error is no verdict.
func (r *Rollout) Verify(ctx context.Context, proof Proof) (err error) {
	if r.Resumed, err = proof.resume(ctx); err != nil {
		return err
	}
	var earlier []plan.Step
	for _, l := range r.Legs {
		switch {
		case !l.hasWork():
			continue
		case !r.Passed():
			l.Outcome = Waiting
			continue
		}
		options := proof.Options
		options.Planned = &verify.Planned{Earlier: earlier, Steps: l.plan.Steps, Before: l.before, After: l.after, Copies: proof.Copies}
		if l.Verification, err = proof.run(ctx, options, l.Name, []string{l.Dir}); err != nil {
			return err
		}
		l.Verification.Base = git.Base{Ref: "the files before " + l.Name}
		if l.Outcome, earlier = Stopped, slices.Concat(earlier, l.plan.Steps); l.Verification.Passed {
			l.Outcome = Verified
		}
	}
	return nil
}

func (p Proof) run(ctx context.Context, options verify.Options, what string, environments []string) (report *verify.Report, err error) {
	if options.Scope = (graph.Scope{}); p.OwnUnits {
		if options.Scope, err = p.Graph.Scope("", environments, nil); err != nil {
			return nil, err
		}
	}
	if options.Progress != nil {
		fmt.Fprintf(options.Progress, "Verifying %s.\n", term.Safe(what))
	}
	return verify.Run(ctx, options)
}

// mark ends the body of each commit, so that a later run knows the rollout's commits from other people's.
func mark(e Environment) string { return "Part of the rollout of " + e.Dir + "." }

var marked = regexp.MustCompile(`(?m)^Part of the rollout of (.+)\.$`)

// resume verifies the rollout's unmerged commits, with whatever a person has added to their branch. It gives nil
// where there are none. The code alone cannot say whether they passed; the cache makes it quick if they did.
func (p Proof) resume(ctx context.Context) (*verify.Report, error) {
	commits, err := p.Checkout.Unmerged(ctx)
	if err != nil {
		return nil, err
	}
	branch := p.Checkout.Branch()
	base, environments := stackBase(commits, strings.HasPrefix(branch, branchPrefix) || branch != "" && branch == p.Branch)
	if base == "" {
		return nil, nil
	}
	options := p.Options
	options.Base = base
	report, err := p.run(ctx, options, "the unmerged rollout of "+term.Some(environments, mostNamed), environments)
	if err == nil {
		report.Base.Ref = "the commit below the rollout"
	}
	return report, err
}

// stackBase gives the commit below the rollout's commits, and their environments. On a branch of the rollout's
// own they may lie under a person's fixes; on any other they must be the newest, or they are history.
func stackBase(newestFirst []git.CommitInfo, ownBranch bool) (base string, environments []string) {
	for _, commit := range newestFirst {
		found := marked.FindStringSubmatch(commit.Message)
		if found == nil && (base != "" || !ownBranch) || len(commit.Parents) == 0 {
			break
		}
		if found == nil {
			continue
		}
		if base = commit.Parents[0]; !slices.Contains(environments, found[1]) {
			environments = slices.Insert(environments, 0, found[1])
		}
	}
	return base, environments
}
