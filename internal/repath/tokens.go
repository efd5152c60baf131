package repath

import (
	"regexp"
	"strings"

	"github.com/tfrewire/tfrewire/internal/tree"
)

// notInPath are the characters that end a path inside a longer text.
const notInPath = " \t\r\n\"'`=,;:()[]{}<>|&\\\x00"

// word matches what may be a path, or a piece of one.
var word = regexp.MustCompile("[^" + regexp.QuoteMeta(notInPath) + "]+")

func wordEnd(text string, from int) int {
	if i := strings.IndexAny(text[from:], notInPath); i >= 0 {
		return from + i
	}
	return len(text)
}

// tokens splits text into the stretches between paths, at even indices, and the paths, at odd ones.
func (c Matcher) tokens(text string) []string {
	root := c.move.root()
	var tokens []string
	from := 0
	for at := 0; at < len(text); at++ {
		end := at
		switch rest := text[at:]; {
		case strings.HasPrefix(rest, root):
			if end = wordEnd(text, at+len(root)); at == 0 && c.move.exists(text) {
				end = len(text) // A name may hold spaces.
			}
		case c.base != nil && (at == 0 || strings.IndexByte(notInPath, text[at-1]) >= 0) && c.looksRelative(rest[:wordEnd(rest, 0)]):
			end = wordEnd(text, at)
		}
		if end > at {
			tokens, from, at = append(tokens, text[from:at], text[at:end]), end, end-1
		}
	}
	return append(tokens, text[from:])
}

func (m *Move) exists(abs string) bool {
	if !strings.ContainsAny(abs[len(m.root()):], notInPath) || strings.Contains(abs, "\n") {
		return false
	}
	name := m.Before.Join(".", abs)
	return m.Before.Stat(name) != tree.Missing || m.After.Stat(name) != tree.Missing
}

func isRelative(text string) bool {
	return text == ".." || strings.HasPrefix(text, "../") || strings.HasPrefix(text, "./")
}

func (c Matcher) looksRelative(text string) bool {
	return isRelative(text) || c.bare && strings.Index(text, "/") > 0 && !strings.Contains(text, c.move.root())
}
