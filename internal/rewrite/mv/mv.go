package mv

import (
	"fmt"
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/move"
	"github.com/tfrewire/tfrewire/internal/rewrite/move/mend"
)

// Options say what goes where.
type Options struct {
	// From and To start at the repository's root, or are absolute. If To is a directory, From goes into it.
	From, To string
	// Accept names the values that follow the move, such as inputs.unit.
	Accept []string
	// WentTo reports whether history shows that a directory which is gone has moved to another. It may be nil.
	WentTo func(from, to string, hasUnits bool) bool
	// Destination gives the place to which history shows that a directory has gone, or "". It may be nil.
	Destination func(dir string) string
}

// Result is a plan, and what a person should know of it.
type Result struct {
	Plan plan.Plan `json:"-"`
	// From and To are the directory's old path and its new one, from the repository's root.
	From string `json:"from"`
	To   string `json:"to"`
	// AlreadyMoved says that an earlier run made this move, so the plan only catches up with what was merged since.
	AlreadyMoved bool   `json:"already_moved"`
	Moves        []Move `json:"moves"`
	// Mended says what a merge had broken, and the plan repairs.
	Mended []string `json:"mended,omitempty"`
	move.Values
	// Ignored are the files outside git that a moved unit reads.
	Ignored []move.IgnoredRead `json:"ignored_reads"`
	// FixedReferences are the files of code owners and of CI that follow the move.
	FixedReferences []string `json:"fixed_references,omitempty"`
	// Mentions are the places that still name an old path.
	Mentions    []move.Mention `json:"mentions"`
	Diagnostics diag.List      `json:"diagnostics"`
}

// Move is one unit's.
type Move struct {
	From string `json:"from"`
	To   string `json:"to"`
	// State is where its state is, before and after. It is empty for a unit that has none.
	State string `json:"state,omitempty"`
	// Pinned says that a pin keeps the state there, and NextState is where `state move` will copy it.
	Pinned    bool   `json:"pinned"`
	NextState string `json:"next_state,omitempty"`
}

// PinnedKeys counts the moved units whose state a pin keeps at its old key.
func (r Result) PinnedKeys() int {
	return len(slices.DeleteFunc(slices.Clone(r.Moves), func(unit Move) bool { return !unit.Pinned }))
}

// Plan works out the move of one directory. An error is a refusal, and may be a diag.List.
func Plan(g *graph.Graph, options Options) (Result, error) {
	way, err := findRoute(g, options)
	if err != nil {
		return Result{}, err
	}
	earlier := mend.Options{WentTo: options.Destination}
	if way.done {
		earlier.Moves = []mend.Move{{From: way.from, To: way.to}}
	}
	if len(way.late) > 0 {
		earlier.Leaving = way.from
	}
	mended, err := mend.For(g, earlier, way.from, way.to)
	if err != nil {
		return Result{}, err
	}
	planRoute := planMove
	if way.done {
		planRoute = planLate
	}
	result, err := planRoute(mended, way, options)
	if err != nil {
		return Result{}, err
	}
	result.Plan, result.Mended = mended.Then(result.Plan), mended.Lines()
	result.Diagnostics = append(result.Diagnostics, mended.Warnings(func(dir string) bool {
		return tree.Within(way.from, dir)
	})...)
	return result, nil
}

// planLate moves what has come to the old path of a directory since it moved.
func planLate(mended mend.Result, way route, options Options) (Result, error) {
	if len(way.late) == 0 {
		return newResult(way, move.Result{}, nil), nil
	}
	moved, err := move.Plan(mended.After, move.Request{
		Paths:   way.late,
		Joins:   way.to,
		Vacated: mended.Vacated(),
		Accept:  options.Accept,
		Wording: wording(mended.After, way),
	})
	return newResult(way, moved, nil), err
}

func planMove(mended mend.Result, way route, options Options) (Result, error) {
	g := mended.After
	files, warnings, err := followInRegionFile(g, way)
	if err != nil {
		return Result{}, err
	}
	moved, err := move.Plan(g, move.Request{
		Paths:     map[string]string{way.from: way.to},
		Vacated:   mended.Vacated(),
		Rewritten: files,
		Accept:    options.Accept,
		Wording:   wording(g, way),
	})
	if err != nil {
		return Result{}, err
	}
	return newResult(way, moved, warnings), nil
}

func wording(g *graph.Graph, way route) move.Wording {
	what := "the directory"
	switch units := unitsIn(g, way.from); {
	case len(units) == 1 && units[0].Dir == way.from:
		what = "the unit"
	case len(units) > 0:
		what = "the directory, with " + words.Count(len(units), "unit")
	case g.Modules[way.from] != nil:
		what = "the module"
	}
	title := fmt.Sprintf("Move %s to %s", way.from, way.to)
	if path.Dir(way.from) == path.Dir(way.to) {
		title = fmt.Sprintf("Rename %s to %s", way.from, path.Base(way.to))
	}
	return move.Wording{
		Command: "mv",
		Subject: way.from,
		Title:   title,
		Summary: fmt.Sprintf("Move %s, and repair the paths\nout of it and into it.", what),
	}
}

// unitsIn lists the units in or below dir.
func unitsIn(g *graph.Graph, dir string) []*graph.Unit {
	return slices.DeleteFunc(move.Units(g), func(u *graph.Unit) bool { return !tree.Within(dir, u.Dir) })
}

// newResult leaves no list nil, so that JSON shows each as a list.
func newResult(way route, moved move.Result, warnings diag.List) Result {
	result := Result{
		Plan:         moved.Plan,
		From:         way.from,
		To:           way.to,
		AlreadyMoved: way.done,
		Moves:        []Move{},
		Values:       moved.Values,
		Ignored:      append([]move.IgnoredRead{}, moved.Ignored...),
		Mentions:     append([]move.Mention{}, moved.Mentions...),
		Diagnostics:  slices.Concat(warnings, moved.Diagnostics).Sorted(),
	}
	for _, u := range moved.Units {
		result.Moves = append(result.Moves, Move{
			From: u.From, To: u.To, State: u.State, Pinned: u.Pinned(), NextState: u.NextState,
		})
	}
	return result
}
