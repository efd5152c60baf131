package split

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/splits"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/move"
)

// Options say what is split, and how. Directories start at the repository's root, or are absolute.
type Options struct {
	Unit string
	// Take holds addresses or globs of resources and module calls, and Providers the names of providers.
	Take, Providers []string
	// Into is the unit that gets what is taken, and Rest the one that gets all else.
	Into, Rest string
}

func (o Options) dir(s side) string { return [2]string{o.Into, o.Rest}[s] }

func (o Options) fromRoot(files *tree.Tree) Options {
	o.Unit, o.Into, o.Rest = files.Join(".", o.Unit), files.Join(".", o.Into), files.Join(".", o.Rest)
	return o
}

// Division is a unit with every part of its code given to a half.
type Division struct {
	*cut
	graph   *graph.Graph
	unit    *graph.Unit
	options Options
	// modules are the directories of the halves' code.
	modules [2]string
	// earlier is the split that made those modules for another unit, or nil.
	earlier *splits.Split
}

// Earlier gives the record of the split that the options ask for, if it has been made, and else nil.
func Earlier(g *graph.Graph, options Options) (*splits.Split, error) {
	options = options.fromRoot(g.Tree)
	all, err := splits.All(g.Tree)
	i := slices.IndexFunc(all, func(s splits.Split) bool { return s.Unit == options.Unit })
	if err != nil || i < 0 || g.Unit(options.Unit) != nil {
		return nil, err
	}
	made := &all[i]
	if made.Into.Unit != options.Into || made.Rest.Unit != options.Rest {
		return nil, diag.Errorf("split", "The unit has been split already",
			"%s has become %s and %s. To split one of those again, name it.", made.Unit, made.Into.Unit, made.Rest.Unit)
	}
	return made, nil
}

// Divide decides what goes where. providers lists those that the state shows each module call to use, and may be nil.
// An error is a refusal.
func Divide(g *graph.Graph, options Options, providers map[string][]string) (*Division, error) {
	options = options.fromRoot(g.Tree)
	if err := checkSplittable(g, options); err != nil {
		return nil, err
	}
	v := &Division{graph: g, unit: g.Unit(options.Unit), options: options}
	c := readCode(v.unit.Module)
	c.linkProviders(g.Loader, providers, options.Providers)
	taken, err := choose(c, options)
	if err != nil {
		return nil, err
	}
	if v.cut, err = cutCode(c, taken, v.tieUneditable(c), options); err != nil {
		return nil, err
	}
	if err := v.checkCrossable(); err != nil {
		return nil, err
	}
	return v, v.chooseModules()
}

// Probes lists the expressions of the whole unit's module whose values Plan needs.
func (v *Division) Probes() []string {
	var exprs []string
	if v.earlier != nil {
		for _, c := range v.earlier.Crossings {
			exprs = append(exprs, c.Value)
		}
		return exprs
	}
	for _, l := range v.valueLinks() {
		for _, way := range v.selections(l.ref, l.file.File) {
			exprs = append(exprs, way.expr)
		}
	}
	slices.Sort(exprs)
	return slices.Compact(exprs)
}

// Plan writes the two units, and proves them. values holds what a plan gives for each probe that does not fail, with
// the mark splits.Sensitive on its secrets. With nil, the variables of what crosses have the type any, and the plan is
// only to be looked at.
func (v *Division) Plan(values map[string]cty.Value) (*Planned, error) {
	w := &writer{Division: v, draft: draft.New(v.graph)}
	var err error
	if v.earlier != nil {
		w.interchange = v.passAgain(values)
	} else if w.interchange, err = v.pass(values); err != nil {
		return nil, err
	}
	for _, phase := range []func() error{
		w.copyUnits, w.copyModules, w.pointAtModules, w.renameKeys, w.pruneCode, w.declareCrossings,
		w.pruneInputs, w.pruneUnread, w.joinHalves, w.followInReaders, w.sortMocks, w.removeModule,
	} {
		if err := phase(); err != nil {
			return nil, err
		}
		if err := w.reload(); err != nil {
			return nil, err
		}
	}
	return w.prove(values != nil)
}

// writer makes the one step of a split, in phases that each start from the repository as the last one left it.
type writer struct {
	*Division
	interchange
	draft *draft.Draft
	// now is the draft, evaluated, and loaded holds the changes that it has.
	now    *graph.Graph
	loaded []tree.Change
	// changes holds what each half's Terragrunt file gains and loses.
	changes [2]compare.Unit
	// mentions are the lines of other files that name the unit.
	mentions []move.Mention
	warnings diag.List
}

func (w *writer) reload() error {
	files, changes, err := w.draft.Planned()
	if err != nil {
		return err
	}
	same := func(a, b tree.Change) bool { return a.Path == b.Path && bytes.Equal(a.Data, b.Data) }
	if !slices.EqualFunc(changes, w.loaded, same) {
		w.now, w.loaded = cmp.Or(w.now, w.graph).Reload(files), changes
	}
	return nil
}

// half gives one of the two units, as the draft has it.
func (w *writer) half(s side) *graph.Unit { return w.now.Unit(w.options.dir(s)) }
