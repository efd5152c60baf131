package move

import (
	"maps"
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

// inventory is what lies in the directories that move.
type inventory struct {
	// renames maps the tracked files to their new paths, and copies the others.
	renames, copies map[string]string
	// links holds the new targets of symbolic links, by their old paths.
	links    map[string]string
	problems diag.List
}

func takeInventory(m *mapping) inventory {
	files := inventory{renames: map[string]string{}, copies: map[string]string{}, links: map[string]string{}}
	files.addDir(m, m.top)
	files.checkTargets(m)
	for _, name := range slices.AppendSeq(m.Before.Files("."), maps.Keys(files.copies)) {
		if m.Before.Lstat(name) != tree.Link || !m.Before.Tracked(name) && files.copies[name] == "" {
			continue
		}
		if target := newTarget(m, name); target != "" {
			files.links[name] = target
		}
	}
	return files
}

// addDir decides what becomes of each file below dir.
func (i *inventory) addDir(m *mapping, dir string) {
	files := m.Before
	for _, entry := range files.List(dir) {
		name := path.Join(dir, entry.Name)
		to := m.Path(name)
		stays := to == name
		switch {
		case tree.IsCache(entry.Name) || entry.Name == tree.GeneratedStack || entry.Name == ".git":
			// The tools fill these again.
		case stays && (entry.Kind != tree.Dir || files.Ignored(name) || files.Foreign(name)):
		case files.Foreign(name):
			i.problems = append(i.problems, diag.Errorf("submodule", "A submodule would have to move",
				"%s belongs to another repository. Move it out of the unit with `git mv`, %s.", name, m.runAgain()))
		case entry.Kind == tree.Dir:
			i.addDir(m, name)
		case files.Tracked(name):
			i.renames[name] = to
		case !backend.IsLocalState(entry.Name):
			i.copies[name] = to
		}
	}
}

// checkTargets refuses a rename that would overwrite a file.
func (i *inventory) checkTargets(m *mapping) {
	sources := map[string]string{}
	for _, from := range slices.Sorted(maps.Keys(i.renames)) {
		to := i.renames[from]
		switch {
		case m.Before.Lstat(to) != tree.Missing:
			i.problems = append(i.problems, diag.Errorf("occupied", "A new path is taken",
				"%s would move to %s, which exists. Remove one of them, or place the unit elsewhere.", from, to))
		case sources[to] != "":
			i.problems = append(i.problems, diag.Errorf("occupied", "A new path is taken",
				"%s and %s would both move to %s. Place one of them elsewhere.", sources[to], from, to))
		}
		sources[to] = from
	}
}

// newTarget gives the target that keeps a link on the file that it named, or "" if it has that already.
func newTarget(m *mapping, link string) string {
	files := m.Before
	written := files.Readlink(link)
	from := path.Dir(m.Path(link))
	target := m.Path(files.Join(path.Dir(link), written))
	switch {
	case files.Join(from, written) == target:
		return ""
	case tree.IsAbs(written):
		return files.Abs(target)
	}
	return files.Rel(from, target)
}

// stage has a draft rename, copy and relink what lies in the directories that move.
func (i *inventory) stage(d *draft.Draft) error {
	for from, to := range i.renames {
		d.Rename(from, to)
	}
	for from, to := range i.copies {
		if err := d.Copy(from, to); err != nil {
			return err
		}
	}
	for name, target := range i.links {
		d.Link(name, target)
	}
	return nil
}
