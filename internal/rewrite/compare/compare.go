package compare

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/memo"
	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/model/workcopy"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
)

// step is one comparison of two versions of a repository. Its methods are safe for concurrent use.
type step struct {
	before, after *graph.Graph
	expect        Expect
	// move is never nil: it is the move of nothing where the step declares none.
	move *paths.Move
	// half is set where a unit is compared with one of its halves, and with nothing else.
	half *Half

	// code holds what is known of each module, by its two versions.
	code memo.Map[[2]*module.Module, *codeChange]
	// observers holds the answer of findObservers.
	observers map[string]bool
	// surveyors are those of the trees before and after.
	surveyors struct{ before, after *workcopy.Surveyor }
}

// Step compares a repository with what the changes make of it.
func Step(before, after *graph.Graph, changes []tree.Change, expect Expect) Result {
	if expect.Split != nil {
		return expect.Split.compare(before, after, changes, expect)
	}
	return newStep(before, after, expect).compare(changes)
}

func newStep(before, after *graph.Graph, expect Expect) *step {
	s := &step{before: before, after: after, expect: expect, move: expect.Move}
	if s.move == nil {
		s.move = paths.Still(before.Tree)
	}
	s.surveyors.before, s.surveyors.after = workcopy.NewSurveyor(before.Tree), workcopy.NewSurveyor(after.Tree)
	s.observers = s.findObservers()
	return s
}

func (s *step) compare(changes []tree.Change) Result {
	before, after, expect := s.before, s.after, s.expect
	twins := make(map[string]*graph.Unit, len(after.Roots))
	for _, u := range runRoots(after) {
		twins[u.Dir] = u
	}
	// A root is evaluated lazily, and so by one goroutine.
	roots := parallel.Map(s.withoutSplit(s.withoutAdopted(runRoots(before))), func(u *graph.Unit) *root {
		r := &root{step: s, was: u, now: twins[s.move.Path(u.Dir)], declared: expect.Units[u.Dir]}
		r.compare()
		return r
	})

	// A fault in a module comes first, since each unit that runs the module would only repeat it.
	result := Result{Differences: s.modules()}
	evaluated := map[string]bool{}
	for _, r := range roots {
		result.Differences = append(result.Differences, r.found...)
		result.Followed = append(result.Followed, r.followed...)
		result.Accepted = append(result.Accepted, r.accepted...)
		delete(twins, s.move.Path(r.was.Dir))
		for _, dir := range r.evaluated {
			evaluated[dir] = true
		}
	}
	for dir := range expect.Adopted {
		delete(twins, dir)
	}
	result.Differences = append(result.Differences, s.adoptions(changes)...)
	result.Differences = slices.Concat(result.Differences, s.newRoots(twins), s.newCycles(), s.files(changes))
	result.Differences = append(result.Differences, s.takenOver()...)
	if len(result.Differences) == 0 {
		result.Differences = s.unproven(evaluated)
	}
	return result
}

// runRoots leaves out the modules that nothing is known to run. Their code is compared, but they have no plan.
func runRoots(g *graph.Graph) []*graph.Unit {
	return slices.DeleteFunc(slices.Clone(g.Roots), func(u *graph.Unit) bool {
		// Another repository's module with `backend "s3" {}` looks like a plain root while no unit is on its version.
		return u.Role == graph.Caller || source.Mounted(u.Dir)
	})
}

// moving reports whether the step declares a move, and so may respell paths.
func (s *step) moving() bool { return s.expect.Move != nil }

// newRoots judges the roots that only the later version has.
func (s *step) newRoots(added map[string]*graph.Unit) []Difference {
	var found []Difference
	for _, u := range s.after.Roots {
		if added[u.Dir] != u {
			continue
		}
		r := &root{step: s, was: u, now: u}
		switch {
		case !slices.Contains(s.expect.NewUnits, u.Dir):
			r.differ(OfUnit, "whether it is run", hcl.Range{})
		case len(u.Problems) > len(s.inherited(u)):
			r.rejected(u.Problems[0])
		default:
			r.ownsState()
		}
		found = append(found, r.found...)
	}
	for _, dir := range s.expect.NewUnits {
		if added[dir] == nil {
			found = append(found, Difference{Subject: OfUnit, Dir: dir, What: "nothing that makes it a new unit"})
		}
	}
	return found
}

// inherited gives the problems of the unit that a new one is a copy of.
func (s *step) inherited(u *graph.Unit) diag.List {
	if original := s.before.Unit(s.expect.Originals[u.Dir]); original != nil {
		return original.Problems
	}
	return nil
}

// root compares one unit or plain root with its twin after the step.
type root struct {
	*step
	was, now *graph.Unit
	declared Unit

	found, followed, accepted []Difference
	// evaluated lists the modules whose respelled paths this root has put to the test.
	evaluated []string
	// copyServed is the answer of judgedByCopy, or nil.
	copyServed *bool
}

func (r *root) compare() {
	if r.now == nil || r.now.Role != r.was.Role {
		r.differ(OfUnit, "whether it is run", hcl.Range{})
		return
	}
	// Evaluating a setting may add to a unit's problems, and a failing setting differs anyway.
	was, now := troublesOf(r.was), troublesOf(r.now)
	validity := func() { r.validity(was, now) }
	checks := []func(){r.layers, r.settings, r.variables, r.state, r.edges, r.lookups, r.module, r.copyKept, validity}
	for _, check := range checks {
		check()
		if len(r.found) > 0 {
			return
		}
	}
}

// keepsSettings reports whether both sides hold the same variables and backend, which then need no comparing. During
// a move, the same text may name another place.
func (r *root) keepsSettings() bool { return !r.moving() && r.now.SharesSettings(r.was) }

// differ records a difference. One that has no place of its own is placed in the unit's file.
func (r *root) differ(subject Subject, what string, where hcl.Range) {
	r.differNamed(subject, "", what, where)
}

func (r *root) differNamed(subject Subject, name, what string, where hcl.Range) {
	if where.Filename == "" && r.was.Own != nil {
		where.Filename = r.was.Own.File.Path
	}
	difference := Difference{Subject: subject, Root: r.was, Dir: r.was.Dir, What: what, Name: name, Where: where}
	r.found = append(r.found, difference)
}

// data matches what reaches Terraform as a value.
func (r *root) data() paths.Matcher { return r.move.Matcher(paths.DataRule, paths.At(r.was)) }

// exact matches what may not change at all. What it reads from a file may come by another path.
func (r *root) exact() paths.Matcher {
	return r.move.Matcher(paths.Rule{Kind: paths.Exact, Base: paths.WorkDir}, paths.At(r.was))
}
