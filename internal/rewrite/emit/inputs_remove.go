package emit

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// RemoveInputs removes the entries by which a file's inputs spell out these names, and gives their values. An object
// that held nothing else goes with them.
func RemoveInputs(doc *edit.Doc, names []string) []hclsyntax.Expression {
	parts, merge := inputParts(doc.File)
	var values, kept []hclsyntax.Expression
	for _, part := range parts {
		object, isObject := part.(*hclsyntax.ObjectConsExpr)
		if !isObject {
			kept = append(kept, part)
			continue
		}
		entries := slices.DeleteFunc(slices.Clone(object.Items), func(item hclsyntax.ObjectConsItem) bool {
			name, _ := syntax.KeyName(item.KeyExpr)
			return !slices.Contains(names, name)
		})
		for _, entry := range entries {
			values = append(values, entry.ValueExpr)
		}
		if len(entries) == 0 || len(entries) < len(object.Items) {
			kept = append(kept, part)
			removeSomeInputs(doc, object, entries)
		}
	}
	switch {
	case len(kept) == len(parts):
	case len(kept) == 0:
		doc.Remove(doc.Body().Attributes["inputs"].SrcRange)
	case len(kept) == 1:
		// merge(local.common, { env = "stage" }) becomes local.common. The part may have edits of its own.
		whole, part := merge.Range(), kept[0].Range()
		doc.Replace(hcl.Range{Start: whole.Start, End: part.Start}, "")
		doc.Replace(hcl.Range{Start: part.End, End: whole.End}, "")
	default:
		doc.RemoveElements(&hclsyntax.TupleConsExpr{Exprs: parts}, func(part hclsyntax.Expression) bool {
			return !slices.Contains(kept, part)
		})
	}
	return values
}

// removeSomeInputs removes some of an object's entries, but not all.
func removeSomeInputs(doc *edit.Doc, object *hclsyntax.ObjectConsExpr, entries []hclsyntax.ObjectConsItem) {
	extent := func(item hclsyntax.ObjectConsItem) hcl.Range {
		return hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range())
	}
	// { env = "stage", size = 1 } is edited as a list is, for the sake of its commas.
	asList, sharesLines := &hclsyntax.TupleConsExpr{}, false
	line := object.OpenRange.Start.Line
	for _, item := range object.Items {
		asList.Exprs = append(asList.Exprs, &hclsyntax.LiteralValueExpr{SrcRange: extent(item)})
		sharesLines = sharesLines || extent(item).Start.Line == line
		line = extent(item).End.Line
	}
	if sharesLines {
		doc.RemoveElements(asList, func(element hclsyntax.Expression) bool {
			return slices.ContainsFunc(entries, func(entry hclsyntax.ObjectConsItem) bool {
				return extent(entry) == element.Range()
			})
		})
		return
	}
	for _, entry := range entries {
		doc.Remove(extent(entry))
	}
}

// RemoveEntries removes the entries of an object whose names drop accepts.
func RemoveEntries(doc *edit.Doc, object *hclsyntax.ObjectConsExpr, drop func(name string) bool) {
	entries := slices.DeleteFunc(slices.Clone(object.Items), func(item hclsyntax.ObjectConsItem) bool {
		name, _ := syntax.KeyName(item.KeyExpr)
		return !drop(name)
	})
	if len(entries) > 0 && len(entries) == len(object.Items) {
		doc.Replace(object.Range(), "{}")
		return
	}
	removeSomeInputs(doc, object, entries)
}
