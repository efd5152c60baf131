package convert

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// wiring is what one unit gains.
type wiring struct {
	index  *index
	unit   *graph.Unit
	inputs []input

	// producers is filled in when spellInputs starts.
	producers    producers
	dependencies []*dependency
	// hoisted lists the inputs whose lists move into locals, where other inputs can loop over them.
	hoisted []hoist
}

// input is a variable that a unit starts to set.
type input struct {
	variable *variable
	feed     feed
	// expr and comment are what is written, once spellInputs has run.
	expr, comment string
}

// writeUnits gives each unit its dependency blocks and inputs.
func (s *selection) writeUnits(d *draft.Draft) error {
	for _, w := range s.wirings {
		w.spellInputs()
	}
	// Removals come first, since they change where the additions go.
	parallel.Each(s.wirings, func(w *wiring) { w.tidy(d.File(w.unit.Own.File.Path)) })
	if err := d.Flush(); err != nil {
		return err
	}
	files := make([]*emit.UnitFile, len(s.wirings))
	for i, w := range s.wirings {
		files[i] = w.additions(d)
	}
	parallel.Each(files, (*emit.UnitFile).Write)
	return nil
}

// additions gathers what the unit's file gains.
func (w *wiring) additions(d *draft.Draft) *emit.UnitFile {
	file := emit.Unit(d, w.unit)
	for _, moved := range w.hoisted {
		file.AddLocal(moved.local, moved.list)
	}
	for _, needed := range w.dependencies {
		if !needed.exists {
			file.DependOn(emit.Dependency{Label: needed.label, Dir: needed.producer.Dir, Mocks: w.mocks(needed)})
		}
	}
	w.setInputs(file)
	return file
}

func (w *wiring) mocks(d *dependency) map[string]cty.Type {
	if !w.index.options.Mocks {
		return nil
	}
	mocks := map[string]cty.Type{}
	for _, name := range d.outputs {
		mocks[name], _ = w.index.types.Output(d.producer, name).Shape.Constraint()
	}
	return mocks
}

// tidy makes the edits to what the unit has already.
func (w *wiring) tidy(doc *edit.Doc) {
	for _, moved := range w.hoisted {
		doc.Replace(emit.FindInput(doc.File, moved.input).ValueExpr.Range(), "local."+moved.local)
	}
	var covered []string
	for _, d := range w.dependencies {
		// The block that only ordered the units now gives outputs too.
		if d.unskip {
			doc.Remove(syntax.Blocks(doc.Body(), "dependency", d.label)[0].Body.Attributes["skip_outputs"].SrcRange)
		}
		for _, order := range w.unit.Order {
			if order.Dir == d.producer.Dir && order.Path.In == w.unit.Own {
				covered = append(covered, w.unit.Own.File.Text(order.Path.Expr.Range()))
			}
		}
	}
	// dependencies { paths = ["../vpc"] } says nothing that a dependency block on ../vpc does not.
	for _, block := range syntax.Blocks(doc.Body(), "dependencies") {
		if paths, ok := block.Body.Attributes["paths"]; ok {
			removeFromList(doc, paths.Expr, block.Range(), func(element hclsyntax.Expression) bool {
				return slices.Contains(covered, doc.Text(element.Range()))
			})
		}
	}
}

// removeFromList drops elements of a list that is written out, or else what holds it, when none would be left.
func removeFromList(doc *edit.Doc, expr hclsyntax.Expression, holder hcl.Range, drop func(hclsyntax.Expression) bool) {
	list, ok := expr.(*hclsyntax.TupleConsExpr)
	switch {
	case !ok || !slices.ContainsFunc(list.Exprs, drop):
	case slices.ContainsFunc(list.Exprs, func(element hclsyntax.Expression) bool { return !drop(element) }):
		doc.RemoveElements(list, drop)
	default:
		doc.Remove(holder)
	}
}
