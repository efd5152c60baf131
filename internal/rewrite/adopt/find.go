package adopt

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/roots"
	"github.com/tfrewire/tfrewire/internal/model/source"
)

// choose gives the plain roots in scope with their runs, and notes on the directories that only look like roots.
func choose(g *graph.Graph, options Options) ([]roots.Root, diag.List, error) {
	found := find(g, options)
	all, problems := roots.Explain(g.Loader, g.Options.Config, slices.Concat(found.plain, found.adopted))
	if err := problems.Err(); err != nil {
		return nil, nil, err
	}
	for _, glob := range options.Only {
		single := Options{Dir: options.Dir, Only: []string{glob}}
		isUnit := func(u *graph.Unit) bool { return single.has(u.Dir) }
		matched := slices.ContainsFunc(all, single.hasRoot) || slices.ContainsFunc(g.Units, isUnit)
		if !doublestar.ValidatePattern(glob) || !matched {
			return nil, nil, diag.Errorf("scope", "No root matches a glob",
				"%q matches no plain root in scope. A glob is relative to the repository's root or to DIR, "+
					"as in envs/*/app or **/app.", glob)
		}
	}
	open := slices.Concat(all[:len(found.plain)], withNewRuns(g, all[len(found.plain):]))
	chosen := slices.DeleteFunc(open, func(root roots.Root) bool {
		return !options.hasRoot(root) || g.Options.Config.Excludes(root.Dir)
	})
	return chosen, append(problems, found.notes(g, options)...), nil
}

func (o Options) has(dir string) bool {
	top := cmp.Or(o.Dir, ".")
	return tree.Within(top, dir) &&
		(len(o.Only) == 0 || config.MatchAny(o.Only, dir) || config.MatchAny(o.Only, tree.Rel(top, dir)))
}

// hasRoot takes a root with all its runs or not at all, since it is no longer plain once a unit runs it.
func (o Options) hasRoot(root roots.Root) bool {
	return o.has(root.Dir) || slices.ContainsFunc(root.Runs, func(run roots.Run) bool { return o.has(run.Dir) })
}

// names reports whether the command line names just this directory, and so says that it is a root.
func (o Options) names(dir string) bool {
	isDir := func(glob string) bool { return path.Clean(glob) == dir || path.Join(o.Dir, glob) == dir }
	return o.Dir == dir && dir != "." || slices.ContainsFunc(o.Only, isDir)
}

// directories sorts the modules of a repository. Those that are only called are in none of the lists.
type directories struct {
	plain, adopted []string
	// samples have a state, but lie among examples, tests or modules. stateless have providers, but no sign of a state.
	samples, stateless []string
}

func find(g *graph.Graph, options Options) directories {
	var found directories
	run := map[string]bool{}
	for _, u := range g.Units {
		if u.Adopted() && u.Inspected() && !run[u.ModuleDir()] {
			found.adopted = append(found.adopted, u.ModuleDir())
		}
		run[u.Dir], run[u.ModuleDir()] = true, true
	}
	linked := linkedByState(g)
	for _, dir := range slices.Sorted(maps.Keys(g.Modules)) {
		m := g.Modules[dir]
		if run[dir] || source.Mounted(dir) || tree.Outside(dir) || len(m.Files) == 0 || m.IsLeftover() {
			continue
		}
		_, declared := m.Backend()
		hasState := declared || g.Tree.Stat(path.Join(dir, backend.LocalFile)) == tree.File ||
			g.Tree.Stat(path.Join(dir, backend.LocalWorkspaces)) == tree.Dir || mayHaveBackend(m)
		switch {
		case len(g.Callers[dir]) > 0:
			// An example may call a root, and a module may have a backend block that Terraform ignores.
			if declared && ownsRemoteState(g, dir) {
				found.plain = append(found.plain, dir)
			}
		case linked[dir] || hasState && !isSample(g, dir) || options.names(dir) && (hasState || m.HasProvider()):
			found.plain = append(found.plain, dir)
		case describedAsRoot(g, m):
			found.plain = append(found.plain, dir)
		case hasState:
			found.samples = append(found.samples, dir)
		case m.HasProvider() && !isSample(g, dir):
			found.stateless = append(found.stateless, dir)
		}
	}
	return found
}

// mayHaveBackend is for code that does not parse, which must be reported, and not passed over.
func mayHaveBackend(m *module.Module) bool {
	return slices.ContainsFunc(m.Files, func(file *module.File) bool {
		return file.Err != nil && strings.Contains(string(file.Src), `backend "`)
	})
}

// linkedByState finds the roots that a lookup shows to be run. Git ignores a local state, so in a fresh clone
//
//	config = { path = "../vpc/terraform.tfstate" }
//
// is the only sign that both the reader and vpc are roots.
func linkedByState(g *graph.Graph) map[string]bool {
	linked := map[string]bool{}
	for _, u := range g.Roots {
		if u.Role != graph.Terragrunt && isSample(g, u.Dir) {
			continue
		}
		for lookup := range u.Lookups() {
			for _, owner := range g.Owners(lookup.Location) {
				linked[owner.Dir] = true
			}
			dir, name := path.Dir(lookup.Location.Key), path.Base(lookup.Location.Key)
			if lookup.Location.Backend != "local" || dir == u.Dir {
				continue
			}
			if g.Modules[dir] != nil && name == backend.LocalFile {
				linked[dir] = true
			}
			linked[u.Dir] = linked[u.Dir] || linked[dir] || len(g.Owners(lookup.Location)) > 0
		}
	}
	return linked
}

var sampleNames = []string{"example", "examples", "tests", "testdata", "fixture", "fixtures", "test-fixtures"}

// isSample reports whether a directory lies where code is kept that is not deployed.
func isSample(g *graph.Graph, dir string) bool {
	for at := dir; at != "."; at = path.Dir(at) {
		switch name := strings.TrimLeft(path.Base(at), "_"); {
		case slices.Contains(sampleNames, name):
			return true
		case name == "test" && holdsTests(g, at):
			return true
		case name == "modules" && !ownsRemoteState(g, dir):
			return true
		}
	}
	return false
}

// holdsTests tells a module's tests from the environment that is named test.
func holdsTests(g *graph.Graph, dir string) bool {
	return slices.Contains(strings.Split(dir, "/"), "modules") ||
		slices.ContainsFunc(g.Tree.List(dir), func(entry tree.Entry) bool {
			return strings.HasSuffix(entry.Name, "_test.go") || strings.HasSuffix(entry.Name, ".tftest.hcl")
		})
}

// ownsRemoteState reports whether a directory's backend block, or an adopt block, names a state that is not local.
func ownsRemoteState(g *graph.Graph, dir string) bool {
	if _, declared := g.Modules[dir].Backend(); !declared {
		return false
	}
	location := g.Evaluate(roots.Run{Root: dir, Dir: dir}).Location
	explained := described(g, dir) && len(g.Callers[dir]) == 0
	return location.Backend != "local" && (len(location.Unknowns()) == 0 || explained)
}

func (found directories) notes(g *graph.Graph, options Options) diag.List {
	var notes diag.List
	note := func(dirs []string, summary, format string) {
		dirs = slices.DeleteFunc(dirs, func(dir string) bool {
			return !options.has(dir) || g.Options.Config.Excludes(dir)
		})
		if len(dirs) > 0 {
			notes = append(notes, diag.Warnf("not-a-root", summary, format, words.Some(dirs, 8)).With(diag.Note))
		}
	}
	note(found.samples, "Examples, tests and modules are not adopted",
		"These have a backend or a state: %s. To adopt one, name it with --only.")
	note(found.stateless, "Some code has providers, but no backend and no state",
		"That is so in %s. To adopt one as a root with a local state, name it with --only.")
	return notes
}

// described reports whether an adopt block matches a directory.
func described(g *graph.Graph, dir string) bool {
	return g.AdoptBlock(dir) != nil
}

// describedAsRoot reports whether an adopt block says that code with no backend is a root. A wide glob also matches
// directories of shared files, and modules that nothing calls.
func describedAsRoot(g *graph.Graph, m *module.Module) bool {
	block := g.AdoptBlock(m.Dir)
	if block == nil || block.BackendConfig != nil || len(m.Resources())+len(m.Calls) == 0 {
		return false
	}
	return !isSample(g, m.Dir)
}
