package edit

import (
	"bytes"
	"regexp"
)

var (
	notice = regexp.MustCompile(`(?i)copyright|licen[sc]e|spdx|©`)
	ruler  = regexp.MustCompile(`----|====|####|\*\*\*\*|////`)
	noCode = regexp.MustCompile(`^(\s|\x{feff}|(#|//).*(\n|$)|/\*([^*]|\*+[^*/])*\*+/)*$`)
)

// holdsNoCode reports whether text has only comments and white space.
func holdsNoCode(text []byte) bool { return noCode.Match(text) }

// aboutFile reports whether the comment from start to end is the file's own: it comes first, or is a legal notice.
func (d *Doc) aboutFile(start, end int) bool {
	return d.isFirst(start) && !d.Divided || notice.Match(d.Src[start:end])
}

func (d *Doc) isFirst(at int) bool {
	return len(bytes.Trim(d.host()[d.start:at], " \t\r\n\ufeff")) == 0
}

// isBanner reports whether the comment from start to end heads a section, and so may be about several items.
func (d *Doc) isBanner(start, end int) bool { return ruler.Match(d.Src[start:end]) }

// endsSection reports whether, past any blank lines, the code ends or a banner starts at a line.
func (d *Doc) endsSection(at int) bool {
	at = d.pastBlanks(at)
	return at == d.end || d.isBanner(at, d.pastComments(at))
}

// startsHeading reports whether, past any blank lines, a comment starts that a blank line parts from what follows.
func (d *Doc) startsHeading(at int) bool {
	at = d.pastBlanks(at)
	end := d.pastComments(at)
	return end > at && d.pastBlanks(end) > end
}

func (d *Doc) pastComments(at int) int {
	for at < d.end && isLineComment(bytes.TrimSpace(d.Src[at:lineEnd(d.Src, at)])) {
		at = lineEnd(d.Src, at)
	}
	return at
}

func isLineComment(line []byte) bool {
	return bytes.HasPrefix(line, []byte("#")) || bytes.HasPrefix(line, []byte("//"))
}

// commentStart gives where the comment that is attached above the line at start begins, or start.
func (d *Doc) commentStart(start int) int {
	for {
		above, line, ok := d.lineAbove(start)
		switch {
		case ok && isLineComment(line):
			start = above
		case ok && bytes.HasSuffix(line, []byte("*/")):
			opening := bytes.LastIndex(d.Src[:start], []byte("/*"))
			if opening < 0 || !isBlank(d.Src[lineStart(d.Src, opening):opening]) {
				return start
			}
			start = lineStart(d.Src, opening)
		default:
			return start
		}
	}
}
