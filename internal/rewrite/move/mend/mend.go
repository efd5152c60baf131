package mend

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

// Options tell of the moves that no record lists, such as those of modules.
type Options struct {
	Moves []Move
	// Leaving is a directory whose units are about to move, or "". That move mends their dependencies: see Vacated.
	Leaving string
	// WentTo gives the place to which history shows that a directory has gone, or "". It may be nil.
	WentTo func(dir string) string
}

// Result is a proven repair.
type Result struct {
	// After is the repository with it.
	After *graph.Graph
	// Paths and Pins are what it mends. Left are the old paths for which no edit holds.
	Paths, Left []Path
	Pins        []Pin

	changes []tree.Change
}

// All mends the whole repository.
func All(g *graph.Graph, options Options) (Result, error) {
	known, err := readPlaces(g, options)
	if err != nil {
		return Result{}, err
	}
	result := Result{After: g}
	if err := result.mendPaths(known, options.Leaving); err != nil {
		return Result{}, err
	}
	err = result.restorePins(known)
	return result, err
}

// For mends nothing unless something in the directories is broken, or is named by an old path. It then mends all,
// since a commit after which some unit still cannot plan is not one to merge.
func For(g *graph.Graph, options Options, dirs ...string) (Result, error) {
	result, err := All(g, options)
	if err != nil {
		return Result{}, err
	}
	var concerned []string
	for _, p := range slices.Concat(result.Paths, result.Left) {
		concerned = append(concerned, p.Owner, p.Move.To)
	}
	for _, pin := range result.Pins {
		concerned = append(concerned, pin.Unit)
	}
	for _, dir := range dirs {
		if slices.ContainsFunc(concerned, func(name string) bool { return tree.Within(dir, name) }) {
			return result, nil
		}
	}
	return Result{After: g}, nil
}

func (r *Result) take(trial *draft.Trial) {
	r.After, r.changes = trial.After, compose(r.changes, trial.Changes)
}

// Lines says what was mended, one thing to a line.
func (r Result) Lines() []string {
	var lines []string
	for _, p := range r.Paths {
		lines = append(lines, fmt.Sprintf("%s: %s leads to %s", p.Owner, p.Subject, p.New))
	}
	for _, pin := range r.Pins {
		lines = append(lines, fmt.Sprintf("%s: a pin keeps its key %s", pin.Unit, pin.Key))
	}
	return slices.Compact(lines)
}

// Warnings tells of the old paths that are left, other than those of the units that are about to move.
func (r Result) Warnings(moves func(dir string) bool) diag.List {
	var warnings diag.List
	for _, p := range r.Left {
		if !moves(p.Owner) {
			warnings = append(warnings, diag.Warnf("old-path", "A path still names an old place",
				"In %s, %s leads to %s, and no edit of it suits every unit that reads it. Make it lead to %s.",
				p.Owner, p.Subject, p.Old, p.New).At(p.Where))
		}
	}
	return warnings
}

// Vacated gives the new places of the units that the old paths which are left still depend on.
func (r Result) Vacated() map[string]string {
	vacated := map[string]string{}
	for _, p := range r.Left {
		if p.namesVacated() {
			vacated[p.Old] = p.New
		}
	}
	return vacated
}

// Then gives the plan that mends, and then carries out a plan for After. A move takes the repair into its own commit,
// which would otherwise undo half of it.
func (r Result) Then(next plan.Plan) plan.Plan {
	if len(r.changes) == 0 {
		return next
	}
	body := "A merge brought in code from before a move. Now:\n\n  " + strings.Join(r.Lines(), "\n  ")
	if next.Empty() || next.Steps[0].Kind != plan.Move {
		var own plan.Plan
		own.Add(plan.Mend, r.title(), body, r.changes)
		return plan.Join(own, next)
	}
	next.Steps = slices.Clone(next.Steps)
	move := &next.Steps[0]
	move.Changes = compose(r.changes, move.Changes)
	move.Body += "\n\n" + body
	return next
}

func (r Result) title() string {
	paths, pins := words.Count(len(r.Paths), "old path"), words.Count(len(r.Pins), "lost pin")
	switch {
	case len(r.Pins) == 0:
		return "Mend " + paths
	case len(r.Paths) == 0:
		return "Restore " + pins
	}
	return "Mend " + paths + ", and restore " + pins
}

// compose gives the changes that do at once what second does after first, which deletes nothing.
func compose(first, second []tree.Change) []tree.Change {
	all := slices.Clone(first)
	for _, change := range second {
		source := cmp.Or(change.From, change.Path)
		if i := slices.IndexFunc(all, func(earlier tree.Change) bool { return earlier.Path == source }); i >= 0 {
			if change.KeepsContent() {
				change.Data = all[i].Data
			}
			change.From = cmp.Or(all[i].From, change.From)
			all = slices.Delete(all, i, i+1)
		}
		all = append(all, change)
	}
	slices.SortFunc(all, func(a, b tree.Change) int { return strings.Compare(a.Path, b.Path) })
	return all
}
