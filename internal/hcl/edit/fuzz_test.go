package edit_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

const name = "file.hcl"

// An operation edits the nth node that suits it. It gives the words that must appear and those that must go.
type operation func(doc *edit.Doc, n int) (added, removed []string)

var operations = []operation{
	func(doc *edit.Doc, _ int) (added, removed []string) {
		doc.Append("added {\nkey = 1\n}")
		return []string{"added", "key", "1"}, nil
	},
	on(func(doc *edit.Doc, block *hclsyntax.Block) (added, removed []string) {
		doc.AddAttribute(block, nil, "added = 1")
		return []string{"added", "1"}, nil
	}),
	on(func(doc *edit.Doc, block *hclsyntax.Block) (added, removed []string) {
		if !slices.Contains(doc.Body().Blocks, block) {
			return nil, nil
		}
		doc.InsertBefore(block.Range(), "before {}")
		doc.InsertAfter(block.Range(), "after {}")
		return []string{"before", "after"}, nil
	}),
	on(func(doc *edit.Doc, block *hclsyntax.Block) (added, removed []string) {
		doc.Remove(block.Range())
		return nil, words(doc.Text(block.Range()))
	}),
	on(func(doc *edit.Doc, attr *hclsyntax.Attribute) (added, removed []string) {
		doc.Remove(attr.SrcRange)
		return nil, words(doc.Text(attr.SrcRange))
	}),
	on(func(doc *edit.Doc, attr *hclsyntax.Attribute) (added, removed []string) {
		doc.Wrap(attr.Expr.Range(), "merge(", ", added)")
		return []string{"merge", "added"}, nil
	}),
	on(func(doc *edit.Doc, object *hclsyntax.ObjectConsExpr) (added, removed []string) {
		doc.AddEntries(object, "added = 1\nmore = 2")
		return []string{"added", "1", "more", "2"}, nil
	}),
	on(func(doc *edit.Doc, call *hclsyntax.FunctionCallExpr) (added, removed []string) {
		if len(call.Args) == 0 || call.ExpandFinal {
			return nil, nil
		}
		doc.AddArgument(call, "{\nadded = 1\n}")
		return []string{"added", "1"}, nil
	}),
	func(doc *edit.Doc, n int) (added, removed []string) {
		return on(func(doc *edit.Doc, list *hclsyntax.TupleConsExpr) (added, removed []string) {
			// The bits of n choose the elements.
			drop := func(element hclsyntax.Expression) bool { return n>>(slices.Index(list.Exprs, element)%8)&1 == 1 }
			dropped := slices.DeleteFunc(slices.Clone(list.Exprs), func(element hclsyntax.Expression) bool { return !drop(element) })
			if len(dropped) == len(list.Exprs) {
				return nil, nil
			}
			for _, element := range dropped {
				removed = append(removed, words(doc.Text(element.Range()))...)
			}
			doc.RemoveElements(list, drop)
			return nil, removed
		})(doc, n)
	},
}

func on[N hclsyntax.Node](act func(*edit.Doc, N) (added, removed []string)) operation {
	return func(doc *edit.Doc, n int) (added, removed []string) {
		var nodes []N
		_ = hclsyntax.VisitAll(doc.Body(), func(node hclsyntax.Node) hcl.Diagnostics {
			if found, ok := node.(N); ok {
				nodes = append(nodes, found)
			}
			return nil
		})
		if len(nodes) == 0 {
			return nil, nil
		}
		slices.SortStableFunc(nodes, func(a, b N) int { return a.Range().Start.Byte - b.Range().Start.Byte })
		return act(doc, nodes[n%len(nodes)])
	}
}

// words lists the names, numbers and strings of some code, in sorted order.
func words(code string) []string {
	tokens, _ := hclsyntax.LexConfig([]byte(code+"\n"), name, hcl.InitialPos)
	var found []string
	for _, token := range tokens {
		if slices.Contains([]hclsyntax.TokenType{hclsyntax.TokenIdent, hclsyntax.TokenNumberLit, hclsyntax.TokenQuotedLit, hclsyntax.TokenStringLit}, token.Type) {
			found = append(found, string(token.Bytes))
		}
	}
	slices.Sort(found)
	return found
}

// FuzzAnEditChangesOnlyWhatItNames requires that the result parses, and that no other word comes or goes.
func FuzzAnEditChangesOnlyWhatItNames(f *testing.F) {
	for _, src := range []string{
		"# A header.\n\n# About a.\na \"x\" {\n  b = [1, 2, 3] # Three.\n\n  c {}\n}\n\nd = merge(e, { f = 1, g = 2 })\n",
		syntax.BOM + "a { b = {} }\r\nc = f(\r\n\t[\r\n\t\t1,\r\n\t\t2\r\n\t],\r\n)",
		"a = <<X\n  text ${b}\nX\n/* About c. */ c {\n  d = { e = <<Y\nY\n  }\n}\n",
		"a = [1 /* one */, 2 # two\n, 3,]\nb = f(1 # one\n)\nc { /* empty */ }\n",
	} {
		for operation := range operations {
			for n := range 7 {
				f.Add(src, uint8(operation), uint8(n))
			}
		}
	}
	empty, err := tree.Open(f.TempDir())
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, src string, operation, n uint8) {
		if syntax.Parse(name, []byte(src)).Err != nil || strings.Contains(src, "added") {
			t.Skip()
		}
		session := edit.NewSession(empty.With([]tree.Change{{Path: name, Data: []byte(src)}}), &syntax.Cache{})
		added, removed := operations[int(operation)%len(operations)](session.File(name), int(n))
		if err := session.Flush(); err != nil {
			t.Fatal(err)
		}
		result, _ := session.Tree().Read(name)
		if problem := syntax.Parse(name, result).Err; problem != nil {
			t.Fatalf("%q became %q: %v", src, result, problem.Summary)
		}
		got, want := slices.Concat(words(string(result)), removed), slices.Concat(words(src), added)
		if fmt.Sprint(slices.Sorted(slices.Values(got))) != fmt.Sprint(slices.Sorted(slices.Values(want))) {
			t.Fatalf("%q became %q", src, result)
		}
	})
}
