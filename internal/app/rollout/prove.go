package rollout

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/repo/deliver"

	"github.com/tfrewire/tfrewire/internal/base/progress"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/live/verify"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/repo/deliver/inplace"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

// verifier runs the real plans of a rollout.
type verifier struct {
	// Options has the tools and their limits. Its base and scope are set for each environment.
	verify.Options
	// ownUnits leaves out the affected units of other environments.
	ownUnits bool
	// branch is the name that was given with --branch, if any.
	branch string
	// copies are the files outside git that the delivery will make.
	copies []inplace.Copy
}

// verify runs real plans for one environment after the other, until one does not pass. An error is no verdict.
func (v verifier) verify(ctx context.Context, r *Rollout) (err error) {
	if r.Resumed, err = v.resume(ctx); err != nil {
		return err
	}
	var earlier []plan.Step
	for _, t := range r.Turns {
		switch {
		case !t.HasWork():
			continue
		case !r.Passed():
			t.Outcome = Waiting
			continue
		}
		options := v.Options
		options.Planned = &verify.Planned{
			Earlier: earlier,
			Steps:   t.plan.Steps,
			Before:  t.before,
			After:   t.after,
			Copies:  v.copies,
		}
		if t.Verification, err = v.run(ctx, options, t.Name, []string{t.Dir}); err != nil {
			return err
		}
		t.Verification.Base = git.Base{Ref: "the files before " + t.Name}
		earlier = slices.Concat(earlier, t.plan.Steps)
		t.Outcome = Stopped
		if t.Verification.Passed {
			t.Outcome = Verified
		}
	}
	return nil
}

func (v verifier) run(
	ctx context.Context, options verify.Options, what string, environments []string,
) (report *verify.Report, err error) {
	options.Scope = graph.Scope{}
	if v.ownUnits {
		g := v.Graph
		if options.Planned != nil {
			// The environment may have no unit before its turn.
			g = options.Planned.After
		}
		if options.Scope, err = g.Scope("", environments, nil); err != nil {
			return nil, err
		}
	}
	progress.Or(options.Progress).Note("Verifying " + what + ".")
	return verify.Run(ctx, options)
}

// firstReleaseMark is how the first release, which wrote no trailers, marked a rollout's commits.
var firstReleaseMark = regexp.MustCompile(`(?m)^Part of the rollout of (.+)\.$`)

// rolloutOf gives the directory of the environment whose rollout made a commit, or "" for any other commit.
func rolloutOf(message string) string {
	if trailers, found := deliver.ReadTrailers(message); found {
		return trailers.Rollout
	}
	if found := firstReleaseMark.FindStringSubmatch(message); found != nil {
		return found[1]
	}
	return ""
}

// resume verifies the rollout's unmerged commits, with whatever a person has added to their branch. It gives nil
// where there are none. The code alone cannot say whether they passed; the cache makes it quick if they did.
func (v verifier) resume(ctx context.Context) (*verify.Report, error) {
	commits, err := v.Checkout.Unmerged(ctx)
	if err != nil {
		return nil, err
	}
	branch := v.Checkout.Branch()
	ownBranch := strings.HasPrefix(branch, branchPrefix) || branch != "" && branch == v.branch
	base, environments := stackBase(commits, ownBranch)
	if base == "" {
		return nil, nil
	}
	options := v.Options
	options.Base = base
	report, err := v.run(ctx, options, "the unmerged rollout of "+words.Some(environments, mostNamed), environments)
	if err == nil {
		report.Base.Ref = "the commit below the rollout"
	}
	return report, err
}

// stackBase gives the commit below the rollout's commits, and their environments. On a branch of the rollout's
// own they may lie under a person's fixes; on any other they must be the newest, or they are history.
func stackBase(newestFirst []git.CommitInfo, ownBranch bool) (base string, environments []string) {
	for _, commit := range newestFirst {
		environment := rolloutOf(commit.Message)
		if environment == "" && (base != "" || !ownBranch) || len(commit.Parents) == 0 {
			break
		}
		if environment == "" {
			continue
		}
		base = commit.Parents[0]
		if !slices.Contains(environments, environment) {
			environments = slices.Insert(environments, 0, environment)
		}
	}
	return base, environments
}

// mostNamed is how many environments a sentence names.
const mostNamed = 3
