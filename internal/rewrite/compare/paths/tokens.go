package paths

import (
	"regexp"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/tree"
)

// NotInPath are the characters that end a path inside a longer text.
const NotInPath = " \t\r\n\"'`=,;:()[]{}<>|&\\\x00"

// word matches what may be a path.
var word = regexp.MustCompile("[^" + regexp.QuoteMeta(NotInPath) + "]+")

// WordEnd gives the end of the path that text may hold at from.
func WordEnd(text string, from int) int {
	if i := strings.IndexAny(text[from:], NotInPath); i >= 0 {
		return from + i
	}
	return len(text)
}

// tokens splits text into the stretches between paths, at even indices, and the paths, at odd ones.
func (c Matcher) tokens(text string) []string {
	root := c.move.Root()
	var tokens []string
	from := 0
	for at := 0; at < len(text); at++ {
		end := at
		startsWord := c.base != nil && (at == 0 || strings.IndexByte(NotInPath, text[at-1]) >= 0)
		switch rest := text[at:]; {
		case strings.HasPrefix(rest, root):
			end = WordEnd(text, at+len(root))
			if at == 0 && c.move.exists(text) {
				end = len(text) // A name may hold spaces.
			}
		case startsWord && (c.looksRelative(rest[:WordEnd(rest, 0)]) || c.Kind != Data && belowUnknown(rest) != ""):
			end = WordEnd(text, at)
		}
		if end > at {
			tokens = append(tokens, text[from:at], text[at:end])
			from, at = end, end-1
		}
	}
	return append(tokens, text[from:])
}

func (m *Move) exists(abs string) bool {
	if !strings.ContainsAny(abs[len(m.Root()):], NotInPath) || strings.Contains(abs, "\n") {
		return false
	}
	name := m.Before.Join(".", abs)
	return m.Before.Stat(name) != tree.Missing || m.After.Stat(name) != tree.Missing
}

// IsRelative reports whether text starts as only a relative path does.
func IsRelative(text string) bool {
	return text == ".." || strings.HasPrefix(text, "../") || strings.HasPrefix(text, "./")
}

func (c Matcher) looksRelative(text string) bool {
	return IsRelative(text) || c.Kind == Words && strings.Index(text, "/") > 0 && !strings.Contains(text, c.move.Root())
}
