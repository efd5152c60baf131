package compare

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/model/workcopy"
)

// judgedByCopy reports whether a move may give the unit another // and another include_in_copy. It may where the
// unit's copy is known to hold all that its code reads, since copyKept then holds the new copy to the same.
func (r *root) judgedByCopy() bool {
	if r.copyServed == nil {
		local := func(u *graph.Unit) bool { return u.Own != nil && u.Inspected() && !source.Mounted(u.ModuleDir()) }
		served := r.moving() && local(r.was) && local(r.now) && isTailored(r.before, r.was) &&
			len(copyFaults(r.surveyors.before, r.before, r.was)) == 0
		r.copyServed = &served
	}
	return *r.copyServed
}

// isTailored reports whether a unit's copy was cut to its code, by adoption or by hand.
func isTailored(g *graph.Graph, u *graph.Unit) bool {
	return u.Adopted() || len(workcopy.Of(g.Tree, u).Include) > 0
}

// copyKept refuses a move after which Terragrunt would leave out a file that the code reads:
//
//	include_in_copy = ["modules/app/.version"]
func (r *root) copyKept() {
	if !r.judgedByCopy() {
		return
	}
	for _, fault := range copyFaults(r.surveyors.after, r.after, r.now) {
		where := fault.Where
		where.Filename = r.move.Former(where.Filename)
		r.differ(OfCopy, "what its code finds in the copy that Terragrunt runs", where)
	}
}

// copyFaults leaves out the listings, which see Terragrunt's files alike wherever they are.
func copyFaults(surveyor *workcopy.Surveyor, g *graph.Graph, u *graph.Unit) []workcopy.Fault {
	faults := surveyor.Survey(u).Faults(workcopy.Of(g.Tree, u))
	return slices.DeleteFunc(faults, func(fault workcopy.Fault) bool { return fault.Reason == workcopy.ListsFiles })
}
