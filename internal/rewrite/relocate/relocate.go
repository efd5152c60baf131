package relocate

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/move"
	"github.com/tfrewire/tfrewire/internal/rewrite/move/mend"
	"github.com/tfrewire/tfrewire/internal/rewrite/wireregion"
)

// DefaultGlobalDir is the directory of the units that belong to no region.
const DefaultGlobalDir = "_global"

// Options say what goes where. The config's environment block gives what they leave out.
type Options struct {
	// Environment is a path, or a name that is unambiguous.
	Environment string
	// Region is where the units go. When it is empty each unit's provider or inputs decide.
	Region string
	// Global are globs, relative to the environment, of the units that go to GlobalDir.
	Global    []string
	GlobalDir string
	// Accept names the values that follow the move, such as inputs.unit.
	Accept []string
	// WireRegion also makes the providers and the inputs follow region.hcl.
	WireRegion bool
	// Within narrows the move to the units below a directory.
	Within string
	// WentTo gives the place to which history shows that a directory has gone, or "". It may be nil.
	WentTo func(dir string) string
}

// Result is a plan, and what a person should know of it.
type Result struct {
	Plan        plan.Plan `json:"-"`
	Environment string    `json:"environment"`
	Moves       []Move    `json:"moves"`
	// Mended says what a merge had broken, and the plan repairs.
	Mended []string `json:"mended,omitempty"`
	move.Values
	// Wiring is nil without WireRegion.
	Wiring *wireregion.Result `json:"region_wiring,omitempty"`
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
	// Region is the directory below the environment, which may be the global one.
	Region string `json:"region"`
	// State is where its state is, before and after. It is empty for a unit that has none.
	State string `json:"state,omitempty"`
	// Pinned says that a pin keeps the state there, and NextState is where `state move` will copy it.
	Pinned    bool   `json:"pinned"`
	NextState string `json:"next_state,omitempty"`
}

// PinnedKeys counts the moved units whose state a pin keeps at its old key.
func (r Result) PinnedKeys() int {
	count := 0
	for _, unit := range r.Moves {
		if unit.Pinned {
			count++
		}
	}
	return count
}

// Plan works out the relocation of one environment. An error is a refusal, and may be a diag.List.
func Plan(g *graph.Graph, options Options) (Result, error) {
	dir, err := g.EnvironmentIn(options.Within, options.Environment)
	if err != nil {
		return Result{}, err
	}
	mended, err := mend.For(g, mend.Options{WentTo: options.WentTo}, dir)
	if err != nil {
		return Result{}, err
	}
	result, err := planMoves(mended.After, options, mended.Vacated())
	if err != nil {
		return Result{}, err
	}
	result.Plan, result.Mended = mended.Then(result.Plan), mended.Lines()
	result.Diagnostics = append(result.Diagnostics, mended.Warnings(func(dir string) bool {
		return slices.ContainsFunc(result.Moves, func(unit Move) bool { return unit.From == dir })
	})...)
	return result, nil
}

func planMoves(g *graph.Graph, options Options, vacated map[string]string) (Result, error) {
	layout, err := newLayout(g, options)
	if err != nil {
		return Result{}, err
	}
	regions, homeless := layout.place()
	if len(homeless) > 0 {
		return Result{}, diag.List{noRegion(homeless)}
	}
	warnings := slices.Concat(layout.unmatched(), layout.leftBehind(regions), layout.contradicted(regions),
		layout.suggestGlobal(regions))
	if len(regions) == 0 {
		return withWiring(newResult(layout.dir, regions, move.Result{}, warnings), g, layout, options)
	}

	hint := &paths.RegionHint{Environment: layout.dir, Regions: slices.Compact(slices.Sorted(maps.Values(regions)))}
	dirs := layout.newPaths(regions)
	warnings = slices.Concat(warnings, layout.linkedUnits(dirs))
	request := move.Request{Paths: dirs, Hint: hint, Wording: wording(hint, len(regions))}
	request.Vacated, request.Left = vacated, layout.leftOut()
	if layout.record.Relocated() {
		request.Joins = layout.dir
	}
	request.Accept = accepted(g, layout.dir, options)
	moved, err := moveWithRegionFiles(g, request, layout.globalDir)
	if err != nil {
		return Result{}, err
	}
	return withWiring(newResult(layout.dir, regions, moved, warnings), moved.After, layout, options)
}

// withWiring adds the step that makes the directory decide the region, if that is asked for. moved is the repository
// after the steps so far.
func withWiring(result Result, moved *graph.Graph, layout *layout, options Options) (Result, error) {
	if !options.WireRegion {
		return result, nil
	}
	d := draft.New(moved)
	wiring, err := wireregion.Step(d, wireregion.Options{Env: layout.dir, GlobalDir: layout.globalDir})
	if err != nil {
		return Result{}, err
	}
	result.Plan, result.Wiring = plan.Join(result.Plan, d.Plan()), &wiring
	// The step has written each region.hcl that the move left out.
	earlier := slices.DeleteFunc(result.Diagnostics, func(note diag.Diagnostic) bool { return note.Code == noRegionFile })
	result.Diagnostics = append(earlier, wiring.Diagnostics...).Sorted()
	return result, nil
}

// accepted gives the names of the options, or else those of the environment's block in the config.
func accepted(g *graph.Graph, dir string, options Options) []string {
	if len(options.Accept) > 0 {
		return options.Accept
	}
	for _, environment := range g.Options.Config.Environments {
		if named, _ := g.Environment(environment.Name); named == dir {
			return environment.Accept
		}
	}
	return nil
}

func noRegion(dirs []string) diag.Diagnostic {
	return diag.Errorf("no-region", "Some units have no region",
		"%s\nNeither a provider nor an input gives these a region that is known offline. Pass --region, "+
			"match them with --global, or list them under place in the config's environment block.", words.Listed(dirs))
}

func wording(hint *paths.RegionHint, units int) move.Wording {
	name := path.Base(hint.Environment)
	return move.Wording{
		Command: "relocate",
		Subject: name,
		Title:   fmt.Sprintf("Move %s into %s", name, strings.Join(hint.Regions, ", ")),
		Summary: fmt.Sprintf("Move %s of %s, and repair the paths\nout of them and into them.",
			words.Count(units, "unit"), hint.Environment),
	}
}

// newResult leaves no list nil, so that JSON shows each as a list.
func newResult(environment string, regions placement, moved move.Result, warnings diag.List) Result {
	result := Result{
		Plan:        moved.Plan,
		Environment: environment,
		Moves:       []Move{},
		Values:      moved.Values,
		Ignored:     append([]move.IgnoredRead{}, moved.Ignored...),
		Mentions:    append([]move.Mention{}, moved.Mentions...),
		Diagnostics: slices.Concat(warnings, moved.Diagnostics).Sorted(),
	}
	for _, u := range moved.Units {
		if region, placed := regions[u.From]; placed {
			result.Moves = append(result.Moves, Move{
				From: u.From, To: u.To, Region: region, State: u.State, Pinned: u.Pinned(), NextState: u.NextState,
			})
		}
	}
	return result
}
