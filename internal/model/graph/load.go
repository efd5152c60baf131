package graph

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// Load evaluates a whole repository.
func Load(files *tree.Tree, options Options) *Graph {
	if options.Config == nil {
		options.Config = &config.Config{}
	}
	return load(files, options, &syntax.Cache{}, reusable{})
}

// Reload evaluates another view of the same repository, and repeats only the work that depends on what changed.
func (g *Graph) Reload(files *tree.Tree) *Graph {
	return load(files, g.Options, g.Syntax, g.reusableIn(files))
}

// ReloadWith is Reload with other options.
func (g *Graph) ReloadWith(files *tree.Tree, options Options) *Graph {
	return load(files, options, g.Syntax, reusable{})
}

func load(files *tree.Tree, options Options, cache *syntax.Cache, earlier reusable) *Graph {
	g := build(files, options, cache, earlier, nil)
	if producers := g.templatesRead(); len(producers) > 0 {
		return build(files, options, cache, earlier, producers)
	}
	return g
}

func build(files *tree.Tree, options Options, cache *syntax.Cache, earlier reusable, producers map[string]bool) *Graph {
	g := &Graph{Tree: files, Options: options, Syntax: cache,
		Callers: map[string][]CallSite{}, holds: map[string]bool{},
		unitLoader: &unit.Loader{Tree: files, Syntax: cache, Env: options.Env, AnyEnv: options.anyEnv},
		Loader:     &module.Loader{Tree: files, Syntax: cache, Mounted: options.Mounted, Earlier: earlier.module}}
	g.unitLoader.Outputs = options.Outputs
	g.byState = sync.OnceValue(g.indexStates)
	g.ownerIndex = sync.OnceValue(g.owners)
	g.doubts = sync.OnceValue(g.findDoubts)
	g.found = earlier.found
	if g.found == nil {
		g.found = discover(files)
	}
	g.byDir = make(map[string]*Unit, len(g.found.units))
	g.Modules = make(map[string]*module.Module, len(g.found.modules))
	g.sortOutIncluded(g.loadUnits(g.found.units, earlier), producers)
	g.loadModules(g.found.modules)
	g.markStacks(g.found.stacks)
	g.addOtherRoots()
	g.assignEnvironments()
	parallel.Each(g.Roots, g.walk)
	g.match()
	g.recallProducers()
	g.markCycles()
	g.report()
	// A series of reloads must not keep every graph alive.
	g.Loader.Earlier = nil
	return g
}

// discovered is what the names of the files tell.
type discovered struct {
	units, modules, stacks []string
	// others are the files of Terragrunt code that are no unit's own.
	others []string
}

func discover(files *tree.Tree) *discovered {
	found := &discovered{}
	for _, file := range append(files.Files("."), files.Files(tree.Mounts)...) {
		switch name := path.Base(file); {
		case syntax.IsTerraform(name):
			found.modules = append(found.modules, path.Dir(file))
		case source.Mounted(file):
		case slices.Contains(unit.FileNames, name):
			found.units = append(found.units, file)
		case name == "terragrunt.stack.hcl":
			found.stacks = append(found.stacks, file)
		case isOtherConfig(name):
			found.others = append(found.others, file)
		}
	}
	// Of two files in a directory, Terragrunt reads one.
	found.units = parallel.Map(found.units, func(file string) string { return unit.FileIn(files, path.Dir(file)) })
	found.units = slices.DeleteFunc(slices.Compact(found.units), func(file string) bool { return file == "" })
	slices.Sort(found.modules)
	found.modules = slices.Compact(found.modules)
	return found
}

// UnitLoader gives the loader that evaluates the unit in dir, with the config's values for it. Units may share it.
func (g *Graph) UnitLoader(dir string) *unit.Loader {
	if len(g.Options.Config.Values) == 0 {
		return g.unitLoader
	}
	values := g.Options.Config.ValuesFor(dir)
	for name, value := range values.Vars {
		values.Env["TF_VAR_"+name] = value
	}
	// What is really set wins, as it would for Terragrunt.
	maps.Copy(values.Env, g.Options.Env)
	return &unit.Loader{
		Tree:    g.Tree,
		Syntax:  g.Syntax,
		Env:     values.Env,
		AnyEnv:  g.Options.anyEnv,
		Values:  values.Unknowns,
		Outputs: g.Options.Outputs,
	}
}

func (g *Graph) loadUnits(files []string, earlier reusable) []*Unit {
	return parallel.Map(files, func(file string) *Unit {
		u := &Unit{}
		loader := g.UnitLoader(path.Dir(file))
		same := earlier.unit(file)
		if same != nil {
			u.Unit = loader.Adopt(same.Unit)
			g.start(u, same.ModuleDir(), same)
		} else {
			u.Unit = loader.Load(file)
			g.start(u, g.moduleDir(u.Unit), nil)
		}
		return u
	})
}

func byDir(a, b *Unit) int { return strings.Compare(a.Dir, b.Dir) }

// loadModules reads the modules of a sorted list, those that units run, and all that any of them calls.
func (g *Graph) loadModules(sorted []string) {
	dirs := slices.Clone(sorted)
	variants := make([]*module.Module, 0, len(g.Units))
	for _, u := range g.Units {
		if u.Module == nil {
			continue
		}
		variants = append(variants, u.Module)
		if _, listed := slices.BinarySearch(sorted, u.Module.Dir); !listed {
			dirs = append(dirs, u.Module.Dir)
		}
	}
	seen := map[*hclsyntax.Block]bool{}
	record := func(m *module.Module, variant bool) {
		for _, call := range m.Calls {
			first := call.Decls[0]
			// A unit's variant of a module counts only for the calls that the unit's files or generate blocks add.
			if call.Dir == "" || variant && (first.File.Origin == module.Own || seen[first.Block]) {
				continue
			}
			seen[first.Block] = true
			g.Callers[call.Dir] = append(g.Callers[call.Dir], CallSite{m, call})
			dirs = append(dirs, call.Dir)
		}
	}
	for _, m := range variants {
		record(m, true)
	}
	for len(dirs) > 0 {
		slices.Sort(dirs)
		next := slices.DeleteFunc(slices.Compact(dirs), func(dir string) bool { return g.Modules[dir] != nil })
		dirs = nil
		for _, m := range parallel.Map(next, g.Loader.Load) {
			g.Modules[m.Dir] = m
			record(m, false)
		}
	}
	for dir, m := range g.Modules {
		if len(m.Lookups)+len(m.TFELookups) > 0 || m.Broken != nil {
			g.markHolder(dir)
		}
	}
}

func (g *Graph) markHolder(dir string) {
	if !g.holds[dir] {
		g.holds[dir] = true
		for _, site := range g.Callers[dir] {
			g.markHolder(site.Module.Dir)
		}
	}
}

// addOtherRoots makes a root of each module that no unit runs and nothing calls.
func (g *Graph) addOtherRoots() {
	run := make(map[string]bool, len(g.Modules))
	for _, u := range g.Units {
		run[u.ModuleDir()] = true
	}
	g.Roots = slices.Clone(g.Units)
	for _, dir := range slices.Sorted(maps.Keys(g.Modules)) {
		if run[dir] || g.byDir[dir] != nil || len(g.Callers[dir]) > 0 {
			continue
		}
		u := &Unit{Unit: g.UnitLoader(dir).Plain(dir), Role: Caller}
		_, hasBackend := g.Modules[dir].Backend()
		if hasBackend && !g.Modules[dir].IsLeftover() || g.Tree.Stat(path.Join(dir, backend.LocalFile)) == tree.File {
			u.Role = Plain
		}
		g.start(u, dir, nil)
		g.Roots = append(g.Roots, u)
	}
}

// markStacks finds the units that explicit stacks copy. Their locations and paths exist only once generated.
func (g *Graph) markStacks(stacks []string) {
	for _, stack := range stacks {
		evaluated := g.UnitLoader(path.Dir(stack)).Load(stack).Own
		for _, block := range syntax.Blocks(evaluated.File.Body(), "unit") {
			text := sourceText(evaluated, block)
			if u := g.byDir[g.Loader.Local(path.Dir(stack), text)]; u != nil {
				u.Stack = stack
				continue
			}
			// A stack often names its own repository by URL.
			location := strings.TrimSuffix(source.Parse(text).Path(), "/")
			for _, u := range g.Units {
				if strings.HasSuffix(location, "/"+u.Dir) {
					u.Stack = stack
				}
			}
		}
	}
}
