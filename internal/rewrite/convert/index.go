package convert

import (
	"sync"

	"github.com/tfrewire/tfrewire/internal/base/memo"
	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/model/types"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert/tftest"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// index is the first phase: the lookups of a graph, and the code around them. It holds no verdict.
type index struct {
	graph   *graph.Graph
	options Options
	types   *types.Types
	modules *emit.Modules
	// unedited opens code to be read. It is never edited.
	unedited *draft.Draft

	sites   []*site
	reaches []*reach
	reachAt map[reachKey]*reach
	// runners lists the roots that run each module.
	runners map[string][]*graph.Unit
	// sharedUnits marks the unit files that a link leads from or to.
	sharedUnits map[string]bool
	// readers lists the units that read each unit's config.
	readers map[string][]*graph.Unit
	doubts  doubts
	// dormant lists the lookups of each block that are turned off, though their producers exist.
	dormant map[*module.Item][]graph.Dormant
	// inputEffects holds the answers of inputEffectOf.
	inputEffects map[*graph.Unit]inputEffect
	// withFormerBlocks holds the answer of recalled.
	withFormerBlocks *graph.Graph
	// tests lists the repository's test files.
	tests func() []*tftest.File
	// suspects lists the units whose inputs a merge may have left behind.
	suspects func() []suspect
	// workspaceSigns holds the answers of workspaceSign.
	workspaceSigns memo.Map[*graph.Unit, string]
	// fetchIdentities holds each producer's FetchIdentity, and places the answers of isPlace.
	fetchIdentities memo.Map[*graph.Unit, graph.Identity]
	places          memo.Map[string, bool]
	// ours, alike and passedOn hold the answers of isOurs, likeOurs and onlyPassedOn, which each call of a module asks.
	ours, alike, passedOn memo.Map[moduleVariable, bool]
	// environments holds the names of those that the config or the layout makes known.
	environments map[string]bool
}

// reach is a block as one unit reaches it, with its place in a site.
type reach struct {
	*graph.Reach
	member *member
}

func newIndex(g *graph.Graph, options Options) *index {
	x := &index{
		graph:        g,
		options:      options,
		types:        types.New(g, options.Types),
		unedited:     draft.New(g),
		reachAt:      map[reachKey]*reach{},
		runners:      map[string][]*graph.Unit{},
		sharedUnits:  map[string]bool{},
		readers:      map[string][]*graph.Unit{},
		doubts:       indexDoubts(g),
		dormant:      findDormant(g),
		inputEffects: map[*graph.Unit]inputEffect{},
	}
	x.environments = environmentNames(g)
	x.tests = sync.OnceValue(func() []*tftest.File { return tftest.Find(g) })
	x.suspects = sync.OnceValue(x.findSuspects)
	x.modules = emit.NewModules(g, x.mayEdit)
	for _, u := range g.Roots {
		if u.Inspected() {
			x.runners[u.Module.Dir] = append(x.runners[u.Module.Dir], u)
		}
	}
	for _, u := range g.Units {
		x.noteSharing(u)
	}
	x.findSites()
	for _, s := range x.sites {
		s.edited = s.readBridge()
	}
	return x
}

// noteSharing records whether a unit's file is a link, and the other units whose configs it reads.
func (x *index) noteSharing(u *graph.Unit) {
	resolved, _ := x.graph.Tree.Resolve(u.Own.File.Path)
	if resolved != u.Own.File.Path {
		x.sharedUnits[resolved] = true
		x.sharedUnits[u.Own.File.Path] = true
	}
	for _, read := range u.ReadConfigs() {
		if owner := x.graph.Unit(read.Dir); owner != nil && owner != u && owner.Own.File == read.File {
			x.readers[read.Dir] = append(x.readers[read.Dir], u)
		}
	}
}

// isOurs reports whether an earlier run wrote a module's variable.
func (x *index) isOurs(m *module.Module, name string) bool {
	return x.ours.Get(moduleVariable{m, name}, func() bool { return bridge.Owns(m, name, x.graph.Loader.Load) })
}

func (x *index) onlyPassedOn(m *module.Module, name string) bool {
	return x.passedOn.Get(moduleVariable{m, name}, func() bool { return bridge.OnlyPassedOn(m, name) })
}

// moduleVariable names a variable in one variant of a module.
type moduleVariable struct {
	module *module.Module
	name   string
}

type reachKey struct {
	instance *module.Instance
	name     string
}

// inScope reports whether this run acts for a unit.
func (x *index) inScope(u *graph.Unit) bool {
	if u.Role != graph.Terragrunt || u.Excluded {
		return false
	}
	// A module's new version is made once, for every unit that may come to use it.
	return x.options.Scope.Has(u) || x.options.Refs.Releasing[source.MountOf(u.ModuleDir())]
}

func (x *index) reachInScope(r *reach) bool {
	if x.options.mending != nil {
		return x.inScope(r.Unit) && x.options.mending(r.Reach)
	}
	return x.inScope(r.Unit) && (x.options.Scope.HasReach(r.Reach) || !x.options.Scope.Has(r.Unit))
}
