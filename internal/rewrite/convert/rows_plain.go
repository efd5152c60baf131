package convert

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/roots"
)

// PlainRows lists the lookups of a root that stays plain. They are all kept. why says why it stays.
func PlainRows(u *graph.Unit, scope graph.Scope, why string) []Row {
	var rows []Row
	problem := graph.Problemf(PlainRoot, "tfrewire adopt would leave %s. %s", u.Dir, why)
	for _, r := range u.Reaches {
		if r.Converted || !scope.HasReach(r) {
			continue
		}
		base := blockRow(r.Site(), r.Block.Range().Start.Line)
		base.Unit, base.Address, base.Environment = u.Dir, r.Address(), u.Environment
		base.keep(problem, r.Keep != nil)
		if len(r.Lookups) == 0 {
			rows = append(rows, base)
		}
		for _, lookup := range r.Lookups {
			row := base
			row.locate(lookup)
			rows = append(rows, row)
		}
	}
	for _, r := range u.TFEReaches {
		if scope.HasReach(r) {
			rows = append(rows, tfeRowsOf(r)...)
		}
	}
	return rows
}

// locate gives a row the address of a lookup, its location, and the unit or plain root that has that state.
func (r *Row) locate(lookup *graph.Lookup) {
	r.Address, r.Location = lookup.Address(), lookup.Location.String()
	if owner := lookup.Owner(); owner != nil {
		r.Producer = owner.Dir
	}
}

// noUnitProblem says what to do about a block that no unit reaches, and whether the config accounts for it.
func (x *index) noUnitProblem(m *member) (problem *graph.Problem, accepted bool) {
	const nowhere = "No Terragrunt unit reaches this block, so there is nowhere to put a dependency. "
	if problem := exampleProblem(m); problem != nil {
		return problem, true
	}
	if m.module.IsLeftover() {
		return graph.Problemf(NoUnit, nowhere+"Terragrunt generated all the code in %s when it was run there. "+
			"Delete those files.", m.module.Dir), false
	}
	var mayBeRoot string
	for _, dir := range x.graph.Above(m.module.Dir) {
		for _, u := range x.runners[dir] {
			if u.Role == graph.Plain {
				return graph.Problemf(NoUnit,
					nowhere+"%s is a plain root: make it a unit with tfrewire adopt.", dir), false
			}
			if u.Role == graph.Caller && u.Module.HasProvider() {
				mayBeRoot = dir
			}
		}
	}
	if public := x.publicModule(m.module.Dir); public != "" {
		return graph.Problemf(Configured, "The config says that other repositories call %s.", public), true
	}
	if mayBeRoot != "" {
		return graph.Problemf(NoUnit, nowhere+"%s configures a provider, and has no backend. "+
			"If it is run as a root, make it a unit with tfrewire adopt %[1]s.", mayBeRoot), false
	}
	return graph.Problemf(NoUnit, nowhere+"Add a unit that runs the module, or remove the module if it is dead."), false
}

// runsAsItStands reports whether a plain root is run once, and with no arguments. The defaults of any other say
// nothing about what it reads.
func (u *unreached) runsAsItStands(dir string) bool {
	return slices.ContainsFunc(u.plainRoots(), func(root roots.Root) bool {
		return root.Dir == dir && len(root.Runs) == 1 && root.Runs[0].Bare()
	})
}
