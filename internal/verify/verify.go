package verify

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/tfrewire/tfrewire/internal/git"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/memo"
	"github.com/tfrewire/tfrewire/internal/scratch"
	"github.com/tfrewire/tfrewire/internal/term"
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
	// Timeout limits the time for one unit, both plans together, unless it is zero.
	Timeout time.Duration
	// NoCache neither reads nor records earlier passes.
	NoCache bool
	// Progress may be nil.
	Progress io.Writer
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
	report := &Report{Version: 1, Base: v.commit, Shard: options.Shard.String(), ChangedFiles: len(v.paths)}
	pairs := v.choose(report)
	if report.Units, err = v.judgeAll(ctx, pairs); err != nil {
		return nil, err
	}
	if report.count(); options.NoCache && !report.Passed && options.Checkout.InGit() {
		// An earlier pass must not outlive the run that contradicted it.
		clearCache(options.Checkout.GitDir())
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
func (v *verifier) choose(report *Report) []*pair {
	all := pairUp(v.base.graph, v.head.graph)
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
	return chosen
}

func (v *verifier) judgeAll(ctx context.Context, pairs []*pair) ([]Unit, error) {
	results := make([]Unit, len(pairs))
	if slices.ContainsFunc(pairs, (*pair).complete) {
		if err := v.space.Tools.Check(ctx); err != nil {
			return nil, err
		}
	}
	if !v.NoCache && v.Checkout.InGit() {
		v.cache = openCache(v.Checkout.GitDir(), time.Now())
	}
	for _, p := range pairs {
		v.shareLocalFiles(p)
	}
	progress := term.NewProgress(v.Progress, "Planning", len(pairs))
	defer progress.Close()
	return results, v.space.Each(ctx, len(pairs), func(ctx context.Context, desk *scratch.Desk, i int) (err error) {
		defer progress.Step()
		results[i], err = v.judge(ctx, desk, pairs[i])
		return err
	})
}

// judge gives the verdict on one unit. An error is a fault of the desk, and ends the run.
func (v *verifier) judge(ctx context.Context, desk *scratch.Desk, p *pair) (Unit, error) {
	result := p.describe()
	if !p.complete() {
		return result, nil
	}
	if len(p.cachedStates) > 1 {
		return result.failed(v.base, severalStates, false), nil
	}
	if v.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, v.Timeout)
		defer cancel()
	}
	key, err := v.key(ctx, desk, p)
	if err != nil {
		return result, err
	}
	if earlier, ok := v.cache.get(key); ok {
		return earlier.fill(result), nil
	}
	var plans [2]*document
	hidden := secrets{}
	for i, on := range []*side{v.base, v.head} {
		if err := on.show(ctx, desk); err != nil {
			return result, err
		}
		if plans[i], err = v.plan(ctx, desk, on, p.units()[i]); err != nil {
			return result.failed(on, hidden.scrub(err.Error()), errors.Is(ctx.Err(), context.DeadlineExceeded)), nil
		}
		hidden.addMarked(plans[i])
		hidden.addRead(on.graph, p.units()[i], plans[i])
	}
	result.compare(plans[0], plans[1], hidden)
	if result.Status == Different {
		result.Detail = p.hint()
	}
	v.cache.put(key, result)
	return result, nil
}
