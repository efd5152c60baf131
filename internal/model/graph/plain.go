package graph

import (
	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// AsPlain evaluates directories that Terraform runs alone, each with the arguments of one run. The results are no
// part of the graph, and their lookups have locations, but no producers.
func (g *Graph) AsPlain(runs []*unit.Unit) []*Unit {
	return parallel.Map(runs, func(run *unit.Unit) *Unit {
		u := &Unit{Unit: run, Role: Plain}
		g.start(u, run.Dir, nil)
		g.walk(u)
		return u
	})
}
