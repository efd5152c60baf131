package rollout

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/repo/deliver"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

// stack is what a rollout has to write.
type stack struct {
	change workspace.Change
	// write has the command of the top branch.
	write workspace.WriteOptions
	turns []*Turn
}

// stack gives the work of the environments that have not been ruled out. Each gets a branch on top of the one
// before, unless write names one branch for all, or asks for no commit.
func (r *Rollout) stack(w *workspace.Workspace, write workspace.WriteOptions) stack {
	last := r.Turns[len(r.Turns)-1]
	s := stack{change: w.NewChange(plan.Plan{}, last.Environment.Branch()), write: write}
	ownBranches := !write.NoCommit && write.Branch == ""
	for _, t := range r.Turns {
		if !t.HasWork() || t.Outcome == Waiting {
			continue
		}
		if t.Outcome == Stopped && write.NoCommit {
			// No commit would tell the next run that this environment did not pass.
			continue
		}
		if len(s.turns) > 0 && ownBranches {
			below := s.turns[len(s.turns)-1]
			s.change.Below = append(s.change.Below, deliver.Layer{
				Steps:   len(below.plan.Steps),
				Branch:  deliver.BranchName{Name: below.Environment.Branch()},
				Command: below.command,
			})
		}
		s.push(t)
	}
	return s
}

func (s *stack) push(t *Turn) {
	s.turns = append(s.turns, t)
	s.change.Plan = plan.Join(s.change.Plan, t.plan)
	s.change.Branch = t.Environment.Branch()
	s.write.Command = t.command
	for _, release := range t.releases {
		same := func(earlier *deliver.Release) bool { return sameVersion(earlier, release) }
		if !slices.ContainsFunc(s.change.Releases, same) {
			s.change.Releases = append(s.change.Releases, release)
		}
	}
}

// sameVersion holds where two environments move to one new version of a module.
func sameVersion(a, b *deliver.Release) bool {
	return a.Dir == b.Dir && (a.Tip == b.Tip || a.Tag != "" && a.Tag == b.Tag)
}

// record tells each environment where it went, starting from the branch and the commit of from.
func (s stack) record(result deliver.Result, from git.Base) {
	rest := result.Commits
	for i, t := range s.turns {
		// Its units point to its releases now, so they stay.
		t.unpublish = nil
		if t.Verification != nil && result.Branch != "" {
			t.Verification.Base = from
		}
		own := deliver.Stacked{Branch: result.Branch, Reused: result.Reused, Commits: rest}
		if i < len(result.Below) {
			own = result.Below[i]
		} else if i < len(s.turns)-1 {
			// It shares one branch with the later environments.
			own.Commits = rest[:min(len(rest), len(t.plan.Steps))]
		}
		if len(own.Commits) == 0 {
			continue
		}
		rest = rest[len(own.Commits):]
		t.Branch = own.Branch
		t.Reused = own.Reused
		t.Commits = own.Commits
		if t.Branch != from.Ref {
			t.Base = from.Ref
		}
		from = git.Base{Ref: t.Branch, Commit: t.Commits[len(t.Commits)-1].Hash}
	}
}
