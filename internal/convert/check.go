package convert

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/bridge"
	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/parallel"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/unit"
)

// checkWired evaluates the wired tree, and requires each lookup's variables to hold the outputs of its own
// producers, and those of every other lookup to be as they were.
func checkWired(s *selection, wired *Analysis) error {
	roots := map[string]*graph.Unit{}
	for _, u := range wired.graph.Roots {
		roots[u.Dir] = u
	}
	// A unit is evaluated lazily, and so by one goroutine.
	err := cmp.Or(parallel.Map(s.graph.Roots, func(u *graph.Unit) error {
		if u.Role == graph.Caller || len(u.Reaches) == 0 {
			return nil
		}
		after := map[string]*graph.Reach{}
		if twin := roots[u.Dir]; twin != nil {
			for _, r := range twin.Reaches {
				after[r.Address()] = r
			}
		}
		for _, r := range u.Reaches {
			if err := s.checkReach(s.reachAt[reachKey{r.Instance, r.Block.Name}], after[r.Address()]); err != nil {
				return blameUnit(err, u)
			}
		}
		return nil
	})...)
	if err != nil {
		return err
	}
	return checkSources(s, wired.graph)
}

func (s *selection) checkReach(r *reach, now *graph.Reach) error {
	switch {
	case now == nil && s.dropped(r) && (r.Converted || s.convertsNow(r) || !r.member.used):
	case now == nil:
		return failed("%s would no longer reach %s", r.Unit.Dir, r.Address())
	case now.Converted != (r.Converted || s.convertsNow(r)) && r.member.used:
		return failed("In %s, %s would not be switched over as planned", r.Unit.Dir, r.Address())
	case s.convertsNow(r) && !fedByProducers(r, now):
		return failed("In %s, %s would not be fed by its producer", r.Unit.Dir, r.Address())
	}
	return nil
}

func fedByProducers(before *reach, after *graph.Reach) bool {
	var want []string
	for _, lookup := range before.Lookups {
		if (delivery{reach: before, lookup: lookup}).needsOutputs() {
			want = append(want, unit.OutputsOrigin(lookup.Producer.Dir))
		}
	}
	slices.Sort(want)
	return !slices.ContainsFunc(before.member.slots, func(s *slot) bool {
		value, err := after.Instance.Var(s.Variable)
		return err != nil || value.IsNull() || !slices.Equal(eval.Origins(value), slices.Compact(slices.Clone(want)))
	})
}

// Check requires that nothing but the new variables differs between a repository and its conversion.
func Check(before, after *graph.Graph) error {
	if before == after {
		return nil
	}
	old := before.DeclaredEdges()
	for _, cycle := range after.DeclaredEdges().Cycles() {
		for i := 1; i < len(cycle); i++ {
			if !slices.Contains(old[cycle[i-1]], cycle[i]) {
				return blame(failed("It would close the cycle %s", strings.Join(cycle, " -> ")), cycle[i-1])
			}
		}
	}
	run := map[string]bool{}
	for _, u := range after.Units {
		run[u.Dir], run[u.ModuleDir()] = true, true
	}
	errs := parallel.Map(before.Units, func(u *graph.Unit) error { return blameUnit(checkUnit(u, after.Unit(u.Dir)), u) })
	errs = append(errs, parallel.Map(slices.Sorted(maps.Keys(after.Modules)), func(dir string) error {
		// What units add to a module may be what completes it, so checkVariants has those.
		if len(after.Callers[dir]) == 0 && run[dir] {
			return nil
		}
		return checkModule(before, after, before.Modules[dir], after.Modules[dir])
	})...)
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	return checkVariants(before, after)
}

// checkVariants checks the modules as units run them, with their generated files.
func checkVariants(before, after *graph.Graph) error {
	seen := map[*module.Module]bool{}
	units := slices.DeleteFunc(slices.Clone(after.Units), func(u *graph.Unit) bool {
		repeated := seen[u.Module]
		seen[u.Module] = true
		return repeated || !u.Inspected()
	})
	return cmp.Or(parallel.Map(units, func(u *graph.Unit) error { return checkModule(before, after, before.Unit(u.Dir).Module, u.Module) })...)
}

func checkUnit(before, after *graph.Unit) error {
	switch {
	case after == nil || before.Inspected() != after.Inspected():
		return failed("%s would no longer be readable", before.Dir)
	case len(after.Problems) > len(before.Problems):
		problem := after.Problems[len(after.Problems)-1]
		return failed("%s would fail at %s:%d: %s. %s", before.Dir, problem.File, problem.Line, problem.Summary, problem.Detail)
	case before.Location != after.Location:
		return failed("The state of %s would move from %s to %s", before.Dir, before.Location, after.Location)
	case before.Source.Text != after.Source.Text && withRef(before.Source.Text, "") != withRef(after.Source.Text, ""):
		return failed("The source of %s would change", before.Dir)
	}
	for name, was := range before.Vars.Set {
		if now, ok := after.Vars.Set[name]; !ok || eval.Fingerprint(now.Value) != eval.Fingerprint(was.Value) {
			return failed("The input %s of %s would change", name, before.Dir)
		}
	}
	if !after.Inspected() {
		return nil
	}
	// The same module with the same inputs need not even be parsed.
	if before.Module == after.Module && len(before.Vars.Set) == len(after.Vars.Set) {
		return checkLookups(before, after)
	}
	for name, declared := range after.Module.Variables() {
		_, was := before.Vars.Set[name]
		_, is := after.Vars.Set[name]
		old, generated := before.Module.Variables()[name], bridge.Described(declared.Decls[0].Block)
		if is && !was && old != nil && !generated && !syntax.IsNull(old.Expr("default")) {
			return failed("%s would start to set var.%s", before.Dir, name)
		}
		if !is && declared.Attr("default") == nil && (old == nil || old.Attr("default") != nil) {
			return failed("%s would not set var.%s, which is required", before.Dir, name)
		}
	}
	return checkLookups(before, after)
}

// checkLookups requires the lookups that stay to read the states that they read.
func checkLookups(before, after *graph.Unit) error {
	was := map[string]*graph.Lookup{}
	for lookup := range before.Lookups() {
		was[lookup.Address()] = lookup
	}
	for lookup := range after.Lookups() {
		if old := was[lookup.Address()]; old != nil && len(old.Location.Unknowns()) == 0 && old.Location != lookup.Location {
			return failed("In %s, %s would read %s instead of %s", before.Dir, lookup.Address(), lookup.Location, old.Location)
		}
	}
	return nil
}

func checkModule(beforeGraph, afterGraph *graph.Graph, before, after *module.Module) error {
	if before == nil {
		return nil
	}
	if after.Broken != nil && before.Broken == nil {
		return blame(failed("%s would not parse at line %d: %s", after.Broken.File, after.Broken.Line, after.Broken.Summary), after.Dir)
	}
	faults := append(after.CallFaults(afterGraph.Loader), after.DanglingSince(before)...)
	if len(faults) == 0 {
		return nil
	}
	old := append(before.CallFaults(beforeGraph.Loader), before.DanglingReferences()...)
	for _, found := range faults {
		if !slices.ContainsFunc(old, func(known module.Fault) bool { return known.What == found.What }) {
			return blame(failed("At %s, %s", position(found.Where), found.What), after.Dir)
		}
	}
	return nil
}
