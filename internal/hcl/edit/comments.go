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
	isFirst := len(bytes.Trim(d.host()[d.start:start], " \t\r\n\ufeff")) == 0
	return isFirst && !d.Divided || notice.Match(d.Src[start:end])
}

// isBanner reports whether the comment from start to end heads a section, and so may be about several items.
func (d *Doc) isBanner(start, end int) bool { return ruler.Match(d.Src[start:end]) }

// endsSection reports whether, past any blank lines, the code ends or a banner starts at a line.
func (d *Doc) endsSection(at int) bool {
	at = d.pastBlanks(at)
	end := at
	for end < d.end && isLineComment(bytes.TrimSpace(d.Src[end:lineEnd(d.Src, end)])) {
		end = lineEnd(d.Src, end)
	}
	return at == d.end || d.isBanner(at, end)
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
