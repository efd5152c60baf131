package compare

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
)

// Split is a unit that becomes two.
type Split struct {
	Unit   string
	Halves [2]Half
}

// Half is one of the two units, and how it differs from the whole.
type Half struct {
	Dir string
	// Changes has the inputs and the producer that it gains, and the dependencies and hooks that it does without.
	Changes Unit
	// Code names what its module lacks of the whole one, and what it adds.
	Code []Name
}

func (sp *Split) compare(before, after *graph.Graph, changes []tree.Change, expect Expect) Result {
	whole := before.Unit(sp.Unit)
	var halves []*graph.Unit
	for _, half := range sp.Halves {
		u := after.Unit(half.Dir)
		if u == nil || !u.Inspected() || after.Unit(sp.Unit) != nil {
			missing := Difference{Subject: OfUnit, Dir: half.Dir, What: "nothing that makes it a half"}
			return Result{Differences: []Difference{missing}}
		}
		halves = append(halves, u)
	}
	result := newStep(withOutputs(before, whole), withOutputs(after, halves...), expect).compare(changes)
	result.Differences = append(result.Differences, sharedOut(whole, halves)...)
	for i := range sp.Halves {
		result.Differences = append(result.Differences, sp.Halves[i].compare(before, after, whole, halves[i])...)
	}
	return result
}

// withOutputs evaluates a repository in which each output of some units is an unknown of its own. So a reader gets
// the same value from a half as from the whole, and none from the wrong half.
func withOutputs(g *graph.Graph, producers ...*graph.Unit) *graph.Graph {
	options := g.Options
	options.Outputs = map[string]cty.Value{}
	for _, u := range producers {
		outputs := map[string]cty.Value{}
		for name := range u.Module.Outputs() {
			outputs[name] = eval.Unknown(eval.Origin{Kind: eval.DependencyOutputs}, name)
		}
		options.Outputs[u.Dir] = cty.ObjectVal(outputs)
	}
	return g.ReloadWith(g.Tree, options)
}

// sharedOut requires each resource, call and output of a unit to be in one half, and not in both.
func sharedOut(whole *graph.Unit, halves []*graph.Unit) []Difference {
	first, second := holdings(halves[0].Module), holdings(halves[1].Module)
	all := holdings(whole.Module)
	var found []Difference
	for _, address := range slices.Sorted(maps.Keys(all)) {
		if (first[address] == nil) == (second[address] == nil) {
			what := "how many units have " + address
			found = append(found, Difference{Subject: OfCode, Dir: whole.Dir, What: what, Where: all[address].Range()})
		}
	}
	return found
}

// holdings gives, by address, the blocks that stand for something in a state which only one unit may have.
func holdings(m *module.Module) map[string]*module.Item {
	held := maps.Clone(m.Resources())
	maps.DeleteFunc(held, func(address string, _ *module.Item) bool { return strings.HasPrefix(address, "data.") })
	for _, call := range m.Calls {
		held["module."+call.Name] = call.Item
	}
	for name, output := range m.Outputs() {
		held[string(Output(name))] = output
	}
	return held
}

// compare holds a half to the whole unit, as if that had moved there with its module.
func (h *Half) compare(before, after *graph.Graph, whole, half *graph.Unit) []Difference {
	move := paths.Still(before.Tree)
	move.After = after.Tree
	move.Paths = map[string]string{whole.Dir: half.Dir, whole.ModuleDir(): half.ModuleDir()}
	expect := Expect{Move: move, Code: Code{}}
	expect.Code.Add(whole.ModuleDir(), h.Code...)
	for _, name := range h.Code {
		if variable, isVariable := strings.CutPrefix(string(name), "var."); isVariable {
			expect.Pruned = append(expect.Pruned, variable)
		}
	}
	s := newStep(before, after, expect)
	s.half = h
	r := &root{step: s, was: whole, now: half, declared: h.Changes}
	r.declared.StateKey = true
	r.compare()
	// Any other step reports a module once for all of its units.
	if len(r.found) == 0 {
		for _, d := range s.codeChange(whole.Module, half.Module).differences {
			r.differ(d.Subject, d.What, d.Where)
		}
	}
	for i := range r.found {
		r.found[i].Dir = half.Dir
	}
	return r.found
}

// crossed reports whether a value of a half comes from the other half. Only a plan can compare that with what it was.
func (s *step) crossed(value cty.Value) bool {
	return s.half != nil && slices.ContainsFunc(s.half.Changes.Producers, func(dir string) bool {
		return slices.Contains(eval.Origins(value), unit.OutputsOrigin(dir))
	})
}

// withoutSplit leaves out the unit that is compared with its halves.
func (s *step) withoutSplit(roots []*graph.Unit) []*graph.Unit {
	return slices.DeleteFunc(roots, func(u *graph.Unit) bool { return s.isSplit(u.Dir) })
}

func (s *step) isSplit(dir string) bool { return s.expect.Split != nil && s.expect.Split.Unit == dir }

func (s *step) isHalf(dir string) bool {
	split := s.expect.Split
	return split != nil && (split.Halves[0].Dir == dir || split.Halves[1].Dir == dir)
}

// withHalves puts, in the place of a split unit among a root's edges, those of its halves that the root now has.
func (r *root) withHalves(want, now []string) []string {
	halves := slices.DeleteFunc(slices.Clone(now), func(dir string) bool { return !r.isHalf(dir) })
	if len(halves) == 0 || !slices.ContainsFunc(want, r.isSplit) {
		return want
	}
	return append(slices.DeleteFunc(want, r.isSplit), halves...)
}

// followsSplit reports whether a dependency block comes or goes for a split. What is read through it is compared all
// the same. A file that another environment shares may give that one a second block for a unit it depends on already.
func (l layer) followsSplit(pair blockPair) bool {
	if pair.now == nil {
		return l.isSplit(dependencyOf(l.was, pair.was.Range()).Dir)
	}
	added := dependencyOf(l.now, pair.now.Range())
	if l.half != nil {
		return slices.Contains(l.declared.Producers, added.Dir) && !l.plansWithMocks(pair.now)
	}
	// A block that the unit's own takes over has no effect, and no Dir.
	isKnown := added.Dir == "" || l.isHalf(added.Dir) || l.was.Declares(added.Dir)
	return l.expect.Split != nil && isKnown
}

// followsSplitBy reports whether an attribute names a split unit, or mocks its outputs. The edges are compared.
func (l layer) followsSplitBy(pair blockPair, attr attributePair) bool {
	if l.expect.Split == nil {
		return false
	}
	switch pair.kind() + "." + attr.name {
	case "dependencies.paths":
		return true
	case "dependency.config_path":
		return l.isSplit(dependencyOf(l.was, pair.was.Range()).Dir)
	case "dependency.mock_outputs":
		return l.losesIdleMocks(pair)
	}
	return false
}

// losesIdleMocks reports whether a block's mocks stay, but for those of outputs that its producer does not have.
func (l layer) losesIdleMocks(pair blockPair) bool {
	producer := l.after.Unit(dependencyOf(l.now, pair.now.Range()).Dir)
	if producer == nil || !producer.Inspected() {
		return false
	}
	was, now := l.wasIn.Attribute(pair.was.Body, "mock_outputs"), l.nowIn.Attribute(pair.now.Body, "mock_outputs")
	return !slices.ContainsFunc(differingFields(was, now, l.data()), func(name string) bool {
		return producer.Module.Outputs()[name] != nil || !eval.Field(now, name).IsNull()
	})
}

// dependencyOf gives the unit's dependency that a block declares, or the zero one.
func dependencyOf(u *graph.Unit, block hcl.Range) unit.Dependency {
	for _, dependency := range u.AllDependencies() {
		if dependency.Block.Range() == block {
			return dependency
		}
	}
	return unit.Dependency{}
}
