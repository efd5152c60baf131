package split

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// reading is a dependency block that names the unit, with all that goes through it.
type reading struct {
	label string
	block *hclsyntax.Block
	path  hclsyntax.Expression
	// views are the block's file, as each unit sees it for which the block names the unit.
	views []*unit.Config
	// readers are those units, and others the ones for which it names another.
	readers, others []*graph.Unit
	uses            []use
}

// use is a reference through a dependency block.
type use struct {
	file *syntax.File
	ref  *syntax.Ref
	// label is the place of the block's label among the reference's names.
	label int
}

// output gives the name that is read, or "" where the outputs are read as a whole.
func (u use) output() string { return u.ref.Name(u.label + 2) }

// followInReaders has each unit that depends on the whole unit depend on the halves whose outputs it reads.
func (w *writer) followInReaders() error {
	readings := w.readings()
	for _, r := range readings {
		if err := w.follow(r, readings); err != nil {
			return err
		}
	}
	return w.followInOrder()
}

func (w *writer) readings() []*reading {
	var all []*reading
	byBlock := map[hcl.Range]*reading{}
	for _, u := range w.graph.Units {
		for _, d := range u.AllDependencies() {
			r := byBlock[d.Block.Range()]
			if r == nil {
				r = &reading{label: d.Label, block: d.Block, path: d.Path.Expr}
				byBlock[d.Block.Range()] = r
				all = append(all, r)
			}
			if d.Dir == w.unit.Dir {
				r.readers, r.views = append(r.readers, u), append(r.views, d.Path.In)
				r.addUses(u)
			} else {
				r.others = append(r.others, u)
			}
		}
	}
	return slices.DeleteFunc(all, func(r *reading) bool { return len(r.readers) == 0 })
}

// addUses finds dependency.eks.outputs.id, and local.common.dependency.eks.outputs.id.
func (r *reading) addUses(reader *graph.Unit) {
	for _, config := range reader.Configs() {
		for _, ref := range config.File.Refs() {
			isKnown := slices.ContainsFunc(r.uses, func(known use) bool { return known.ref == ref })
			for i := 1; i < len(ref.Expr.Traversal) && !isKnown; i++ {
				if ref.Name(i-1) == "dependency" && ref.Name(i) == r.label {
					r.uses = append(r.uses, use{config.File, ref, i})
				}
			}
		}
	}
}

// sideOfUse gives the half that has the output which a reference reads. It reports false for any other reference.
func (w *writer) sideOfUse(u use) (side, bool) {
	output := w.byAddress["output."+u.output()]
	if output == nil || u.ref.Name(u.label+1) != "outputs" {
		return rest, false
	}
	return w.owner(output), true
}

func (u use) readsAll() bool { return u.ref.Name(u.label+1) == "outputs" && u.output() == "" }

// halvesRead lists the halves that a block must stand for, the one that keeps it first.
func (w *writer) halvesRead(r *reading) []side {
	var isRead [2]bool
	for _, u := range r.uses {
		if s, known := w.sideOfUse(u); known {
			isRead[s] = true
		}
		for _, s := range sides {
			isRead[s] = isRead[s] || u.readsAll() && w.hasOutputs(s)
		}
	}
	if isRead == [2]bool{} {
		// The block only says what comes first. Terragrunt refuses one on a unit with no outputs, unless it skips them.
		skips := r.block.Body.Attributes["skip_outputs"] != nil
		for _, s := range sides {
			isRead[s] = skips || w.hasOutputs(s)
		}
	}
	return slices.DeleteFunc([]side{rest, into}, func(s side) bool { return !isRead[s] && isRead[s.other()] })
}

func (w *writer) hasOutputs(s side) bool {
	return slices.ContainsFunc(w.partsOf(s), func(p *part) bool { return strings.HasPrefix(p.address, "output.") })
}

// follow points a block at one half, and gives its readers a second block if they need the other.
func (w *writer) follow(r *reading, all []*reading) error {
	if err := w.checkEditable(r); err != nil {
		return err
	}
	needed := w.halvesRead(r)
	first := needed[0]
	if forked, isForked := w.forkedTo(r.path, r.views[0]); isForked {
		first = forked
	}
	doc := w.draft.File(r.block.TypeRange.Filename)
	pathDoc := w.draft.File(r.path.Range().Filename)
	pathText, err := w.pathTo(first, r.path, r.views, r.others)
	if err != nil {
		return err
	}
	pathDoc.Replace(r.path.Range(), pathText)

	var labels [2]string
	labels[first] = r.label
	if labelOf(r.label) == labelOf(w.unit.Dir) && w.isPrivate(r) {
		labels[first] = w.freeLabel(r, first)
		doc.Replace(r.block.LabelRanges[0], spell.Quote(labels[first]))
	}
	if second := first.other(); slices.Contains(needed, second) {
		labels[second] = w.twinLabel(r, all, second)
		if labels[second] == "" {
			labels[second] = w.freeLabel(r, second)
			if err := w.addTwin(doc, r, second, labels[second]); err != nil {
				return err
			}
		}
	}
	for _, u := range r.uses {
		w.rewriteUse(r, u, labels, first)
	}
	return nil
}

func (w *writer) checkEditable(r *reading) error {
	files := []*syntax.File{r.views[0].File}
	for _, u := range r.uses {
		files = append(files, u.file)
		if u.ref.Name(u.label+1) == "inputs" {
			return diag.Errorf("split", "A unit reads the unit's inputs",
				"%s reads them through its dependency block, and they are shared out. "+
					"Put that value in a file that both read, and run split again.",
				r.readers[0].Dir).At(u.ref.Expr.Range())
		}
	}
	for _, file := range files {
		if file.JSON || !emit.MayEdit(w.graph, file.Path) {
			return diag.Errorf("split", "A reader cannot be edited",
				"%s depends on %s in a file that is JSON, a link, excluded or not committed. "+
					"Move that into its terragrunt.hcl, and run split again.",
				r.readers[0].Dir, w.unit.Dir).In(file.Path, 0)
		}
	}
	return nil
}

// servesOthers reports whether a unit that does not read this unit through the block has the file too.
func (w *writer) servesOthers(r *reading, file *syntax.File) bool {
	return slices.ContainsFunc(w.graph.Units, func(u *graph.Unit) bool {
		has := slices.ContainsFunc(u.Configs(), func(c *unit.Config) bool { return c.File.Path == file.Path })
		return has && !slices.Contains(r.readers, u)
	})
}

// isPrivate reports whether only the block's readers know its label, so that it can be renamed.
func (w *writer) isPrivate(r *reading) bool {
	overrides := slices.ContainsFunc(r.readers[0].Configs(), func(c *unit.Config) bool {
		return c.File.Path != r.block.TypeRange.Filename && len(c.File.Blocks("dependency", r.label)) > 0
	})
	isSharedUse := func(u use) bool { return w.servesOthers(r, u.file) }
	return len(r.others) == 0 && !overrides && !slices.ContainsFunc(r.uses, isSharedUse)
}

func (w *writer) freeLabel(r *reading, s side) string {
	isTaken := func(label string) bool {
		has := func(u *graph.Unit) bool { return hasLabel(u, label) }
		return slices.ContainsFunc(slices.Concat(r.readers, r.others), has)
	}
	name := labelOf(w.options.dir(s))
	if name == labelOf(w.options.dir(s.other())) {
		name = joinWords([]string{w.options.dir(s)}, false)
	}
	return spell.FreeName(isTaken, name, r.label+"_"+name)
}

// twinLabel gives the label of a block that an earlier split has put beside this one for a half, or "".
func (w *writer) twinLabel(r *reading, all []*reading, s side) string {
	for _, other := range all {
		forked, isForked := w.forkedTo(other.path, other.views[0])
		if isForked && forked == s && other.block.TypeRange.Filename == r.block.TypeRange.Filename {
			return other.label
		}
	}
	return ""
}

// addTwin adds a copy of a block for a half, with all its other settings.
func (w *writer) addTwin(doc *edit.Doc, r *reading, s side, label string) error {
	pathText, err := w.pathTo(s, r.path, r.views, r.others)
	if err != nil {
		return err
	}
	edits := []edit.Edit{edit.At(r.block.LabelRanges[0], spell.Quote(label))}
	if r.block.Body.Attributes["config_path"] != nil {
		edits = append(edits, edit.At(r.path.Range(), pathText))
	} else {
		// A deep merge gives the block its path.
		edits = append(edits, edit.At(r.block.OpenBraceRange, "{\nconfig_path = "+pathText))
	}
	text, err := edit.Excerpt(doc.Src, r.block.Range(), edits)
	doc.InsertAfter(r.block.Range(), text)
	return err
}

func (w *writer) rewriteUse(r *reading, u use, labels [2]string, first side) {
	doc := w.draft.File(u.file.Path)
	through := func(s side, names int) string {
		at := u.ref.Expr.Traversal[u.label].SourceRange()
		text, _ := edit.Excerpt(doc.Src, u.ref.Head(names), []edit.Edit{edit.At(at, spell.Selector(labels[s]))})
		return text
	}
	s, known := w.sideOfUse(u)
	if !known {
		s = first
	}
	// Another environment has this file, and no block with the new label until its own split.
	lacksLabel := len(r.others) == 0 && w.servesOthers(r, u.file)
	names, text := u.label+1, through(s, u.label+1)
	switch {
	case u.readsAll() && labels[first.other()] != "":
		names = u.label + 2
		second := through(first.other(), names)
		if lacksLabel {
			second = "try(" + second + ", {})"
		}
		text = "merge(" + through(first, names) + ", " + second + ")"
	case labels[s] == r.label:
		return
	case lacksLabel:
		names = u.label + 3
		text = "try(" + through(s, names) + ", " + doc.Text(u.ref.Head(names)) + ")"
	}
	if !isRewritten(u, doc, text) {
		doc.Replace(u.ref.Head(names), text)
	}
}

// isRewritten reports whether the split of another environment has put this very text around a reference.
func isRewritten(u use, doc *edit.Doc, text string) bool {
	call, isCall := u.ref.Parents[len(u.ref.Parents)-1].(*hclsyntax.FunctionCallExpr)
	return isCall && doc.Text(call.Range()) == text
}

// sortMocks takes out of each block on a half the mocks of the other half's outputs. A block that environments share
// keeps them until the last is split.
func (w *writer) sortMocks() error {
	targets := map[*hclsyntax.Block][]string{}
	for _, u := range w.now.Units {
		for _, d := range u.AllDependencies() {
			targets[d.Block] = append(targets[d.Block], d.Dir)
		}
	}
	for block, dirs := range targets {
		mocks := block.Body.Attributes["mock_outputs"]
		if mocks == nil || !slices.Contains(dirs, w.options.Into) && !slices.Contains(dirs, w.options.Rest) {
			continue
		}
		isIdle := func(name string) bool {
			return w.module.Outputs()[name] != nil && !slices.ContainsFunc(dirs, func(dir string) bool {
				producer := w.now.Unit(dir)
				return producer == nil || !producer.Inspected() || producer.Module.Outputs()[name] != nil
			})
		}
		if object, isObject := mocks.Expr.(*hclsyntax.ObjectConsExpr); isObject {
			emit.RemoveEntries(w.draft.File(block.TypeRange.Filename), object, isIdle)
		}
	}
	return nil
}
