package edit

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// standsAlone matches comments that are about more than the item below them: notices and section banners.
var standsAlone = regexp.MustCompile(`(?i)copyright|licen[sc]e|spdx|©|----|====|####|\*\*\*\*|////`)

// isHeader reports whether the comment from start to end belongs to the file or a section, not to the item below.
func (d *Doc) isHeader(start, end int) bool {
	return len(bytes.Trim(d.host()[d.start:start], " \t\r\n\ufeff")) == 0 || standsAlone.Match(d.Src[start:end])
}

// Remove deletes a block or an attribute, with its lines and the comment attached to it.
func (d *Doc) Remove(item hcl.Range) {
	if !d.startsLine(item.Start.Byte) || !d.endsLine(item.End.Byte) {
		d.put(item.Start.Byte, item.End.Byte, "")
		return
	}
	start := lineStart(d.Src, item.Start.Byte)
	if comment := d.commentStart(start); !d.isHeader(comment, start) {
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
		case d.startsLine(where.Start.Byte) && d.endsLine(where.End.Byte) && !d.continuesLine(list, i):
			d.put(lineStart(d.Src, where.Start.Byte), lineEnd(d.Src, where.End.Byte), "")
		case i < lastKept:
			d.put(where.Start.Byte, d.afterComma(where.End.Byte), "")
		default:
			d.removeTrailing(list.Exprs[i-1].Range().End.Byte, where, drop(list.Exprs[i-1]))
		}
	}
}

// continuesLine reports whether the comma after element i stands on a later line.
func (d *Doc) continuesLine(list *hclsyntax.TupleConsExpr, i int) bool {
	end := list.Exprs[i].Range().End.Byte
	return i+1 < len(list.Exprs) && !bytes.HasPrefix(bytes.TrimLeft(d.Src[end:], " \t"), []byte(","))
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
	d.put(element.Start.Byte, d.afterComma(element.End.Byte), "")
}

// afterComma gives the offset past the comma that follows at, and past the spaces after it.
func (d *Doc) afterComma(at int) int {
	rest, found := bytes.CutPrefix(bytes.TrimLeft(d.Src[at:], " \t\r\n"), []byte(","))
	if !found {
		return at
	}
	return len(d.Src) - len(bytes.TrimLeft(rest, " \t"))
}

// settleRemovals joins neighbouring removals, and takes the blank lines that would otherwise double up or dangle.
func (d *Doc) settleRemovals() []Edit {
	slices.SortFunc(d.removals, func(a, b Edit) int { return cmp.Compare(a.Start, b.Start) })
	var joined []Edit
	for _, removal := range d.removals {
		if n := len(joined) - 1; n >= 0 && (removal.Start <= joined[n].End || isBlank(d.host()[joined[n].End:removal.Start])) {
			joined[n].End = max(joined[n].End, removal.End)
		} else {
			joined = append(joined, removal)
		}
	}
	for i, removal := range joined {
		above, opens := d.blanksAbove(removal.Start)
		below := removal.End
		for below < d.end && isBlank(d.host()[below:lineEnd(d.Src, below)]) {
			below = lineEnd(d.Src, below)
		}
		switch closes := below == d.end || bytes.HasPrefix(bytes.TrimSpace(d.Src[below:]), []byte("}")); {
		case closes:
			joined[i].Start = above
		case opens || above < removal.Start:
			joined[i].End = below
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
