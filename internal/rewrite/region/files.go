package region

import (
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// originals are the files to copy.
type originals struct {
	graph  *graph.Graph
	layout *layout
	// pairs are the units that have no copy yet.
	pairs []pair
	names []string
	// unpinned is the checkout with no pin in these files.
	unpinned *tree.Tree
}

func gatherOriginals(g *graph.Graph, l *layout, pairs []pair) (*originals, error) {
	names, err := takeInventory(g, l, pairs)
	if err != nil {
		return nil, err
	}
	var held []pins.Pin
	isElsewhere := func(pin pins.Pin) bool { return !slices.Contains(names, pin.File) }
	for _, dir := range l.dirs {
		found, err := pins.Find(g, dir)
		if err != nil {
			return nil, err
		}
		held = append(held, slices.DeleteFunc(found, isElsewhere)...)
	}
	// A pin in a unit's own file would lead the copy to the original's state.
	session := edit.NewSession(g.Tree, g.Syntax)
	emit.RemovePins(session, held)
	if err := session.Flush(); err != nil {
		return nil, err
	}
	return &originals{graph: g, layout: l, pairs: pairs, names: names, unpinned: session.Tree()}, nil
}

// mentions lists where the files have the first region's name.
func (o *originals) mentions() ([]mention, error) {
	finder := newMentionFinder(o.graph, o.layout, o.pairs)
	var mentions []mention
	for _, name := range o.names {
		if o.unpinned.Lstat(name) != tree.File {
			continue
		}
		src, err := o.unpinned.Read(name)
		if err != nil {
			return nil, err
		}
		mentions = append(mentions, finder.find(name, src)...)
	}
	return mentions, nil
}

// stage puts the copies into a draft, with these mentions rewritten.
func (o *originals) stage(d *draft.Draft, rewritten []*mention) error {
	edits := map[string][]edit.Edit{}
	for _, m := range rewritten {
		edits[m.file] = append(edits[m.file], m.Edit)
	}
	for _, name := range o.names {
		if err := o.stageFile(d, name, edits[name]); err != nil {
			return err
		}
	}
	return d.Flush()
}

func (o *originals) stageFile(d *draft.Draft, name string, edits []edit.Edit) error {
	files, twin := o.graph.Tree, o.layout.twin(name)
	if err := d.Copy(name, twin); err != nil || !files.Tracked(name) {
		return err
	}
	if files.Lstat(name) == tree.Link {
		target := files.Join(path.Dir(name), files.Readlink(name))
		if !tree.IsAbs(files.Readlink(name)) || o.layout.holds(target) {
			d.Link(twin, files.Rel(path.Dir(twin), o.layout.twin(target)))
		}
		return nil
	}
	src, err := o.unpinned.Read(name)
	if err != nil {
		return err
	}
	renamed, err := edit.Apply(src, edits)
	if err != nil {
		return err
	}
	// A longer name moves the comment behind it, or the equals sign behind a key.
	isNative := isCode(name) && path.Ext(name) != ".json"
	if len(edits) > 0 && isNative && syntax.Parse(name, src).Err == nil && edit.Formatted(src) {
		renamed = edit.Format(renamed)
	}
	d.Write(twin, renamed)
	return nil
}

// preview evaluates the repository with the copies, and these mentions rewritten.
func (o *originals) preview(rewritten []*mention) (*graph.Graph, error) {
	d := draft.New(o.graph)
	if err := o.stage(d, rewritten); err != nil {
		return nil, err
	}
	return evaluate(d)
}

// evaluate loads a draft with its edits so far, and proves nothing.
func evaluate(d *draft.Draft) (*graph.Graph, error) {
	files, _, err := d.Planned()
	if err != nil {
		return nil, err
	}
	return d.Graph().Reload(files), nil
}
