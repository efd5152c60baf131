package repair

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// survey holds the files that the roots see, and how each root sees them.
type survey struct {
	graph *graph.Graph
	move  *paths.Move
	files map[string]*file
	views map[*unit.Config]*view
	// callsMoved marks the modules that move, or call one that does.
	callsMoved map[string]bool
	// neededLocals is worked out when a local first seems to need a repair.
	neededLocals func() localSet
}

// surveyFiles lists the files that a move could affect, in order, each with its viewers.
func surveyFiles(g *graph.Graph, move *paths.Move) []*file {
	s := &survey{
		graph:      g,
		move:       move,
		files:      map[string]*file{},
		views:      map[*unit.Config]*view{},
		callsMoved: affectedModules(move, g),
	}
	s.neededLocals = sync.OnceValue(s.findNeededLocals)
	for _, u := range g.Roots {
		s.addUnit(u)
		s.addModules(u)
	}
	return slices.SortedFunc(maps.Values(s.files), func(a, b *file) int { return strings.Compare(a.Path, b.Path) })
}

// open gives the file at a path, whose links it follows.
func (s *survey) open(name string) *file {
	if resolved, err := s.graph.Tree.Resolve(name); err == nil {
		name = resolved
	}
	if s.files[name] == nil {
		parsed := s.graph.Syntax.Read(s.graph.Tree, name)
		s.files[name] = newFile(parsed, s.move, !emit.MayEdit(s.graph, name) || parsed.Err != nil)
	}
	return s.files[name]
}

func (s *survey) addUnit(u *graph.Unit) {
	old := s.graph.UnitLoader(u.Dir)
	moved := old.Over(s.move.After)
	var views []*view
	pathLocals := sync.OnceValue(func() map[string]bool { return localsInPaths(views) })
	for _, config := range u.Configs() {
		f := s.open(config.File.Path)
		v := &view{
			survey: s, unit: u, file: f, config: config,
			dir: config.Dir, fileDir: path.Dir(config.File.Path),
			names:      config,
			old:        config.Moved(old, func(name string) string { return name }),
			moved:      config.Moved(moved, s.move.Path),
			local:      func(name string) (*file, *hclsyntax.Attribute) { return f, f.Local(name) },
			pathLocals: pathLocals,
		}
		v.lazy.Depth, v.asWritten.Depth = &v.depth, &v.depth
		s.views[config] = v
		views = append(views, v)
		f.viewers = append(f.viewers, viewer{view: v})
	}
}

// addModules adds the code of a root that runs in place, whose relative paths start from its directory, and that
// of the modules which lie in a directory that moves.
func (s *survey) addModules(u *graph.Unit) {
	if u.Root == nil || u.Role == graph.Caller {
		return
	}
	run := *u.Root.Run
	run.Loader = &module.Loader{Tree: s.move.After, Syntax: s.graph.Syntax}
	run.Dir = s.move.Path(u.Dir)
	var visit func(in, movedParent *module.Instance)
	visit = func(in, movedParent *module.Instance) {
		movedModule := *in.Module
		movedModule.Dir = s.move.Path(in.Module.Dir)
		moved := run.Root(&movedModule)
		moved.Parent, moved.Call, moved.Each = movedParent, in.Call, in.Each
		runsInPlace := in.Parent == nil && u.Source.Text == ""
		if runsInPlace || movedModule.Dir != in.Module.Dir {
			s.addInstance(u, in, moved)
		}
		for _, call := range in.Module.Calls {
			if s.callsMoved[call.Dir] {
				for _, child := range in.Children(call).Instances {
					visit(child, moved)
				}
			}
		}
	}
	visit(u.Root, nil)
}

func (s *survey) addInstance(u *graph.Unit, in, moved *module.Instance) {
	v := &view{
		survey: s, unit: u,
		dir: u.Dir, fileDir: u.Module.Dir, isCalled: in.Parent != nil,
		names: in, old: in, moved: moved,
		pathLocals: func() map[string]bool { return nil },
	}
	v.lazy.Depth = &v.depth
	v.local = func(name string) (*file, *hclsyntax.Attribute) {
		local, ok := in.Module.Locals[name]
		if !ok || local.File.Origin != module.Own {
			return nil, nil
		}
		return s.open(local.File.Path), local.Attribute
	}
	for _, own := range in.Module.Files {
		if own.Origin == module.Own {
			f := s.open(own.Path)
			f.viewers = append(f.viewers, viewer{view: v})
		}
	}
}

// affectedModules marks the modules that move, and those that call one at any depth.
func affectedModules(m *paths.Move, g *graph.Graph) map[string]bool {
	marked := map[string]bool{}
	var mark func(dir string)
	mark = func(dir string) {
		if !marked[dir] {
			marked[dir] = true
			for _, caller := range g.Callers[dir] {
				mark(caller.Module.Dir)
			}
		}
	}
	for dir := range g.Modules {
		if m.Moves(dir) {
			mark(dir)
		}
	}
	return marked
}
