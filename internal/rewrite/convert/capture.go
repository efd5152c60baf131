package convert

import (
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// capturable are the names that a rewritten reference starts with.
var capturable = []string{"var", "local"}

// capturingLoops lists the for expressions around a reference whose own names would capture its rewritten form.
func capturingLoops(ref *syntax.Ref) []*hclsyntax.ForExpr {
	var loops []*hclsyntax.ForExpr
	for _, parent := range ref.Parents {
		loop, ok := parent.(*hclsyntax.ForExpr)
		if ok && (slices.Contains(capturable, loop.KeyVar) || slices.Contains(capturable, loop.ValVar)) &&
			!loop.CollExpr.Range().ContainsOffset(ref.Expr.SrcRange.Start.Byte) {
			loops = append(loops, loop)
		}
	}
	return loops
}

// inCapturingBlock reports whether a dynamic block around a reference has such a name for its iterator.
func inCapturingBlock(ref *syntax.Ref) bool {
	return slices.ContainsFunc(ref.Parents, func(parent hclsyntax.Node) bool {
		block, ok := parent.(*hclsyntax.Block)
		if !ok || block.Type != "dynamic" {
			return false
		}
		if iterator, ok := block.Body.Attributes["iterator"]; ok {
			return slices.Contains(capturable, hcl.ExprAsKeyword(iterator.Expr))
		}
		return slices.Contains(capturable, syntax.Label(block))
	})
}

var loopName = regexp.MustCompile(`[\w-]+`)

// uncapture renames what a loop around a reference calls var or local.
func uncapture(doc *edit.Doc, ref *syntax.Ref) {
	for _, loop := range capturingLoops(ref) {
		inside := syntax.RefsIn(loop)
		renamed := func(name string) string {
			return spell.FreeName(func(candidate string) bool {
				return slices.ContainsFunc(inside, func(other *syntax.Ref) bool { return other.Name(0) == candidate })
			}, "each_"+name)
		}
		start := loop.SrcRange.Start.Byte
		for _, word := range loopName.FindAllIndex(doc.Src[start:loop.CollExpr.Range().Start.Byte], -1) {
			where := hcl.Range{Start: hcl.Pos{Byte: start + word[0]}, End: hcl.Pos{Byte: start + word[1]}}
			if name := doc.Text(where); slices.Contains(capturable, name) {
				doc.Replace(where, renamed(name))
			}
		}
		for _, bound := range inside {
			if bound.Binder == loop && slices.Contains(capturable, bound.Name(0)) {
				doc.Replace(bound.Head(1), renamed(bound.Name(0)))
			}
		}
	}
}
