package edit

import (
	"bytes"
	"strings"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// style is how a file is written.
type style struct{ newline, indent string }

// Newline gives the line ending that most lines of a file have.
func Newline(src []byte) string {
	if 2*bytes.Count(src, []byte("\r\n")) > bytes.Count(src, []byte("\n")) {
		return "\r\n"
	}
	return "\n"
}

// WithNewlinesOf gives new text the line endings of a file.
func WithNewlinesOf(src []byte, text string) []byte {
	return []byte(strings.ReplaceAll(text, "\n", Newline(src)))
}

func styleOf(src []byte) style {
	found := style{newline: Newline(src), indent: "  "}
	// The indentation is the step from the first line that opens a block to the next.
	var opener []byte
	for line := range bytes.Lines(src) {
		code := bytes.TrimSpace(line)
		if opener != nil && len(code) > 0 && code[0] != '}' {
			if step := strings.TrimPrefix(marginOf(line), marginOf(opener)); step == "\t" || step == "    " {
				found.indent = step
			}
			break
		}
		opener = nil
		if bytes.HasSuffix(code, []byte("{")) && !isLineComment(code) {
			opener = line
		}
	}
	return found
}

func marginOf(line []byte) string { return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))]) }

// lines restyles text that is indented by two spaces, puts margin before each line, and ends each.
func (s style) lines(text, margin string) string {
	var styled strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		line = strings.TrimSuffix(line, "\r")
		if code := strings.TrimLeft(line, " "); code != "" {
			styled.WriteString(margin + strings.Repeat(s.indent, (len(line)-len(code))/2) + code)
		}
		styled.WriteString(s.newline)
	}
	return styled.String()
}

func isBlank(text []byte) bool { return len(bytes.TrimSpace(text)) == 0 }

// lineStart gives the start of the line that holds offset at, past any BOM.
func lineStart(src []byte, at int) int {
	start := bytes.LastIndexByte(src[:at], '\n') + 1
	if start == 0 && at >= len(syntax.BOM) && bytes.HasPrefix(src, []byte(syntax.BOM)) {
		return len(syntax.BOM)
	}
	return start
}

// lineEnd gives the offset after the newline that ends the line, or the end of the file.
func lineEnd(src []byte, at int) int {
	if i := bytes.IndexByte(src[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(src)
}

// lineAbove gives the line before the one that starts at start. ok is false at the top of the code.
func (d *Doc) lineAbove(start int) (above int, text []byte, ok bool) {
	if start <= d.start || d.Src[start-1] != '\n' {
		return start, nil, false
	}
	above = lineStart(d.Src, start-1)
	return above, bytes.TrimSpace(d.host()[above:start]), true
}

func (d *Doc) margin(at int) string {
	return marginOf(d.Src[lineStart(d.Src, at):at])
}

// endsLine reports whether only a comma, spaces or a comment follow offset at on its line.
func (d *Doc) endsLine(at int) bool {
	rest := bytes.TrimSpace(bytes.TrimPrefix(bytes.TrimSpace(d.Src[at:lineEnd(d.Src, at)]), []byte(",")))
	oneBlockComment := bytes.HasPrefix(rest, []byte("/*")) && bytes.Index(rest, []byte("*/")) == len(rest)-2
	return len(rest) == 0 || isLineComment(rest) || oneBlockComment
}

func (d *Doc) startsLine(at int) bool { return isBlank(d.Src[lineStart(d.Src, at):at]) }

// pastBlanks gives the first line from at that is not blank, or the end of the code.
func (d *Doc) pastBlanks(at int) int {
	for at < d.end && isBlank(d.host()[at:lineEnd(d.Src, at)]) {
		at = lineEnd(d.Src, at)
	}
	return at
}
