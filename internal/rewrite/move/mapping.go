package move

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
)

// mapping is a request, resolved against a repository.
type mapping struct {
	*paths.Move
	graph *graph.Graph
	// units are those that move, as they were.
	units []*graph.Unit
	// dirs gives the new paths of the directories that the request moves.
	dirs map[string]string
	// top is a directory above all the old paths and the new.
	top     string
	wording Wording
}

func resolve(g *graph.Graph, request Request) (*mapping, error) {
	m := &mapping{graph: g, dirs: map[string]string{}, wording: request.Wording, Move: &paths.Move{
		Before:  g.Tree,
		Paths:   maps.Clone(request.Paths),
		Hint:    request.Hint,
		Needs:   moduleNeeds(g),
		Ignores: newIgnorer(g.Tree).ignores,
	}}
	for _, from := range slices.Sorted(maps.Keys(request.Paths)) {
		to := request.Paths[from]
		if from == to {
			continue
		}
		if err := checkEntry(g.Tree, from, to); err != nil {
			return nil, err
		}
		m.dirs[from] = to
	}
	m.top = commonParent(slices.AppendSeq(m.moved(), maps.Values(m.dirs)))
	if request.Hint != nil {
		m.top = request.Hint.Environment
	}
	for _, u := range Units(g) {
		if m.Moves(u.Dir) {
			m.units = append(m.units, u)
		}
	}
	keepLocalStates(g, m.Move)
	m.VarFiles = map[string]bool{}
	for _, u := range g.Roots {
		for _, name := range u.Vars.Files {
			m.VarFiles[name] = true
		}
	}
	return m, nil
}

func checkEntry(files *tree.Tree, from, to string) error {
	for _, name := range []string{from, to} {
		if name == "." || name != path.Clean(name) || tree.IsAbs(name) || tree.Outside(name) {
			return diag.Errorf("move", "Invalid path",
				"%q is no plain path to a directory inside the repository.", name)
		}
	}
	if files.Lstat(from) != tree.Dir {
		return diag.Errorf("move", "Nothing to move", "%s is not a directory. Check the path.", from)
	}
	return nil
}

// Units lists the units that move in their own right. It leaves out those that a stack generates, and a
// terragrunt.hcl that is never run and that other units read:
//
//	locals { shared = read_terragrunt_config("../common/terragrunt.hcl") }
func Units(g *graph.Graph) []*graph.Unit {
	read := map[string]bool{}
	for _, u := range g.Units {
		for _, other := range u.ReadConfigs() {
			read[other.File.Path] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(g.Units), func(u *graph.Unit) bool {
		return u.Stack != "" || !u.Runs() && read[u.Own.File.Path]
	})
}

// keepLocalStates leaves each local state where it is, whether or not this checkout has it.
func keepLocalStates(g *graph.Graph, m *paths.Move) {
	m.States = map[string]bool{}
	for _, u := range g.Roots {
		for lookup := range u.Lookups() {
			if lookup.Location.Backend == "local" {
				m.States[lookup.Location.Key] = true
			}
		}
		if u.Location.Backend != "local" {
			continue
		}
		state := u.Location.Key
		m.States[state] = true
		if !u.Stateless && m.Moves(state) {
			for _, name := range []string{state, state + ".backup", path.Join(u.Dir, backend.LocalWorkspaces)} {
				m.Paths[name] = name
			}
		}
	}
}

// commonParent gives the deepest directory that lies above all the names.
func commonParent(names []string) string {
	if len(names) == 0 {
		return "."
	}
	parent := path.Dir(names[0])
	for _, name := range names {
		for !tree.Within(parent, path.Dir(name)) {
			parent = path.Dir(parent)
		}
	}
	return parent
}

// moved lists the old paths of the directories that the request moves.
func (m *mapping) moved() []string { return slices.Sorted(maps.Keys(m.dirs)) }

// runAgain ends a remedy.
func (m *mapping) runAgain() string {
	return "and run " + cmp.Or(m.wording.Command, "the command") + " again"
}

// withLineEndings gives new text the line endings of the units.
func (m *mapping) withLineEndings(text string) []byte {
	units := m.units
	if len(units) == 0 {
		units = m.graph.Units
	}
	if len(units) == 0 {
		return []byte(text)
	}
	return edit.WithNewlinesOf(units[0].Own.File.Src, text)
}
