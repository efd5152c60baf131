package graph

import (
	"maps"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/roots"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// PlainRoots says how Terraform alone runs each root that has a run which no unit has taken over, and leaves the
// other runs out. A root that is run for several environments may be a unit's module already.
//
// known are modules that are roots too, though nothing in their code says so.
func (g *Graph) PlainRoots(settings *config.Config, known ...string) []roots.Root {
	plain := map[string]bool{}
	for _, dir := range known {
		if g.Modules[dir] != nil && g.Unit(dir) == nil {
			plain[dir] = true
		}
	}
	for _, u := range g.Roots {
		if u.Role == Plain && !source.Mounted(u.Dir) {
			plain[u.Dir] = true
		}
	}
	if len(plain) == 0 && len(settings.Adopts) == 0 {
		return nil
	}
	dirs := maps.Clone(plain)
	for _, u := range g.Units {
		if dir := u.ModuleDir(); dir != "" && !source.Mounted(dir) && settings.AdoptFor(dir, g.Loader.HasBackend) != nil {
			dirs[dir] = true
		}
	}
	explained, _ := roots.Explain(g.Loader, settings, slices.Sorted(maps.Keys(dirs)))
	for i := range explained {
		explained[i].Runs = slices.DeleteFunc(explained[i].Runs, g.HasUnitFor)
	}
	return slices.DeleteFunc(explained, func(root roots.Root) bool { return len(root.Runs) == 0 && !plain[root.Dir] })
}

// AdoptBlock gives what the config's adopt blocks say of a directory, or nil.
func (g *Graph) AdoptBlock(dir string) *config.Adopt {
	return g.Options.Config.AdoptFor(dir, g.Loader.HasBackend)
}

// HasUnitFor reports whether a unit has taken over a run. It may have moved since.
func (g *Graph) HasUnitFor(run roots.Run) bool {
	return g.Unit(run.Dir) != nil ||
		slices.ContainsFunc(g.Owners(run.Location), func(u *Unit) bool { return u.Role == Terragrunt })
}

// Evaluate gives a plain root as one of its runs has it. It is not added to the graph.
func (g *Graph) Evaluate(run roots.Run) *Unit {
	u := g.AsPlain([]*unit.Unit{run.Unit(g.UnitLoader(run.Dir))})[0]
	g.findProducers(u, g.ownerIndex())
	return u
}

// EvaluateAll is Evaluate for every run of some roots, which may read each other's states. A root whose runs are not
// known is evaluated once, with its variables and its workspace unknown. So a lookup of it has a producer only if
// every run would give it that one.
func (g *Graph) EvaluateAll(plain []roots.Root) []*Unit {
	var runs []*unit.Unit
	var unexplained []string
	explained := map[string]bool{}
	for _, root := range plain {
		explained[root.Dir] = root.Unexplained == nil
		if root.Unexplained != nil {
			unexplained = append(unexplained, root.Dir)
		}
		for _, run := range root.Runs {
			runs = append(runs, run.Unit(g.UnitLoader(run.Dir)))
		}
	}
	evaluated := g.AsPlain(runs)
	others := filter(g.Roots, func(u *Unit) bool { return !explained[u.Dir] })
	index := ownersAmong(slices.Concat(others, evaluated))
	evaluated = append(evaluated, parallel.Map(unexplained, g.evaluateUnexplained)...)
	common := commonParent(slices.Concat(g.Units, evaluated))
	for _, u := range evaluated {
		u.Environment = guessEnvironment(u.Dir, common)
	}
	parallel.Each(evaluated, func(u *Unit) { g.findProducers(u, index) })
	return evaluated
}

func (g *Graph) evaluateUnexplained(dir string) *Unit {
	u := &Unit{Unit: g.UnitLoader(dir).Plain(dir), Role: Plain, Module: g.Loader.Load(dir), State: &State{}}
	workspace := eval.Unknown(eval.Origin{Kind: eval.EnvVariable, Name: "TF_WORKSPACE"})
	run := &module.Run{Loader: g.Loader, Dir: dir, Abstract: true, Workspace: workspace.AsString()}
	u.Root = run.Root(u.Module)
	g.walk(u)
	return u
}

func (g *Graph) findProducers(u *Unit, index owners) {
	for lookup := range u.AllLookups() {
		if lookup.Problem == nil {
			lookup.Producer, lookup.Problem = index.find(lookup, g.Options.MatchByKey)
		}
	}
}
