package convert

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/types"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/references"
)

// Options say what to convert, and how.
type Options struct {
	Scope graph.Scope
	// Strict keeps the lookups whose values may change type on the way.
	Strict bool
	// Mocks gives new dependency blocks mock outputs, for the commands that change nothing.
	Mocks bool
	// KeepBridges removes no block and requires no variable, so the code goes on working without Terragrunt.
	KeepBridges bool
	// PruneUnused also removes what only removed lookups used, in this run or in History.
	PruneUnused bool
	Forward     Forward
	Types       types.Sources
	Refs        Refs
	// CatchUpOnly mends what merges broke, and converts nothing else.
	CatchUpOnly bool
	// History gives the files that once declared lookups, newest first. It is asked only to mend or prune,
	// and may be nil.
	History func() []FormerFile

	// refused holds the directories of the units and modules whose change failed its check.
	refused map[string]*graph.Problem
	// mending narrows a run to the reaches that a merge broke. With rewire, they count as not converted yet.
	mending func(*graph.Reach) bool
	rewire  bool
}

// Result is a planned conversion.
type Result struct {
	Plan plan.Plan
	// Rows are the lookups in scope, as they stand before the plan.
	Rows        []Row
	Diagnostics diag.List
	Totals      Totals
	// RemoteCalls are the calls between repositories that need a new version of what they call.
	RemoteCalls []RemoteCall
	// After is the repository as the plan leaves it.
	After *graph.Graph
}

// Totals counts what a plan does.
type Totals struct {
	// Mended counts the things that merges had broken.
	Mended  int `json:"mended,omitempty"`
	Units   int `json:"units_wired"`
	Lookups int `json:"lookups_wired"`
	// Removed counts the blocks that go, and Bridged those in scope that stay for other units.
	Removed int `json:"blocks_removed"`
	Bridged int `json:"blocks_bridged"`
	// Pruned counts the variables, locals and data sources that went with the blocks.
	Pruned int `json:"declarations_pruned,omitempty"`
	// KeptBridges says that the run was asked to remove nothing.
	KeptBridges bool `json:"kept_bridges,omitempty"`
}

// Analyse judges every lookup, and plans nothing.
func Analyse(g *graph.Graph, options Options) *Verdicts {
	return decide(withOldKeys(g), options).verdicts
}

// decide runs the phases that edit nothing.
func decide(g *graph.Graph, options Options) *layout { return layOut(judge(newIndex(g, options))) }

// maxRetries bounds the plans of one run, each of which costs as much as the first.
const maxRetries = 30

// Plan plans a conversion, and checks the tree that it would leave. Where the check fails, the lookups to
// blame are kept and the rest planned again. An error means that nothing may be written.
func Plan(g *graph.Graph, options Options) (*Result, error) {
	caught := catchUp(g, options)
	result := &Result{After: caught.graph, Rows: []Row{}}
	if !options.CatchUpOnly {
		var err error
		if result, err = planConversion(caught.graph, options); err != nil {
			return nil, err
		}
	}
	caught.prependTo(result, g.Tree)
	return result, nil
}

// planConversion converts a repository that has caught up.
func planConversion(g *graph.Graph, options Options) (*Result, error) {
	options.refused = map[string]*graph.Problem{}
	for {
		result, err := attempt(g, options)
		refusal, refused := errors.AsType[*draft.Refusal](err)
		if !refused {
			return result, err
		}
		first := refusal.Differences[0]
		suspects := slices.DeleteFunc(first.Suspects(), func(dir string) bool { return options.refused[dir] != nil })
		if len(suspects) == 0 || len(options.refused) == maxRetries {
			return nil, failed("%s", first)
		}
		options.refused[suspects[0]] = graph.Problemf(CheckFailed,
			"Converting it failed the check of the planned change. %s. Convert it by hand, or keep it.", first)
	}
}

// attempt plans a conversion once.
func attempt(g *graph.Graph, options Options) (*Result, error) {
	steps := &steps{draft: draft.New(g)}
	laidOut := decide(g, options)
	if options.Forward != ForwardNone {
		if err := steps.forwardNeeded(laidOut.verdicts); err != nil {
			return nil, err
		}
		if steps.draft.Graph() != g {
			// The new outputs settle lookups that were kept for want of them.
			laidOut = decide(steps.draft.Graph(), options)
		}
	}
	selected := laidOut.selected()
	// All that is needed later is taken now, so that the selection's memory is free once the units are written.
	rows, calls, converted := laidOut.verdicts.Rows(), selected.remoteCalls(), dirsOf(selected.newVariables(true))
	if err := steps.bridge(selected); err != nil {
		return nil, err
	}
	if err := steps.threadAndWire(selected, calls); err != nil {
		return nil, err
	}

	wired, err := steps.giveExamplesValues(newIndex(steps.draft.Graph(), options))
	if err != nil {
		return nil, err
	}
	if err := steps.contract(wired); err != nil {
		return nil, err
	}
	if err := steps.require(wired, calls); err != nil {
		return nil, err
	}
	if err := steps.upgrade(wired); err != nil {
		return nil, err
	}
	if err := steps.prune(wired); err != nil {
		return nil, err
	}
	if options.Mocks {
		everyBlock := func(*graph.Unit, string) bool { return true }
		if err := steps.mock(options, options.Scope.Has, everyBlock); err != nil {
			return nil, err
		}
	}
	if options.Forward == ForwardAll {
		if err := steps.forwardAll(options, converted); err != nil {
			return nil, err
		}
	}
	atlantis, err := references.TeachAtlantis(steps.draft, g)
	if err != nil {
		return nil, err
	}
	steps.notes = append(steps.notes, atlantis...)
	steps.notes = append(steps.notes, staleDocs(g, steps.draft.Graph())...)
	return &Result{
		Plan:        steps.draft.Plan(),
		Rows:        rows,
		Diagnostics: steps.notes.Sorted(),
		Totals:      steps.totals,
		RemoteCalls: calls,
		After:       steps.draft.Graph(),
	}, nil
}

// failed is the error of a plan that cannot be made to pass its check.
func failed(format string, args ...any) error {
	return diag.Errorf("check-failed", "The planned change did not pass its check",
		"%s. Nothing was changed. Keep that lookup in the config to convert the rest, and please report this as "+
			"a fault of tfrewire.",
		strings.TrimSuffix(fmt.Sprintf(format, args...), "."))
}
