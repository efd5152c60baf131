package split

import (
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// pruneCode takes out of each half's code what belongs to the other, and rewrites the references that cross.
func (w *writer) pruneCode() error {
	for _, s := range sides {
		half := w.half(s)
		for _, file := range half.Module.Files {
			if file.Origin == module.Own && w.earlier != nil {
				continue
			}
			if err := w.pruneFile(s, file); err != nil {
				return err
			}
		}
		w.pruneLockFiles(s)
	}
	return nil
}

func (w *writer) pruneFile(s side, file *module.File) error {
	half := w.half(s)
	items := itemsIn(file.Name, file.Body())
	isHeld := func(it item) bool { return w.held[s][w.byAddress[it.address]] }
	switch {
	case isShared(half, file):
	case len(items) > 0 && !slices.ContainsFunc(items, isHeld):
		w.removeFile(half, file)
	case canEdit(w.now, half, file):
		doc := emit.Open(w.draft, file)
		doc.Divided, doc.DropEmptySections = true, true
		w.pruneRequirements(doc, s)
		return w.pruneItems(doc, itemsIn(file.Name, doc.Body()), s)
	}
	return nil
}

func (w *writer) removeFile(half *graph.Unit, file *module.File) {
	switch file.Origin {
	case module.Own:
		w.draft.Delete(path.Join(half.ModuleDir(), file.Name))
	case module.Overlaid:
		w.draft.Delete(path.Join(half.Dir, file.Name))
	case module.Generated:
		own := w.draft.File(half.Own.File.Path)
		for _, generate := range own.Blocks("generate", file.Label) {
			own.Remove(generate.Range())
		}
	}
}

func (w *writer) pruneItems(doc *edit.Doc, items []item, s side) error {
	isHeld := func(it item) bool { return w.held[s][w.byAddress[it.address]] }
	for i, it := range items {
		keepsBlock := func(other item) bool { return other.block == it.block && isHeld(other) }
		switch {
		case isHeld(it):
			edits, err := w.editsAcross(it, doc.File, w.replacements, func(p *part) bool { return !w.held[s][p] })
			if err != nil {
				return err
			}
			for _, e := range edits {
				doc.Replace(e.where, e.text)
			}
			w.pruneOrder(doc, it, s)
		case slices.ContainsFunc(items, keepsBlock):
			// One local goes, and another of its block stays.
			doc.Remove(it.node.Range())
		case i == 0 || items[i-1].block != it.block:
			doc.Remove(it.block.Range())
		}
	}
	return nil
}

// rewriting is new text for a range.
type rewriting struct {
	where hcl.Range
	text  string
}

// editsAcross gives the edits that have an item read variables in the place of the parts that isAcross accepts.
func (c *code) editsAcross(
	it item, file *syntax.File, replacements map[string]string, isAcross func(*part) bool,
) ([]rewriting, error) {
	var edits []rewriting
	for _, ref := range referencesIn(it) {
		to, _ := c.target(ref)
		if to == nil || to.kind != owned || !isAcross(to) || isOrder(ref) {
			continue
		}
		way, text, found := replacementFor(replacements, c.selections(ref, file))
		if !found {
			return nil, diag.Errorf("split", "A value that crosses has no variable",
				"%s refers to %s in a way that the modules of the earlier split do not pass on, "+
					"or that Terragrunt computes. "+
					"Move the block into the module, and run split again.", it.address, to.address).At(ref.Expr.Range())
		}
		edits = append(edits, rewriting{way.replaced, text})
		if !way.dropped.Empty() {
			edits = append(edits, rewriting{where: way.dropped})
		}
	}
	return edits, nil
}

// pruneOrder takes the other half's resources out of a depends_on. The dependency block keeps the order.
func (w *writer) pruneOrder(doc *edit.Doc, it item, s side) {
	attr := it.block.Body.Attributes["depends_on"]
	if attr == nil {
		return
	}
	list, isList := attr.Expr.(*hclsyntax.TupleConsExpr)
	if !isList {
		return
	}
	isAcross := func(entry hclsyntax.Expression) bool {
		return slices.ContainsFunc(syntax.RefsIn(entry), func(ref *syntax.Ref) bool {
			to, _ := w.target(ref)
			return to != nil && !w.held[s][to]
		})
	}
	switch kept := slices.DeleteFunc(slices.Clone(list.Exprs), isAcross); {
	case len(kept) == len(list.Exprs):
	case len(kept) == 0:
		doc.Remove(attr.SrcRange)
	default:
		doc.RemoveElements(list, isAcross)
	}
}
