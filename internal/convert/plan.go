package convert

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/plan"
	"github.com/tfrewire/tfrewire/internal/term"
)

// Result is a planned conversion.
type Result struct {
	Plan plan.Plan
	// Rows are the lookups in scope, as they stand before the plan.
	Rows        []Row
	Diagnostics diag.List
	Totals      Totals
	// Crossings are the calls between repositories that need a new version of what they call.
	Crossings []Crossing
	// After is the repository as the plan leaves it.
	After *graph.Graph
}

// Totals counts what a plan does.
type Totals struct {
	Units   int `json:"units_wired"`
	Lookups int `json:"lookups_wired"`
	// Removed counts the blocks that go, and Bridged those in scope that stay for other units.
	Removed int `json:"blocks_removed"`
	Bridged int `json:"blocks_bridged"`
}

// ContractTitle starts the title of the step that removes blocks.
const ContractTitle = "Remove "

// attempt plans a conversion once, and checks the tree that it would leave.
func attempt(g *graph.Graph, options Options) (*Result, error) {
	result, a := &Result{}, Analyse(g, options)
	if options.Forward != ForwardNone {
		notes := a.forwardNeeded()
		if err := result.step(a, "Forward the outputs that lookups read", forwardBody, notes); err != nil {
			return nil, err
		}
		if !result.Plan.Empty() {
			a = Analyse(g.Reload(a.files.Tree()), options)
		}
	}
	selected := a.selected()
	result.Rows, result.Crossings = a.Rows(), selected.crossings()
	if err := result.wire(selected); err != nil {
		return nil, err
	}
	wired := survey(a.reloaded(), options)
	if err := checkWired(selected, wired); err != nil {
		return nil, err
	}
	if err := result.contract(wired); err != nil {
		return nil, err
	}
	if err := result.requireForPins(wired); err != nil {
		return nil, err
	}
	if result.After = wired.reloaded(); options.Forward == ForwardAll {
		if err := result.forwardAll(selected); err != nil {
			return nil, err
		}
	}
	result.Diagnostics = append(result.Diagnostics, selected.warnings()...).Sorted()
	return result, Check(a.graph, result.After)
}

// reloaded is the graph of the tree as edited so far.
func (a *Analysis) reloaded() *graph.Graph {
	if !a.edited {
		return a.graph
	}
	return a.graph.Reload(a.files.Tree())
}

func (r *Result) step(a *Analysis, title, body string, notes diag.List) error {
	changes, err := a.files.Step()
	if err != nil {
		return failed("%v", err)
	}
	a.edited = a.edited || len(changes) > 0
	r.Plan.Add(title, body, changes)
	r.Diagnostics = append(r.Diagnostics, notes...)
	return nil
}

const forwardBody = "Nested modules declared these outputs, but their states did not store them.\nApply the producers before planning the units that read them."

func (r *Result) wire(s *selection) error {
	if err := s.writeBridges(); err != nil {
		return failed("%v", err)
	}
	title := "Bridge " + term.Count(len(s.bridging), "remote state block")
	if err := r.step(s.Analysis, title, "Each module gains optional variables, and reads the remote state only\nwhile they are unset. No unit sets them yet.", nil); err != nil {
		return err
	}
	if err := s.writeThreads(); err != nil {
		return failed("%v", err)
	}
	// A call that moves to a pinned module's new version may need its values at once, so it lands with the units.
	if !r.repointCalls(s) {
		title = "Thread the variables through " + term.Count(len(s.threadedDirs()), "module")
		if err := r.step(s.Analysis, title, "The modules above the bridges pass the new variables down, still unset.", nil); err != nil {
			return err
		}
	}
	notes, err := s.repointUnits()
	if err == nil {
		err = s.writeUnits()
	}
	if err != nil {
		return failed("%v", err)
	}
	r.Totals.Units = len(s.wirings)
	for _, reached := range s.reaches {
		if s.convertsNow(reached) {
			r.Totals.Lookups += len(reached.Lookups)
		}
	}
	return r.step(s.Analysis, "Wire the dependencies of "+term.Count(len(s.wirings), "unit"),
		"Each unit passes its producers' outputs as inputs, so its modules stop\nreading the remote state. Terragrunt now knows the order to run them in.", notes)
}

func (s *selection) threadedDirs() map[string]bool {
	dirs := map[string]bool{}
	for _, arg := range s.newArguments() {
		dirs[arg.from.dir] = true
	}
	return dirs
}

func (r *Result) contract(a *Analysis) error {
	finished := a.finished()
	if err := a.contract(finished); err != nil {
		return failed("%v", err)
	}
	r.Totals.Removed = len(finished)
	for _, s := range a.sites {
		if s.bridged && !slices.Contains(finished, s) && slices.ContainsFunc(s.reaches, a.reachInScope) {
			r.Totals.Bridged++
			r.Diagnostics = append(r.Diagnostics, a.whyBridged(s)...)
		}
	}
	return r.step(a, ContractTitle+term.Count(len(finished), "remote state block"),
		"Nothing reads these blocks any more. Their modules take the variables\ndirectly, and require them.", append(a.notes, a.leftovers(finished)...))
}

func (r *Result) forwardAll(s *selection) error {
	var changed []string
	for _, p := range s.newPorts(true) {
		changed = append(changed, p.dir)
	}
	a := survey(r.After, s.options)
	err := r.step(a, "Forward the outputs of the converted modules", "The modules above them now export every one, for other units to depend on.", a.forwardAll(slices.Compact(changed)))
	r.After = a.reloaded()
	return err
}
