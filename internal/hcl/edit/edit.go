package edit

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// Edit replaces the bytes from Start up to End.
type Edit struct {
	Start, End int
	Text       string
}

// At is the edit that puts text in place of a range.
func At(where hcl.Range, text string) Edit { return Edit{where.Start.Byte, where.End.Byte, text} }

// Apply makes the edits. Insertions at one place keep their order, and a repeated replacement counts once.
func Apply(src []byte, edits []Edit) ([]byte, error) {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	edits = slices.CompactFunc(edits, func(a, b Edit) bool { return a == b && a.Start < a.End })
	size := len(src)
	for _, edit := range edits {
		size += len(edit.Text) - (edit.End - edit.Start)
	}
	result, at := make([]byte, 0, max(size, 0)), 0
	for _, edit := range edits {
		if edit.Start < at || edit.End < edit.Start || edit.End > len(src) {
			return nil, fmt.Errorf("edits overlap at line %d", 1+bytes.Count(src[:min(at, len(src))], []byte("\n")))
		}
		result, at = append(append(result, src[at:edit.Start]...), edit.Text...), edit.End
	}
	return append(result, src[at:]...), nil
}

// Excerpt gives a range of src, with those of the edits that lie inside it.
func Excerpt(src []byte, where hcl.Range, edits []Edit) (string, error) {
	var inside []Edit
	for _, edit := range edits {
		if start := where.Start.Byte; edit.Start >= start && edit.End <= where.End.Byte {
			inside = append(inside, Edit{edit.Start - start, edit.End - start, edit.Text})
		}
	}
	text, err := Apply(where.SliceBytes(src), inside)
	return string(text), err
}

// Format is fmt's layout. It keeps a BOM, and changes nothing but spaces.
func Format(src []byte) []byte {
	if body, ok := bytes.CutPrefix(src, []byte(syntax.BOM)); ok {
		return append([]byte(syntax.BOM), hclwrite.Format(body)...)
	}
	return hclwrite.Format(src)
}

// Formatted reports whether fmt would leave src alone.
func Formatted(src []byte) bool { return bytes.Equal(src, Format(src)) }
