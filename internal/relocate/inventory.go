package relocate

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/backend"
	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/plan"
	"github.com/tfrewire/tfrewire/internal/tree"
	"github.com/tfrewire/tfrewire/internal/unit"
)

// inventory is what lies in the directories that move.
type inventory struct {
	// renames maps the tracked files to their new paths, and copies the others.
	renames, copies map[string]string
	// links holds the new targets of symbolic links, by their old paths.
	links map[string]string
}

func (p *planner) takeInventory() {
	p.files = inventory{renames: map[string]string{}, copies: map[string]string{}, links: map[string]string{}}
	p.keepStates()
	p.sort(p.move.Environment)
	for _, name := range append(p.graph.Tree.Files("."), slices.Collect(maps.Keys(p.files.copies))...) {
		if p.graph.Tree.Lstat(name) == tree.Link {
			p.retarget(name)
		}
	}
	for _, from := range slices.Sorted(maps.Keys(p.files.copies)) {
		p.result.Plan.Copies = append(p.result.Plan.Copies, plan.Copy{From: from, To: p.files.copies[from]})
	}
	p.move.After = p.planned()
}

// keepStates leaves each local state where it is, whether or not this checkout has it.
func (p *planner) keepStates() {
	p.move.States = map[string]bool{}
	for _, u := range p.graph.Roots {
		if u.Location.Backend == "local" {
			p.move.States[u.Location.Key] = true
		}
		for lookup := range u.Lookups() {
			if lookup.Location.Backend == "local" {
				p.move.States[lookup.Location.Key] = true
			}
		}
		if state := u.Location.Key; u.Location.Backend == "local" && !u.Stateless && p.move.Moves(state) {
			for _, name := range []string{state, state + ".backup", path.Join(u.Dir, backend.LocalWorkspaces)} {
				p.move.Paths[name] = name
			}
		}
	}
}

// sort decides what becomes of each file below dir. Caches stay where they are: the tools fill them again.
func (p *planner) sort(dir string) {
	files := p.graph.Tree
	for _, entry := range files.List(dir) {
		name := path.Join(dir, entry.Name)
		to := p.move.Path(name)
		switch {
		case tree.IsCache(entry.Name) || entry.Name == tree.GeneratedStack || entry.Name == ".git" || to == name && files.Ignored(name):
		case files.Foreign(name):
			if to != name {
				p.report(diag.Errorf("submodule", "A submodule would have to move", "%s belongs to another repository. Move it out of the unit with `git mv`, and run relocate again.", name))
			}
		case entry.Kind == tree.Dir:
			p.sort(name)
		case to == name:
			p.noteLinkedUnit(name)
		case files.Tracked(name):
			p.files.renames[name] = to
			if files.Lstat(to) != tree.Missing {
				p.report(diag.Errorf("occupied", "A new path is taken", "%s would move to %s, which exists. Remove one of them, or place the unit elsewhere.", name, to))
			}
		case !backend.IsLocalState(entry.Name):
			p.files.copies[name] = to
		}
	}
}

// noteLinkedUnit warns of a unit that is a link to a directory, since only the directory's own path is evaluated.
func (p *planner) noteLinkedUnit(name string) {
	if files := p.graph.Tree; files.Lstat(name) == tree.Link && unit.FileIn(files, name) != "" {
		p.report(diag.Warnf("linked-unit", "A unit that is a link stays where it is",
			"%s is a symbolic link to a unit's directory. Replace it with a directory to have it moved, and check its plan after this move.", name))
	}
}

// retarget keeps a link on the file that it named.
func (p *planner) retarget(name string) {
	files := p.graph.Tree
	written := files.Readlink(name)
	target := p.move.Path(files.Join(path.Dir(name), written))
	switch from := path.Dir(p.move.Path(name)); {
	case files.Join(from, written) == target:
	case tree.IsAbs(written):
		p.files.links[name] = files.Abs(target)
	default:
		p.files.links[name] = tree.Rel(files.Abs(from), files.Abs(target))
	}
}

// changes gives the move with all its repairs so far, from the tree as it is.
func (p *planner) changes() []tree.Change {
	var changes []tree.Change
	for from, to := range p.files.renames {
		changes = append(changes, tree.Change{Path: to, From: from, Data: p.edited[from], Link: p.files.links[from]})
	}
	for name, data := range p.edited {
		if p.files.renames[name] == "" {
			changes = append(changes, tree.Change{Path: name, Data: data})
		}
	}
	for name, target := range p.files.links {
		if p.files.renames[name] == "" && p.graph.Tree.Tracked(name) {
			changes = append(changes, tree.Change{Path: name, Link: target})
		}
	}
	for name, data := range p.added {
		changes = append(changes, tree.Change{Path: name, Data: data})
	}
	slices.SortFunc(changes, func(a, b tree.Change) int { return strings.Compare(a.Path, b.Path) })
	return changes
}

// planned is the checkout as the plan leaves it.
func (p *planner) planned() *tree.Tree {
	changes := p.changes()
	for from, to := range p.files.copies {
		if target := p.files.links[from]; target != "" {
			changes = append(changes, tree.Change{Path: to, Link: target})
		}
	}
	return p.graph.Tree.WithCopies(p.files.copies).With(changes)
}
