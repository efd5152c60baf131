package syntax

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// A skim gives up past these, where it would no longer be quick.
const (
	skimDepth      = 64
	skimAttributes = 256
)

// skim checks native syntax without building a tree, and gives the types of the top-level blocks. It knows
// only the common part of the language, and gives nil wherever it is not sure that the parser would agree.
func skim(src []byte) []string {
	s := &skimmer{src: bytes.TrimPrefix(src, []byte(BOM)), kinds: []string{}}
	if !utf8.Valid(src) || bytes.Count(src, []byte("\r")) != bytes.Count(src, []byte("\r\n")) || !s.body(true) {
		return nil
	}
	return s.kinds
}

// skimmer's methods consume one piece of syntax, and report whether it was surely valid.
type skimmer struct {
	src       []byte
	at, depth int
	// bracketed says that a line break is mere space here.
	bracketed bool
	kinds     []string
	// names holds the attributes of the open bodies, which may not repeat one.
	names [][]byte
}

func (s *skimmer) byteAt(offset int) byte {
	if s.at+offset < len(s.src) {
		return s.src[s.at+offset]
	}
	return 0
}

// next skips space and comments, and gives the byte after them.
func (s *skimmer) next() byte {
	for {
		switch c := s.byteAt(0); {
		case c == ' ' || c == '\t' || c == '\r' || c == '\n' && s.bracketed:
			s.at++
		case c == '#' || c == '/' && s.byteAt(1) == '/':
			line, _, _ := bytes.Cut(s.src[s.at:], []byte("\n"))
			s.at += len(line)
		case c == '/' && s.byteAt(1) == '*':
			comment, _, closed := bytes.Cut(s.src[s.at+2:], []byte("*/"))
			if !closed {
				return 0
			}
			s.at += len(comment) + len("/**/")
		default:
			return c
		}
	}
}

// take consumes text if it comes next.
func (s *skimmer) take(text string) bool {
	if s.next() != text[0] || !bytes.HasPrefix(s.src[s.at:], []byte(text)) {
		return false
	}
	s.at += len(text)
	return true
}

func (s *skimmer) blankLines() {
	for s.next() == '\n' {
		s.at++
	}
}

func isLetter(c byte) bool { return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c == '_' }
func isDigit(c byte) bool  { return c >= '0' && c <= '9' }

// word consumes a name, and gives nil if none comes next.
func (s *skimmer) word() []byte {
	if !isLetter(s.next()) {
		return nil
	}
	start := s.at
	for c := s.byteAt(0); isLetter(c) || isDigit(c) || c == '-'; c = s.byteAt(0) {
		s.at++
	}
	return s.src[start:s.at]
}

// keyword consumes a name if it is this one.
func (s *skimmer) keyword(name string) bool {
	start := s.at
	if string(s.word()) == name {
		return true
	}
	s.at = start
	return false
}

func (s *skimmer) body(top bool) bool {
	outer := len(s.names)
	for {
		s.blankLines()
		if top && s.at == len(s.src) || !top && s.take("}") {
			s.names = s.names[:outer]
			return true
		}
		name := s.word()
		if name == nil || !s.item(name, top, outer) || !s.take("\n") && s.at < len(s.src) {
			return false
		}
	}
}

func (s *skimmer) item(name []byte, top bool, outer int) bool {
	if s.take("=") {
		siblings := s.names[outer:]
		s.names = append(s.names, name)
		same := func(other []byte) bool { return bytes.Equal(name, other) }
		return len(siblings) < skimAttributes && !slices.ContainsFunc(siblings, same) && s.expression()
	}
	if top && !slices.Contains(s.kinds, string(name)) {
		s.kinds = append(s.kinds, string(name))
	}
	for !s.take("{") {
		if s.word() == nil && !s.label() {
			return false
		}
	}
	return s.take("}") || s.take("\n") && s.inside(false, func() bool { return s.body(false) })
}

// label accepts only plain names, so that a label can be searched for in the text.
func (s *skimmer) label() bool {
	if !s.take(`"`) {
		return false
	}
	for c := s.byteAt(0); isLetter(c) || isDigit(c) || c == '-'; c = s.byteAt(0) {
		s.at++
	}
	s.at++
	return s.byteAt(-1) == '"'
}

// inside consumes what a pair of brackets holds, and the closing one.
func (s *skimmer) inside(bracketed bool, content func() bool) bool {
	outer := s.bracketed
	s.bracketed, s.depth = bracketed, s.depth+1
	valid := s.depth < skimDepth && content()
	s.bracketed, s.depth = outer, s.depth-1
	return valid
}
