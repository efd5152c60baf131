package picture

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// drawable is the repository that a picture shows: with plain roots, the one that an adoption would leave.
type drawable struct {
	graph *graph.Graph
	// nodes are the units, and the runs of the roots that stay plain. byDir has one for each directory.
	nodes []*graph.Unit
	byDir map[string]*graph.Unit
	// today is the repository as it is.
	today *graph.Graph
}

func newDrawable(today *graph.Graph, forecast *workspace.Forecast) drawable {
	d := drawable{graph: today, nodes: today.Units, byDir: map[string]*graph.Unit{}, today: today}
	if forecast != nil {
		d.graph, d.nodes = forecast.After, slices.Concat(forecast.After.Units, forecast.Plain)
	}
	for _, u := range d.nodes {
		d.byDir[u.Dir] = u
	}
	return d
}

// isPlain reports whether a node is no unit today.
func (d drawable) isPlain(u *graph.Unit) bool { return d.today.Unit(u.Dir) == nil }

// plainState gives the state of a plain root in scope.
func (p *Picture) plainState(dir string) State {
	if p.Adoption.LeftRoot(dir) != nil {
		return Left
	}
	return Plain
}
