package edit

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Remove deletes a block or an attribute, with its lines and the comment attached to it.
func (d *Doc) Remove(item hcl.Range) {
	if !d.startsLine(item.Start.Byte) || !d.endsLine(item.End.Byte) {
		d.put(item.Start.Byte, item.End.Byte, "")
		return
	}
	start := lineStart(d.Src, item.Start.Byte)
	if comment := d.commentStart(start); !d.aboutFile(comment, start) && !d.isBanner(comment, start) {
		start = comment
	}
	d.removals = append(d.removals, Edit{Start: start, End: lineEnd(d.Src, item.End.Byte)})
}

// RemoveElements deletes some elements of a list, and leaves at least one.
func (d *Doc) RemoveElements(list *hclsyntax.TupleConsExpr, drop func(hclsyntax.Expression) bool) {
	lastKept := -1
	for i, element := range list.Exprs {
		if !drop(element) {
			lastKept = i
		}
	}
	for i, element := range list.Exprs {
		where := element.Range()
		switch {
		case !drop(element):
		case d.startsLine(where.Start.Byte) && d.endsLine(where.End.Byte) &&
			d.commaAfter(where.End.Byte) < lineEnd(d.Src, where.End.Byte):
			d.put(lineStart(d.Src, where.Start.Byte), lineEnd(d.Src, where.End.Byte), "")
		case i < lastKept:
			d.removeWithComma(where)
		default:
			d.removeTrailing(list.Exprs[i-1].Range().End.Byte, where, drop(list.Exprs[i-1]))
		}
	}
}

// removeTrailing deletes an element that no kept one follows, with the comma before it where that shares its line.
func (d *Doc) removeTrailing(previousEnd int, element hcl.Range, previousDropped bool) {
	if string(bytes.Trim(d.Src[previousEnd:element.Start.Byte], " \t")) == "," && !previousDropped {
		d.put(previousEnd, element.End.Byte, "")
		return
	}
	if n := len(d.edits) - 1; previousDropped && d.edits[n].End == previousEnd {
		d.edits[n].End = element.End.Byte
		return
	}
	d.removeWithComma(element)
}

// removeWithComma deletes an element, the comma after it and the spaces after that. A comment between them stays.
func (d *Doc) removeWithComma(element hcl.Range) {
	comma := d.commaAfter(element.End.Byte)
	if comma < 0 {
		d.put(element.Start.Byte, element.End.Byte, "")
		return
	}
	start := element.Start.Byte
	if !isBlank(d.Src[element.End.Byte:comma]) {
		d.put(start, element.End.Byte, "")
		start = comma
	}
	d.put(start, len(d.Src)-len(bytes.TrimLeft(d.Src[comma+1:], " \t")), "")
}

var beforeComma = regexp.MustCompile(`^(\s|(#|//).*\n|/\*([^*]|\*+[^*/])*\*+/)*,`)

// commaAfter gives the offset of the comma that follows at, past any comments, or -1.
func (d *Doc) commaAfter(at int) int {
	if found := beforeComma.Find(d.Src[at:]); found != nil {
		return at + len(found) - 1
	}
	return -1
}

// finishRemovals joins neighbouring removals, and takes the blank lines that would otherwise double up or dangle.
func (d *Doc) finishRemovals() []Edit {
	joined := d.join(d.removals)
	for i, removal := range joined {
		banner := d.commentStart(removal.Start)
		if d.DropEmptySections && !d.aboutFile(banner, removal.Start) && d.endsSection(removal.End) {
			joined[i].Start = banner
		}
	}
	joined = d.join(joined)
	if d.Divided {
		joined = d.withHeadings(joined)
	}
	for i, removal := range joined {
		above, opens := d.blanksAbove(removal.Start)
		below := d.pastBlanks(removal.End)
		switch closes := below == d.end || bytes.HasPrefix(bytes.TrimSpace(d.Src[below:]), []byte("}")); {
		case closes:
			joined[i].Start = above
		case opens || above < removal.Start:
			joined[i].End = below
		}
	}
	return joined
}

// withHeadings has each removal take the comments that stand apart above it, and that head nothing else.
func (d *Doc) withHeadings(removals []Edit) []Edit {
	for i, removal := range removals {
		end, _ := d.blanksAbove(removal.Start)
		start := d.commentStart(end)
		isBanner := d.isBanner(start, end)
		// A banner heads the plain headings below it too.
		isEmptied := d.endsSection(removal.End) || !isBanner && d.startsHeading(removal.End)
		if start < end && isEmptied && !d.aboutFile(start, end) && (isBanner || !d.isFirst(start)) {
			removals[i].Start = start
			return d.withHeadings(d.join(removals))
		}
	}
	return removals
}

// join makes one of the removals that only blank lines part.
func (d *Doc) join(removals []Edit) []Edit {
	slices.SortFunc(removals, func(a, b Edit) int { return cmp.Compare(a.Start, b.Start) })
	var joined []Edit
	for _, removal := range removals {
		n := len(joined) - 1
		if n >= 0 && (removal.Start <= joined[n].End || isBlank(d.host()[joined[n].End:removal.Start])) {
			joined[n].End = max(joined[n].End, removal.End)
		} else {
			joined = append(joined, removal)
		}
	}
	return joined
}

// blanksAbove gives the start of the blank lines above start, and whether they are the top of the code or of a block.
func (d *Doc) blanksAbove(start int) (int, bool) {
	for {
		above, line, ok := d.lineAbove(start)
		if !ok || len(line) > 0 {
			return start, !ok || bytes.HasSuffix(line, []byte("{"))
		}
		start = above
	}
}
