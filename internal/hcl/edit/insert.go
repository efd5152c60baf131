package edit

import (
	"bytes"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Append adds blocks at the end, after a blank line.
func (d *Doc) Append(text string) {
	before := d.host()[d.start:d.end]
	gap := d.style.newline
	switch {
	case d.appended:
	case len(bytes.Trim(before, " \t\r\n\ufeff")) == 0:
		gap = ""
	case !bytes.HasSuffix(before, []byte("\n")):
		// The last line must be ended first.
		gap += gap
	case isBlank(before[lineStart(before, len(before)-1):]):
		gap = ""
	}
	margin := ""
	if d.embedded && len(d.Body().Blocks) > 0 {
		margin = d.margin(d.Body().Blocks[0].TypeRange.Start.Byte)
	}
	d.put(d.end, d.end, gap+d.style.lines(d.tidy(text), margin))
	d.appended = true
}

// InsertAfter adds blocks below a top-level item, after a blank line.
func (d *Doc) InsertAfter(item hcl.Range, text string) {
	at := lineEnd(d.Src, item.End.Byte)
	if at == d.end && !d.embedded {
		d.Append(text)
		return
	}
	d.put(at, at, d.style.newline+d.style.lines(d.tidy(text), d.margin(item.Start.Byte)))
}

// InsertBefore adds blocks above a top-level item and its comment, with a blank line between.
func (d *Doc) InsertBefore(item hcl.Range, text string) {
	line := lineStart(d.Src, item.Start.Byte)
	at := d.commentStart(line)
	if d.aboutFile(at, line) {
		at = line
	}
	d.put(at, at, d.style.lines(d.tidy(text), d.margin(item.Start.Byte))+d.style.newline)
}

// Prepend adds lines at the top of a block, and a blank line below them.
func (d *Doc) Prepend(block *hclsyntax.Block, text string) {
	at, margin := d.opening(block.OpenBraceRange, block.CloseBraceRange, firstItem(block))
	d.put(at, at, d.style.lines(text+"\n", margin))
}

// AddAttribute adds lines to a block, below the attribute after, or at the top when that is nil.
func (d *Doc) AddAttribute(block *hclsyntax.Block, after *hclsyntax.Attribute, text string) {
	at, margin := d.opening(block.OpenBraceRange, block.CloseBraceRange, firstItem(block))
	switch {
	case after != nil && d.expanded[block.OpenBraceRange.Start.Byte]:
		at = block.CloseBraceRange.Start.Byte
	case after != nil:
		at = lineEnd(d.Src, after.SrcRange.End.Byte)
	}
	d.put(at, at, d.style.lines(text, margin))
}

// AddAbove puts one line, a comment or an attribute, directly above the item that starts at offset at.
func (d *Doc) AddAbove(at int, line string) { d.put(at, at, line+d.style.newline+d.margin(at)) }

func firstItem(block *hclsyntax.Block) int {
	first := block.CloseBraceRange.Start.Byte
	for _, attr := range block.Body.Attributes {
		first = min(first, attr.SrcRange.Start.Byte)
	}
	for _, nested := range block.Body.Blocks {
		first = min(first, nested.TypeRange.Start.Byte)
	}
	return first
}

// opening gives the place and the margin for a first line inside braces, and spreads a one-line pair over several.
func (d *Doc) opening(open, closing hcl.Range, first int) (at int, margin string) {
	outer := d.margin(open.Start.Byte)
	margin = outer + d.style.indent
	if open.Start.Line != closing.Start.Line {
		if first < closing.Start.Byte && d.startsLine(first) {
			margin = d.margin(first)
		}
		return lineEnd(d.Src, open.End.Byte), margin
	}
	if !d.expanded[open.Start.Byte] {
		d.expanded[open.Start.Byte] = true
		d.put(open.End.Byte, open.End.Byte, d.style.newline)
		if last := len(bytes.TrimRight(d.Src[:closing.Start.Byte], " \t")); first < closing.Start.Byte {
			d.put(open.End.Byte, len(d.Src)-len(bytes.TrimLeft(d.Src[open.End.Byte:], " \t")), margin)
			d.put(last, closing.Start.Byte, d.style.newline)
		} else if open.End.Byte < closing.Start.Byte && last == open.End.Byte {
			d.put(open.End.Byte, closing.Start.Byte, "")
		}
		d.put(closing.Start.Byte, closing.End.Byte, outer+"}")
	}
	return open.End.Byte, margin
}

// AddEntries adds lines of `key = value` at the end of an object.
func (d *Doc) AddEntries(object *hclsyntax.ObjectConsExpr, text string) {
	open, closing := object.OpenRange, object.SrcRange
	closing.Start = closing.End
	closing.Start.Byte--
	first := closing.Start.Byte
	if len(object.Items) > 0 {
		first = object.Items[0].KeyExpr.Range().Start.Byte
	}
	_, margin := d.opening(open, closing, first)
	if !d.willRealign(open) {
		text = d.tidy(text)
	}
	styled, at := d.style.lines(text, margin), closing.Start.Byte
	switch {
	case d.expanded[open.Start.Byte]:
		d.splitEntries(object, margin)
		d.put(at, at, styled)
	case d.startsLine(at):
		at = lineStart(d.Src, at)
		if above, line, _ := d.lineAbove(at); len(line) == 0 && len(object.Items) == 0 {
			d.put(above, at, styled)
		} else {
			d.put(at, at, styled)
		}
	default:
		d.put(at, at, d.style.newline+styled+d.margin(open.Start.Byte))
	}
}

// splitEntries gives each entry of a one-line object a line of its own.
func (d *Doc) splitEntries(object *hclsyntax.ObjectConsExpr, margin string) {
	for i := 1; i < len(object.Items); i++ {
		start, end := object.Items[i-1].ValueExpr.Range().End.Byte, object.Items[i].KeyExpr.Range().Start.Byte
		if strings.TrimSpace(string(d.Src[start:end])) == "," {
			d.put(start, end, d.style.newline+margin)
		}
	}
}

// AddArgument adds a last argument to a call that has some.
func (d *Doc) AddArgument(call *hclsyntax.FunctionCallExpr, text string) {
	last, closing := call.Args[len(call.Args)-1].Range(), call.CloseParenRange.Start.Byte
	comma := d.commaAfter(last.End.Byte) >= 0
	if !d.startsLine(closing) {
		d.put(last.End.Byte, last.End.Byte, d.continued(", "+d.tidy(text), d.margin(last.End.Byte)))
		return
	}
	text = d.tidy(text)
	if comma {
		text += ","
	} else {
		d.put(last.End.Byte, last.End.Byte, ",")
	}
	at := lineStart(d.Src, closing)
	d.put(at, at, d.style.lines(text, d.margin(last.Start.Byte)))
}

// AddBlock adds a nested block at the end of a block, after a blank line.
func (d *Doc) AddBlock(block *hclsyntax.Block, text string) {
	first, at := firstItem(block), block.CloseBraceRange.Start.Byte
	_, margin := d.opening(block.OpenBraceRange, block.CloseBraceRange, first)
	styled := d.style.lines(text, margin)
	if first < at {
		styled = d.style.newline + styled
	}
	if !d.expanded[block.OpenBraceRange.Start.Byte] {
		at = lineStart(d.Src, at)
	}
	d.put(at, at, styled)
}
