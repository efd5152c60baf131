package verify

import (
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// affected marks the pairs whose plans the change could tell apart.
func (c *change) affected(pairs []*pair) map[*pair]bool {
	known := newInputs()
	for _, on := range c.sides() {
		for _, u := range on.graph.Units {
			known.merge(on.inputsOf(u))
		}
	}
	c.files = c.classify(known)
	repinned := c.repinned()
	marked := map[*pair]bool{}
	for _, p := range pairs {
		marked[p] = !p.complete() || p.moved() || p.run != nil ||
			c.reaches(p, repinned) || c.relocatedDependency(p.head)
	}
	return marked
}

// repinned marks the changed files in which only pins have come or gone.
func (c *change) repinned() map[string]bool {
	found := map[string]bool{}
	for _, name := range c.paths {
		if isSettings(name) {
			before := c.base.graph.Syntax.Read(c.base.graph.Tree, name)
			found[name] = pins.OnlyPinsDiffer(before, c.head.graph.Syntax.Read(c.head.graph.Tree, name))
		}
	}
	return found
}

// reaches reports whether a changed file can alter a pair's plan. The pins of stage, in a root that prod includes
// too, leave prod as it was.
func (c *change) reaches(p *pair, repinned map[string]bool) bool {
	changed := c.reaching(c.inputsOf(p))
	if len(changed) == 0 {
		return false
	}
	if slices.ContainsFunc(changed, func(name string) bool { return !repinned[name] }) {
		return true
	}
	return p.base.Location != p.head.Location || eval.Fingerprint(p.base.Inputs) != eval.Fingerprint(p.head.Inputs)
}

func (c *change) sides() []*side { return []*side{c.base, c.head} }

// inputsOf gives what the two plans of a pair read.
func (c *change) inputsOf(p *pair) *inputs {
	all := c.base.inputsWithDependencies(p.base)
	all.merge(c.head.inputsWithDependencies(p.head))
	return all
}

// inputsWithDependencies adds to a unit's own inputs the configurations of all that it depends on.
func (s *side) inputsWithDependencies(u *graph.Unit) *inputs {
	all := newInputs()
	all.merge(s.inputsOf(u))
	for _, dependency := range s.dependencies(u) {
		all.merge(s.inputsOf(dependency).config)
	}
	for _, edge := range s.edgesOf(u) {
		// The unit that it names may exist on the other side only.
		all.paths[path.Join(edge.To, "terragrunt.hcl")] = true
	}
	if slices.ContainsFunc(u.Dependencies, func(d unit.Dependency) bool { return d.Dir == "" && !d.Disabled }) {
		all.doubt = anyFile
	}
	return all
}

// dependencies lists the units whose configuration Terragrunt evaluates for u, directly or not.
func (s *side) dependencies(u *graph.Unit) []*graph.Unit {
	found, seen := []*graph.Unit{u}, map[*graph.Unit]bool{u: true, nil: true}
	for i := 0; i < len(found); i++ {
		for _, edge := range s.edgesOf(found[i]) {
			if to := s.graph.Unit(edge.To); !seen[to] && edge.Kind != "dependencies" {
				found, seen[to] = append(found, to), true
			}
		}
	}
	return found[1:]
}

func (s *side) edgesOf(u *graph.Unit) []unit.Edge { return s.edges.Get(u, u.Edges) }

// relocatedDependency catches a producer whose state changed place through its module alone.
func (c *change) relocatedDependency(u *graph.Unit) bool {
	return slices.ContainsFunc(c.head.dependencies(u), func(now *graph.Unit) bool {
		former := c.base.graph.Unit(now.Dir)
		return former == nil || former.Location != now.Location
	})
}
