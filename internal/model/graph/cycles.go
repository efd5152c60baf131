package graph

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/parallel"
)

// Edges holds, for each unit's directory, the directories that must come before it.
type Edges map[string][]string

// DeclaredEdges gives the edges that Terragrunt follows today.
func (g *Graph) DeclaredEdges() Edges {
	edges := Edges{}
	for i, own := range parallel.Map(g.Units, (*Unit).Edges) {
		for _, edge := range own {
			edges[g.Units[i].Dir] = append(edges[g.Units[i].Dir], edge.To)
		}
	}
	return edges
}

// markCycles keeps every lookup on a cycle, and not just one, so that the order of conversion never matters.
func (g *Graph) markCycles() {
	var wanted []*Lookup
	for _, u := range g.Units {
		for lookup := range u.Lookups() {
			if lookup.Reach.Used && lookup.Reach.Keep == nil && !lookup.Reach.Converted && lookup.Producer != nil {
				wanted = append(wanted, lookup)
			}
		}
	}
	if len(wanted) == 0 {
		return
	}
	edges := g.DeclaredEdges()
	for _, lookup := range wanted {
		edges[lookup.Reach.Unit.Dir] = append(edges[lookup.Reach.Unit.Dir], lookup.Producer.Dir)
	}
	component := edges.components()
	for _, lookup := range wanted {
		from, to := lookup.Reach.Unit.Dir, lookup.Producer.Dir
		if from == to {
			lookup.Problem = Problemf(Cycle,
				"The unit reads its own state: %s -> %s. "+
					"A unit cannot depend on itself, so refer to the value directly, or keep the lookup.", from, to)
		} else if component[from] == component[to] {
			lookup.Problem = Problemf(Cycle,
				"A dependency would close a cycle: %s -> %s. "+
					"Move the shared value into a unit of its own, "+
					"or keep one lookup of the cycle so that the others convert.",
				from, strings.Join(edges.route(to, from), " -> "))
		}
	}
}

// Cycles gives one cycle for each group of units that wait on each other. A cycle ends where it starts.
func (e Edges) Cycles() [][]string {
	component, seen := e.components(), map[int]bool{}
	var cycles [][]string
	for _, from := range slices.Sorted(maps.Keys(e)) {
		for _, to := range e[from] {
			if component[from] == component[to] && !seen[component[from]] {
				seen[component[from]] = true
				cycles = append(cycles, append([]string{from}, e.route(to, from)...))
			}
		}
	}
	return cycles
}

// route gives a shortest way between two nodes that have one, both included.
func (e Edges) route(from, to string) []string {
	cameFrom := map[string]string{from: ""}
	for queue := []string{from}; len(queue) > 0 && queue[0] != to; queue = queue[1:] {
		for _, next := range e[queue[0]] {
			if _, seen := cameFrom[next]; !seen {
				cameFrom[next] = queue[0]
				queue = append(queue, next)
			}
		}
	}
	var route []string
	for at := to; at != ""; at = cameFrom[at] {
		route = append(route, at)
	}
	slices.Reverse(route)
	return route
}

// components numbers the strongly connected components, by Tarjan's algorithm.
func (e Edges) components() map[string]int {
	order, component := map[string]int{}, map[string]int{}
	var stack []string
	var visit func(node string) int
	visit = func(node string) int {
		order[node] = len(order) + 1
		low, base := order[node], len(stack)
		stack = append(stack, node)
		for _, next := range e[node] {
			if order[next] == 0 {
				low = min(low, visit(next))
			} else if component[next] == 0 {
				low = min(low, order[next])
			}
		}
		if low == order[node] {
			for _, member := range stack[base:] {
				component[member] = low
			}
			stack = stack[:base]
		}
		return low
	}
	for node := range e {
		if order[node] == 0 {
			visit(node)
		}
	}
	return component
}

// OnCycle gives a test of whether one of the edges lies on a cycle.
func (e Edges) OnCycle() func(from, to string) bool {
	component := e.components()
	return func(from, to string) bool { return component[from] == component[to] }
}
