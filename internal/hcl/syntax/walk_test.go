package syntax

import (
	"maps"
	"slices"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// everyKind holds each kind of expression.
const everyKind = `a = [for k, v in x : "${v}" if !k][0].b
b = { (k) = -1, name = f(x[*].y[z], (1 + 2)), "q" = c ? d : e }
c = { for k in l : k => "%{for i in l}${i}%{endfor}"... }
`

func TestVisitReachesTheNodesThatTheLibraryDoes(t *testing.T) {
	for _, src := range slices.Concat(fixtureFiles(t), [][]byte{[]byte(everyKind)}) {
		file := Parse("main.tf", src)
		if file.Err != nil {
			continue
		}
		got, want := map[hclsyntax.Node]int{}, map[hclsyntax.Node]int{}
		Visit(file.Body(), func(node hclsyntax.Node) { got[node]++ })
		_ = hclsyntax.VisitAll(file.Body(), func(node hclsyntax.Node) hcl.Diagnostics {
			switch node.(type) {
			case hclsyntax.Attributes, hclsyntax.Blocks, hclsyntax.ChildScope:
				// These stand for no syntax.
			default:
				want[node]++
			}
			return nil
		})
		if !maps.Equal(got, want) {
			t.Errorf("visited %d nodes of %q, and the library %d", len(got), src, len(want))
		}
	}
}

func TestAReferenceIsBoundByTheNearestLoopThatHoldsIt(t *testing.T) {
	var columns []int
	for _, ref := range Parse("main.tf", []byte("a = [for x in x : [for x in x : [x, y]]]\n")).Refs() {
		column := 0
		if ref.Binder != nil {
			column = ref.Binder.SrcRange.Start.Column
		}
		columns = append(columns, column)
	}
	if want := []int{0, 5, 19, 0}; !slices.Equal(columns, want) {
		t.Errorf("the loops are at the columns %v, want %v", columns, want)
	}
}
