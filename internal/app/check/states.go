package check

import (
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// cycles reports a cycle at each of its edges, since a change to any of them may have closed it.
func (c *checker) cycles() {
	for _, cycle := range c.graph.DeclaredEdges().Cycles() {
		for i, next := range cycle[1:] {
			u := c.graph.Unit(cycle[i])
			if u.Excluded || u.Stack != "" {
				continue
			}
			edges := u.Edges()
			edge := edges[slices.IndexFunc(edges, func(edge unit.Edge) bool { return edge.To == next })]
			c.addUnit(u, path.Base(next), diag.Errorf(Cycle, "Units wait on each other",
				"%s. Remove one of these edges, or move the shared value into a unit of its own.",
				strings.Join(cycle, " -> ")).At(placeOf(unit.Setting{Expr: edge.Expr})))
		}
	}
}

// sharedStates reports each unit whose state is another's too.
func (c *checker) sharedStates(units []*graph.Unit) {
	byKey := map[[2]string][]*graph.Unit{}
	keyOf := func(u *graph.Unit) [2]string { return [2]string{u.Location.Store, u.Location.Index()} }
	units = slices.DeleteFunc(slices.Clone(units), func(u *graph.Unit) bool { return u.Stateless })
	for _, u := range units {
		byKey[keyOf(u)] = append(byKey[keyOf(u)], u)
	}
	for _, u := range units {
		if message, found := sharedState(u, byKey[keyOf(u)]); found {
			c.addUnit(u, "", message)
		}
	}
}

func sharedState(u *graph.Unit, sameKey []*graph.Unit) (message diag.Diagnostic, found bool) {
	unknowns := u.Location.Unknowns()
	for _, other := range sameKey {
		switch relation := u.Location.Compare(other.Location); {
		case other == u || relation == backend.Different:
		case relation == backend.Undecided:
			message, found = diag.Warnf(SharedState, "Two units may have one state",
				"%s is the state of %s too, unless their settings name two servers. Give each its own key.",
				u.Location, other.Dir), true
		// An account or a variable of the environment may differ between environments, but hardly within one.
		case len(unknowns) == 0 || other.Environment == u.Environment:
			return diag.Errorf(SharedState, "Two units have one state",
				"%s is the state of %s too, so each would destroy what the other made. Give each its own key.",
				u.Location, other.Dir), true
		case !found:
			message, found = diag.Warnf(SharedState, "Two units may have one state",
				"%s is the state of %s too, unless %s differs between them. "+
					"Give the values in the config to settle it.",
				u.Location, other.Dir, strings.Join(unknowns.Names(), " or ")), true
		}
	}
	return message, found
}
