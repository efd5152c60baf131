package move

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/workcopy"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// recopy widens the copy of each unit whose code would miss a file after the move. It reports whether it edited any.
func recopy(m *mapping, d *draft.Draft, trial *draft.Trial) bool {
	surveyor := workcopy.NewSurveyor(trial.After.Tree)
	var done []*graph.Unit
	for _, difference := range trial.Differences {
		was := difference.Root
		if difference.Subject != compare.OfCopy || slices.Contains(done, was) {
			continue
		}
		if own := was.Own.File; own.JSON || !emit.MayEdit(m.graph, own.Path) {
			continue
		}
		now := trial.After.Unit(m.Path(was.Dir))
		has := workcopy.Of(trial.After.Tree, now)
		has.Include = nil
		needed := surveyor.Survey(now).Widened(has, workcopy.Of(m.graph.Tree, was).Included(m.graph.Tree, m.Path))
		source := ""
		if needed.Top != has.Top {
			source = needed.Source()
		}
		emit.SetCopy(d, was, source, needed.Include)
		done = append(done, was)
	}
	return len(done) > 0
}
