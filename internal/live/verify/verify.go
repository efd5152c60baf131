package verify

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/tfrewire/tfrewire/internal/base/memo"
	"github.com/tfrewire/tfrewire/internal/base/progress"
	"github.com/tfrewire/tfrewire/internal/live/scratch"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

// Options say what to compare, and how. Checkout and Graph must describe the work tree as it is now.
type Options struct {
	scratch.Options
	// Base names a commit. Empty means the merge base with the default branch.
	Base string
	// Planned, if set, is compared in place of Base and the work tree.
	Planned *Planned
	// Scope selects units by their directory on either side. The zero Scope is all of them.
	Scope graph.Scope
	Shard Shard
	// Timeout limits the time for one unit, all its plans together, unless it is zero.
	Timeout time.Duration
	// NoCache neither reads nor records earlier passes.
	NoCache bool
	// Refresh refreshes in every plan, and not only where a pass would be in doubt without.
	Refresh bool
	// Progress may be nil.
	Progress progress.Reporter
}

// Run plans the affected units in scope on both sides. An error means that no verdict was reached;
// a unit that cannot be planned is a result.
func Run(ctx context.Context, options Options) (*Report, error) {
	space, err := scratch.Open(ctx, options.Options)
	if err != nil {
		return nil, err
	}
	defer space.Close()
	v := &verifier{Options: options, space: space}
	if err := v.readSides(ctx); err != nil {
		return nil, err
	}
	report := &Report{
		Version: 1, Base: v.commit, Shard: options.Shard.String(), Refresh: options.Refresh, ChangedFiles: len(v.paths),
	}
	pairs, err := v.choose(report)
	if err != nil {
		return nil, err
	}
	if report.Units, err = v.judgeAll(ctx, pairs); err != nil {
		return nil, err
	}
	report.count()
	if options.NoCache && !report.Passed && options.Checkout.InGit() {
		// An earlier pass must not outlive the run that contradicted it.
		clearCache(options.Checkout.GitDir)
	}
	return report, nil
}

type verifier struct {
	Options
	*change
	commit git.Base
	space  *scratch.Space
	cache  *cache
	// stamps are kept by what they cover, and contents by the file.
	stamps, contents memo.Map[string, string]
}

func (v *verifier) readSides(ctx context.Context) (err error) {
	dir := v.space.Path("sides")
	if v.Planned != nil {
		v.commit = git.Base{Ref: cmp.Or(v.Checkout.Branch(), "HEAD"), Commit: v.Checkout.Head()}
		v.change, err = v.Planned.change(v.Checkout, dir)
	} else if v.commit, err = v.Checkout.Base(ctx, v.Base); err == nil {
		v.change, err = readChange(ctx, v.Options.Options, v.commit, dir)
	}
	return err
}

// choose gives this shard's part of the affected units in scope, and counts the rest.
func (v *verifier) choose(report *Report) ([]*pair, error) {
	recorded, err := v.recordedMoves()
	if err != nil {
		return nil, err
	}
	copied, err := v.recordedCopies(recorded)
	if err != nil {
		return nil, err
	}
	divided, err := v.recordedSplits()
	if err != nil {
		return nil, err
	}
	all := pairUp(v.base.graph, v.head.graph, slices.Concat(recorded, copied, divided))
	v.pairAdopted(all)
	affected := v.affected(all)
	var chosen []*pair
	for _, p := range all {
		switch {
		case !slices.ContainsFunc(p.units(), v.Scope.Has):
			if affected[p] {
				report.Summary.OutOfScope++
			}
		case !affected[p]:
			report.Summary.Unaffected++
		case v.Shard.has(len(chosen) + report.Summary.OtherShards):
			chosen = append(chosen, p)
		default:
			report.Summary.OtherShards++
		}
	}
	return chosen, nil
}

func (v *verifier) judgeAll(ctx context.Context, pairs []*pair) ([]Unit, error) {
	results := make([]Unit, len(pairs))
	if slices.ContainsFunc(pairs, (*pair).complete) {
		if err := v.space.Tools.Check(ctx); err != nil {
			return nil, err
		}
	}
	if !v.NoCache && v.Checkout.InGit() {
		v.cache = openCache(v.Checkout.GitDir, time.Now())
	}
	for _, p := range pairs {
		v.shareLocalFiles(p)
	}
	task := progress.Or(v.Progress).Start("Planning", len(pairs))
	defer task.Close()
	return results, v.space.Each(ctx, len(pairs), func(ctx context.Context, dir *scratch.Workdir, i int) (err error) {
		defer task.Step()
		results[i], err = v.judge(ctx, dir, pairs[i])
		return err
	})
}
