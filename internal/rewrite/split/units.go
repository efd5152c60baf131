package split

import (
	"bytes"
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	"github.com/tfrewire/tfrewire/internal/model/workcopy"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
	"github.com/tfrewire/tfrewire/internal/rewrite/move"
)

// copyUnits puts a copy of the unit in the place of each half, and removes the unit.
func (w *writer) copyUnits() error {
	g := w.graph
	for _, s := range sides {
		moved, err := w.moveTo(g, s)
		if err != nil {
			return err
		}
		if err := w.takeCopy(moved, s); err != nil {
			return err
		}
		// The second move starts from what the first has made of the shared files.
		shared := w.sharedRepairs(g.Tree, moved)
		for _, change := range shared {
			w.draft.Write(change.Path, change.Data)
		}
		g = g.Reload(g.Tree.With(shared))
	}
	w.draft.Delete(slices.DeleteFunc(w.unitFiles(), func(name string) bool { return !w.graph.Tree.Tracked(name) })...)
	return nil
}

// moveTo gives the tree in which the whole unit has moved to a half's directory, with every path repaired and every
// value kept, and on the state key that it has there.
func (w *writer) moveTo(g *graph.Graph, s side) (*tree.Tree, error) {
	paths := map[string]string{w.unit.Dir: w.options.dir(s)}
	for _, nested := range w.nestedUnits() {
		paths[nested] = nested
	}
	moved, err := move.Plan(g, move.Request{Paths: paths, Wording: move.Wording{Command: "split", NoAccept: true}})
	if err != nil {
		return nil, err
	}
	held, err := pins.Find(moved.After, w.options.dir(s))
	if err != nil {
		return nil, err
	}
	unpinned := draft.New(moved.After)
	emit.RemovePins(unpinned.Session, held)
	files, _, err := unpinned.Planned()
	if err != nil {
		return nil, err
	}
	if s == into {
		w.mentions = moved.Mentions
		w.warnOfOtherFiles(g.Tree, files)
	}
	return files, nil
}

func (w *writer) nestedUnits() []string {
	var dirs []string
	for _, u := range w.graph.Units {
		if u != w.unit && tree.Within(w.unit.Dir, u.Dir) {
			dirs = append(dirs, u.Dir)
		}
	}
	return dirs
}

// unitFiles lists what lies in the unit's directory, but for its state, and the units below it.
func (w *writer) unitFiles() []string {
	return slices.DeleteFunc(filesBelow(w.graph.Tree, w.unit.Dir), func(name string) bool {
		isNested := slices.ContainsFunc(w.nestedUnits(), func(dir string) bool { return tree.Within(dir, name) })
		return isNested || name == w.unit.Location.Key
	})
}

// takeCopy gives a half the files that it needs of those that have moved.
func (w *writer) takeCopy(moved *tree.Tree, s side) error {
	names := w.unitFiles()
	if w.inPlace() {
		names = w.filesFor(s, w.unit.Dir, names)
	}
	generated := workcopy.Of(w.graph.Tree, w.unit).Added[1:]
	for _, from := range names {
		to := path.Join(w.options.dir(s), tree.Rel(w.unit.Dir, from))
		// Terragrunt 0.67 leaves what it generates beside the code.
		isLeftover := !w.graph.Tree.Tracked(from) && slices.Contains(generated, tree.Rel(w.unit.Dir, from))
		if isLeftover || moved.Lstat(to) == tree.Missing {
			continue
		}
		if err := w.draft.Copy(from, to); err != nil {
			return err
		}
		if !w.graph.Tree.Tracked(from) {
			continue
		}
		if target := moved.Readlink(to); target != "" {
			w.draft.Link(to, target)
		} else if data, err := moved.Read(to); err == nil {
			w.draft.Write(to, data)
		}
	}
	return nil
}

// sharedRepairs gives the edits by which a move keeps the values of the files that the unit includes or reads, and
// keeps its ignored files ignored.
func (w *writer) sharedRepairs(before, moved *tree.Tree) []tree.Change {
	var names []string
	for _, config := range w.unit.Configs() {
		resolved, _ := before.Resolve(config.File.Path)
		names = append(names, resolved)
	}
	for dir := w.unit.Dir; dir != "."; dir = path.Dir(dir) {
		names = append(names, path.Join(path.Dir(dir), ".gitignore"))
	}
	var changes []tree.Change
	for _, name := range names {
		was, _ := before.Read(name)
		now, _ := moved.Read(name)
		if !tree.Within(w.unit.Dir, name) && !bytes.Equal(was, now) {
			changes = append(changes, tree.Change{Path: name, Data: now})
		}
	}
	return changes
}

// warnOfOtherFiles names the files in which a move has the unit's path follow it. A split cannot say to which half.
func (w *writer) warnOfOtherFiles(before, moved *tree.Tree) {
	for _, name := range []string{w.graph.Options.ConfigPath(), "atlantis.yaml", "atlantis.yml"} {
		was, _ := before.Read(name)
		now, _ := moved.Read(name)
		if !bytes.Equal(was, now) {
			w.warnings = append(w.warnings, diag.Warnf("split-reference", "A file still names the unit",
				"Replace %s there with %s, %s or both.", w.unit.Dir, w.options.Into, w.options.Rest).In(name, 0))
		}
	}
}
