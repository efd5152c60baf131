package edit

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/base/memo"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// Doc is code that is being edited: a file, or the part of one that a template writes.
// Its ranges are those of the content that it was opened with.
type Doc struct {
	*syntax.File
	// DropIfEmpty deletes the file if the edits leave nothing in it but comments.
	DropIfEmpty bool
	// DropEmptySections removes the banner directly above a removal that leaves nothing under it.
	DropEmptySections bool
	// Divided says that the removed items live on in another file, with their comments. So the file's first comment
	// goes with an item that it touches, and a heading goes with its section even across a blank line.
	Divided bool

	style      style
	start, end int
	embedded   bool
	original   []byte
	inner      []*Doc
	edits      []Edit
	// removals are whole lines. The blank lines around them are settled last, since neighbours share them.
	removals []Edit
	expanded map[int]bool
	appended bool
	tidied   *memo.Map[string, string]
}

// tidy formats each text once: a repository repeats itself, and so does what is written into it.
func (d *Doc) tidy(text string) string {
	return d.tidied.Get(text, func() string { return string(Format([]byte(text))) })
}

func (s *Session) newDoc(file *syntax.File) *Doc {
	return &Doc{
		File:     file,
		tidied:   &s.tidied,
		style:    styleOf(file.Src),
		end:      len(file.Src),
		original: file.Src,
		expanded: map[int]bool{},
	}
}

// host is the file as saved. It differs from Src for a template, whose directives must not pass for blank lines.
func (d *Doc) host() []byte { return d.original }

// Blank reports whether the code holds nothing but comments.
func (d *Doc) Blank() bool {
	return holdsNoCode(d.host()[d.start:d.end])
}

// Replace puts text in place of a range. Further lines of the text take the margin of the range's line.
func (d *Doc) Replace(where hcl.Range, text string) { d.splice(where.Start.Byte, where.End.Byte, text) }

// Wrap puts text before and after a range, and leaves the range free for other edits.
func (d *Doc) Wrap(where hcl.Range, before, after string) {
	margin := d.margin(where.Start.Byte)
	if isHeredoc := bytes.HasPrefix(where.SliceBytes(d.Src), []byte("<<")); isHeredoc {
		after = "\n" + after
	}
	d.put(where.Start.Byte, where.Start.Byte, d.continued(before, margin))
	d.put(where.End.Byte, where.End.Byte, d.continued(after, margin))
}

func (d *Doc) splice(start, end int, text string) {
	d.put(start, end, d.continued(text, d.margin(start)))
}

// continued styles text that starts in the middle of a line.
func (d *Doc) continued(text, margin string) string {
	first, rest, several := strings.Cut(text, "\n")
	if !several {
		return text
	}
	rest = strings.TrimSuffix(d.style.lines(rest, margin), d.style.newline)
	return strings.TrimSuffix(first, "\r") + d.style.newline + rest
}

var escaper = strings.NewReplacer("${", "$${", "%{", "%%{")

func (d *Doc) put(start, end int, text string) {
	if d.embedded {
		text = escaper.Replace(text)
	}
	d.edits = append(d.edits, Edit{start, end, text})
}

func (d *Doc) edited() bool {
	return len(d.edits)+len(d.removals) > 0 || slices.ContainsFunc(d.inner, (*Doc).edited)
}

func (d *Doc) render() ([]byte, error) {
	edits := append(d.finishRemovals(), d.edits...)
	own := len(edits) > 0
	for _, inner := range d.inner {
		edits = append(append(edits, inner.finishRemovals()...), inner.edits...)
	}
	// Only top-level attributes are aligned with their neighbours. Without two, the items can be realigned alone.
	clean := own && len(d.Body().Attributes) > 1 && d.Err == nil && d.style.indent == "  " && Formatted(d.Src)
	if own && !clean {
		edits = d.realignCleanItems(edits)
	}
	result, err := Apply(d.Src, edits)
	if err != nil {
		return nil, err
	}
	if clean {
		result = Format(result)
	}
	if len(d.Src) > 0 && !bytes.HasSuffix(d.Src, []byte("\n")) {
		// A heredoc needs its newline.
		if trimmed := bytes.TrimRight(result, "\r\n"); d.Err != nil || syntax.Parse(d.Path, trimmed).Err == nil {
			result = trimmed
		}
	}
	return result, nil
}

// realignCleanItems turns the edits inside each fmt-clean top-level item into one that keeps it clean.
func (d *Doc) realignCleanItems(edits []Edit) []Edit {
	items := make([]hcl.Range, 0, len(d.Body().Blocks)+len(d.Body().Attributes))
	for _, block := range d.Body().Blocks {
		items = append(items, block.Range())
	}
	for _, attr := range d.Body().Attributes {
		items = append(items, attr.SrcRange)
	}
	startsAt := func(item hcl.Range, at int) int { return cmp.Compare(item.Start.Byte, at) }
	slices.SortFunc(items, func(a, b hcl.Range) int { return startsAt(a, b.Start.Byte) })
	realigned := make([]Edit, 0, len(edits))
	inside := make([][]Edit, len(items))
	for _, edit := range edits {
		// Only the last item that starts before an edit can hold it.
		next, _ := slices.BinarySearchFunc(items, edit.Start, startsAt)
		if next > 0 && edit.End <= items[next-1].End.Byte {
			inside[next-1] = append(inside[next-1], edit)
		} else {
			realigned = append(realigned, edit)
		}
	}
	for i, item := range items {
		realigned = append(realigned, d.realignItem(item, inside[i])...)
	}
	return realigned
}

// isClean reports whether fmt would leave a top-level item alone.
func (d *Doc) isClean(item hcl.Range) bool {
	text := d.Text(item)
	return d.style.indent == "  " && d.tidy(text) == text
}

// willRealign reports whether an expression is in a top-level attribute that is formatted after its edits.
func (d *Doc) willRealign(expr hcl.Range) bool {
	for _, attr := range d.Body().Attributes {
		if attr.SrcRange.ContainsOffset(expr.Start.Byte) {
			return !d.embedded && d.isClean(attr.SrcRange)
		}
	}
	return false
}

// realignItem gives the edits as they are, unless their item is fmt-clean.
func (d *Doc) realignItem(item hcl.Range, edits []Edit) []Edit {
	if len(edits) == 0 || !d.isClean(item) {
		return edits
	}
	edited, err := Excerpt(d.Src, item, edits)
	if err != nil {
		return edits
	}
	return []Edit{At(item, d.tidy(edited))}
}
