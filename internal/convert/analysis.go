package convert

import (
	"maps"
	"slices"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/memo"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/parallel"
	"github.com/tfrewire/tfrewire/internal/shape"
	"github.com/tfrewire/tfrewire/internal/usage"
)

// Options say what to convert, and how.
type Options struct {
	Scope graph.Scope
	// Strict keeps the lookups whose values may change type on the way.
	Strict bool
	// Mocks gives new dependency blocks mock outputs, for the commands that change nothing.
	Mocks   bool
	Forward Forward
	Types   shape.Sources
	Pins    Pins

	// refused holds the directories of the units and modules whose change failed its check.
	refused map[string]*graph.Problem
}

// Analysis is the verdict on every lookup of a graph.
type Analysis struct {
	graph   *graph.Graph
	options Options
	types   *shape.Types
	tracer  *usage.Analyser

	sites   []*site
	reaches []*reach
	reachAt map[reachKey]*reach
	// variants lists each module as it is on disk, and then as units run it with their own files.
	variants map[string][]*module.Module
	// runners lists the roots that run each module.
	runners map[string][]*graph.Unit
	// linked marks the files that some module holds through a symbolic link.
	linked map[string]bool
	// sharedUnits marks the unit files that a link leads from or to.
	sharedUnits map[string]bool
	// readers lists the units that read each unit's config.
	readers   map[string][]*graph.Unit
	exposures map[*graph.Unit]exposure
	// chosenFiles holds the answers of fileFor.
	chosenFiles memo.Map[[2]string, string]
	layout      *layout
	files       *editor
	// edited says that files holds a tree other than the graph's.
	edited bool
	// notes is what the edits so far have to say.
	notes diag.List
}

type reachKey struct {
	instance *module.Instance
	name     string
}

// reach is a graph.Reach with its verdict.
type reach struct {
	*graph.Reach
	member  *member
	problem *graph.Problem
	inexact bool
}

// Analyse judges every lookup, and chooses the types and names of the variables that would replace it.
func Analyse(g *graph.Graph, options Options) *Analysis {
	a := survey(g, options)
	parallel.Each(a.sites, a.trace)
	for _, s := range a.sites {
		a.judge(s)
	}
	for settled := false; !settled; {
		a.layout = newLayout(a)
		settled = !a.layout.demoted
	}
	return a
}

// trace follows a site's values. It also parses what the verdicts and the names will need, which are made one at a time.
func (a *Analysis) trace(s *site) {
	for _, m := range s.members {
		m.usage = a.tracer.Of(m.module, m.block, m.bridge)
	}
	for _, r := range s.reaches {
		for in := r.Instance; in != nil; in = in.Parent {
			in.Module.Variables()
		}
		for _, lookup := range r.Lookups {
			if lookup.Producer != nil && lookup.Producer.Inspected() {
				lookup.Producer.Module.Outputs()
			}
		}
	}
}

// survey finds the sites, and judges nothing.
func survey(g *graph.Graph, options Options) *Analysis {
	a := &Analysis{graph: g, options: options, types: shape.New(g, options.Types), tracer: usage.New(g),
		reachAt: map[reachKey]*reach{}, variants: map[string][]*module.Module{}, runners: map[string][]*graph.Unit{}, linked: map[string]bool{},
		exposures: map[*graph.Unit]exposure{}}
	a.files = newEditor(a)
	for _, dir := range slices.Sorted(maps.Keys(g.Modules)) {
		a.addVariant(g.Modules[dir])
	}
	for _, u := range g.Roots {
		if u.Inspected() {
			a.runners[u.Module.Dir] = append(a.runners[u.Module.Dir], u)
			a.addVariant(u.Module)
		}
	}
	a.findSites()
	return a
}

func (a *Analysis) addVariant(m *module.Module) {
	if slices.Contains(a.variants[m.Dir], m) {
		return
	}
	a.variants[m.Dir] = append(a.variants[m.Dir], m)
	for _, file := range m.Files {
		if file.Linked || file.Reader != "" {
			a.linked[file.Path] = true
		}
	}
}

// wanted reports whether a reach is to be converted in some run, this one or a later.
func (r *reach) wanted() bool {
	return r.Unit.Role == graph.Terragrunt && r.problem == nil && !r.Converted && r.member.used
}

// inScope reports whether this run acts for a unit.
func (a *Analysis) inScope(u *graph.Unit) bool {
	if u.Role != graph.Terragrunt || u.Excluded {
		return false
	}
	// A module's new version is made once, for every unit that may come to use it.
	return a.options.Scope.Has(u) || a.options.Pins.Releasing[graph.MountOf(u.ModuleDir())]
}

// above lists a module and every module that leads to it.
func (a *Analysis) above(dirs ...string) []string {
	seen := map[string]bool{}
	for queue := slices.Clone(dirs); len(queue) > 0; queue = queue[1:] {
		if !seen[queue[0]] {
			seen[queue[0]] = true
			for _, site := range a.graph.Callers[queue[0]] {
				queue = append(queue, site.Module.Dir)
			}
		}
	}
	return slices.Sorted(maps.Keys(seen))
}

// doubt gives a file that may lead to a site in a way that cannot be seen, or nil.
func (a *Analysis) doubt(s *site) *graph.Doubt {
	if len(a.graph.Doubts) == 0 {
		return nil
	}
	for _, dir := range a.above(s.homes()...) {
		for i, doubt := range a.graph.Doubts {
			if doubt.MayUse(dir) && graph.MountOf(dir) == graph.MountOf(doubt.Problem.File) {
				return &a.graph.Doubts[i]
			}
		}
	}
	return nil
}
