package convert

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

// Lag is something in converted code that a merge has broken.
type Lag struct {
	// Owner is the directory of the unit or module, and Subject tells its lags apart.
	Owner, Subject string
	// Summary is a heading, and Cause a sentence.
	Summary, Cause string
	Where          hcl.Range
	// Problem is why it cannot be mended, or nil.
	Problem *graph.Problem
}

// mend is one edit, and the lags that it settles.
//
// A mend puts back what a conversion starts from, such as a block that is gone, and then converts that by the usual
// steps. Each of those is proved, so a mended unit gets what its lookup would have given, and no other unit changes.
// The trees between them are not committed.
type mend struct {
	lags []Lag
	// ways are tried in order, each from the same tree, until one works.
	ways []func(*mender) error
	// listed says that a failure is reported as a kept lookup anyway.
	listed bool
}

// mender carries out one way of a mend.
type mender struct {
	steps
	options Options
}

// unmendable is the error of a way that does not apply.
type unmendable struct{ problem *graph.Problem }

func (u unmendable) Error() string { return u.problem.Detail }

func cannotMend(format string, args ...any) error {
	return unmendable{graph.Problemf(NotCaughtUp, format, args...)}
}

// caughtUp is a repository with its mends so far.
type caughtUp struct {
	graph   *graph.Graph
	options Options
	// written marks the files that any mend has touched.
	written map[string]bool
	lags    []Lag
	// unlisted are the lags that remain, and that no lookup's row reports.
	unlisted []Lag
}

// Lags lists what merges have broken in scope, and says of each whether [Plan] would mend it.
func Lags(g *graph.Graph, options Options) []Lag { return catchUp(g, options).lags }

// finders list the mends of each kind. Units come before modules, whose mends go by the wiring of the units.
var finders = []func(*index) []mend{
	(*index).loopMends, (*index).finishedUnitMends, (*index).siblingMends,
	(*index).bridgeMends, (*index).goneBlockMends, (*index).staleInputMends, (*index).oldKeyMends,
}

func catchUp(g *graph.Graph, options Options) *caughtUp {
	// A mend edits this repository alone.
	releasing := len(options.Refs.Releasing) > 0
	options.Refs.Next = nil
	c := &caughtUp{graph: withOldKeys(g), options: options, written: map[string]bool{}}
	if releasing {
		return c
	}
	x, tried := newIndex(c.graph, options), map[[2]string]bool{}
	for _, find := range finders {
		for pending := find(x); len(pending) > 0; {
			next := pending[0]
			pending = pending[1:]
			key := [2]string{next.lags[0].Owner, next.lags[0].Summary}
			if tried[key] {
				continue
			}
			tried[key] = true
			if c.try(next) {
				x = newIndex(c.graph, options)
				pending = find(x)
			}
		}
	}
	return c
}

// try applies a mend, or notes why it cannot, and reports whether the tree has changed.
func (c *caughtUp) try(next mend) bool {
	var problem *graph.Problem
	for _, way := range next.ways {
		m := &mender{steps: steps{draft: draft.New(c.graph), mends: true}, options: c.options}
		m.options.Scope, m.options.KeepBridges = graph.Scope{}, false
		err := way(m)
		if err == nil {
			err = m.tidyDependencies(c.graph)
		}
		if err == nil {
			c.accept(m.draft)
			c.lags = append(c.lags, next.lags...)
			return true
		}
		if problem == nil || problem == unknownBlock {
			problem = whyNotMended(err)
		}
	}
	for _, lag := range next.lags {
		lag.Problem = problem
		c.lags = append(c.lags, lag)
		if !next.listed {
			c.unlisted = append(c.unlisted, lag)
		}
	}
	return false
}

func (c *caughtUp) accept(d *draft.Draft) {
	c.graph = d.Graph()
	for _, step := range d.Plan().Steps {
		for _, change := range step.Changes {
			c.written[change.Path] = true
		}
	}
}

func whyNotMended(err error) *graph.Problem {
	if reason, ok := errors.AsType[unmendable](err); ok {
		return reason.problem
	}
	cause := err.Error()
	if refusal, ok := errors.AsType[*draft.Refusal](err); ok {
		cause = refusal.Differences[0].String()
	}
	return graph.Problemf(NotCaughtUp, "Mending it failed the check of the planned change. %s. Mend it by hand.",
		strings.TrimSuffix(cause, "."))
}

// wire converts the reaches that pass a test, whether or not they were converted before.
func (m *mender) wire(broken func(*graph.Reach) bool) error {
	m.options.mending = func(r *graph.Reach) bool { return r.Keep == nil && broken(r) }
	options := m.options
	options.rewire = true
	laidOut := decide(m.draft.Graph(), options)
	for _, r := range laidOut.index.reaches {
		if problem := laidOut.verdicts.problems[r]; problem != nil && laidOut.index.reachInScope(r) {
			reason := *problem
			reason.Detail = "It cannot be wired in " + r.Unit.Dir + " (" + string(reason.Reason) + "). " + reason.Detail
			return unmendable{&reason}
		}
	}
	selected := laidOut.selected()
	if err := m.bridge(selected); err != nil {
		return err
	}
	return m.threadAndWire(selected, nil)
}

// prependTo puts the mends before a result's steps, as one commit on the original tree.
func (c *caughtUp) prependTo(result *Result, original *tree.Tree) {
	var changes []tree.Change
	for _, name := range slices.Sorted(maps.Keys(c.written)) {
		before, wasMissing := original.Read(name)
		after, isMissing := c.graph.Tree.Read(name)
		switch {
		case isMissing != nil && wasMissing == nil:
			changes = append(changes, tree.Change{Path: name, Delete: true})
		case isMissing == nil && !bytes.Equal(before, after):
			changes = append(changes, tree.Change{Path: name, Data: after})
		}
	}
	var mended []string
	for _, lag := range c.lags {
		if lag.Problem == nil {
			mended = append(mended, "- "+lag.Owner+": "+lag.Subject)
		}
	}
	var first plan.Plan
	first.Add(plan.CatchUp, "Catch up with "+words.Count(len(mended), "merged change"),
		"These came from branches that did not know of the conversion. Each now\n"+
			"gets from a dependency what its lookup would have read.\n\n"+strings.Join(mended, "\n"), changes)
	result.Plan.Steps = append(first.Steps, result.Plan.Steps...)
	result.Totals.Mended = len(mended)
	for _, lag := range c.unlisted {
		result.Rows = append(result.Rows, c.rowOf(lag))
	}
	if result.After.Recalls() {
		// To every other verb, an old key has no owner.
		result.After = result.After.Recalling(nil)
	}
}

// rowOf lists a lag that remains. It is offered no keep block, which would leave it broken.
func (c *caughtUp) rowOf(lag Lag) Row {
	row := Row{
		Address: lag.Subject, File: lag.Where.Filename, Line: lag.Where.Start.Line, Module: lag.Owner,
		Status: Kept, Reason: NotCaughtUp, Detail: lag.Cause + " " + lag.Problem.Detail, Config: lag.Problem.Config,
	}
	if u := c.graph.Unit(lag.Owner); u != nil {
		row.Unit, row.Module, row.Environment = u.Dir, u.ModuleDir(), u.Environment
	}
	return row
}

// mendable reports whether a unit in scope has a file of its own that a mend may edit.
func (x *index) mendable(u *graph.Unit) bool {
	if !x.inScope(u) || u.Broken != nil || u.Stack != "" || !u.Inspected() || u.Module.Broken != nil {
		return false
	}
	return !u.Own.File.JSON && !x.sharedUnits[u.Own.File.Path] && x.mayEdit(u.Own.File.Path)
}
