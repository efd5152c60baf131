package convert

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/parallel"
	"github.com/tfrewire/tfrewire/internal/syntax"
)

// wiring is what one unit gains.
type wiring struct {
	*selection
	unit   *graph.Unit
	inputs []input

	dependencies []*dependency
	// hoisted lists the inputs whose lists move into locals, where other inputs can loop over them.
	hoisted []hoist

	// entries spells the new inputs, and blocks the new dependency and generate blocks.
	entries string
	blocks  []string
}

type input struct {
	port *port
	feed feed
}

// writeUnits gives each unit its dependency blocks and inputs.
func (s *selection) writeUnits() error {
	for _, w := range s.wirings {
		slices.SortFunc(w.inputs, func(a, b input) int { return cmp.Compare(a.port.name, b.port.name) })
		w.render()
	}
	s.editUnits((*wiring).tidy)
	if err := s.files.Flush(); err != nil {
		return err
	}
	s.editUnits(func(w *wiring, doc *edit.Doc) {
		w.addBlocks(doc)
		doc.AddInputs(w.entries)
	})
	return nil
}

func (s *selection) editUnits(change func(*wiring, *edit.Doc)) {
	parallel.Each(s.wirings, func(w *wiring) { change(w, s.files.File(w.unit.Own.File.Path)) })
}

// tidy makes the edits to what the unit has already.
func (w *wiring) tidy(doc *edit.Doc) {
	for _, moved := range w.hoisted {
		doc.Replace(inputExpr(doc.Body(), moved.input).Range(), "local."+moved.local)
	}
	var covered []string
	for _, d := range w.dependencies {
		if d.unskip {
			doc.Remove(syntax.Blocks(doc.Body(), "dependency", d.label)[0].Body.Attributes["skip_outputs"].SrcRange)
		}
		for _, order := range w.unit.Order {
			if order.Dir == d.producer.Dir && order.Path.In == w.unit.Own {
				covered = append(covered, w.unit.Own.File.Text(order.Path.Expr.Range()))
			}
		}
	}
	for _, block := range syntax.Blocks(doc.Body(), "dependencies") {
		if paths, ok := block.Body.Attributes["paths"]; ok {
			removeFromList(doc, paths.Expr, block.Range(), func(element hclsyntax.Expression) bool { return slices.Contains(covered, doc.Text(element.Range())) })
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

func (w *wiring) addBlocks(doc *edit.Doc) {
	var locals, blocks []string
	for _, moved := range w.hoisted {
		locals = append(locals, moved.local+" = "+moved.list)
	}
	if existing := syntax.Blocks(doc.Body(), "locals"); len(existing) > 0 && len(locals) > 0 {
		doc.AddAttribute(existing[0], syntax.LastAttribute(existing[0].Body), string(edit.Format([]byte(strings.Join(locals, "\n")))))
	} else if len(locals) > 0 {
		blocks = append(blocks, "locals {\n"+strings.Join(locals, "\n")+"\n}")
	}
	text := strings.Join(append(blocks, w.blocks...), "\n\n")
	switch existing, inputs := syntax.Blocks(doc.Body(), "dependency"), doc.Body().Attributes["inputs"]; {
	case text == "":
	case len(existing) > 0:
		doc.InsertAfter(existing[len(existing)-1].Range(), text)
	case inputs != nil:
		doc.InsertBefore(inputs.SrcRange, text)
	default:
		doc.Append(text)
	}
}

// inputExpr gives the expression of an input that the unit's own file writes out, or nil.
func inputExpr(body *hclsyntax.Body, name string) hclsyntax.Expression {
	attr, ok := body.Attributes["inputs"]
	if !ok {
		return nil
	}
	objects := []hclsyntax.Expression{attr.Expr}
	if merge, ok := attr.Expr.(*hclsyntax.FunctionCallExpr); ok && merge.Name == "merge" {
		objects = merge.Args
	}
	var found hclsyntax.Expression
	for _, expr := range objects {
		if item := syntax.Entry(expr, name); item != nil {
			found = item.ValueExpr
		}
	}
	return found
}
