package syntax

import (
	"bytes"
	"slices"
	"strings"
)

var binaryOperators = []string{"==", "!=", "<=", ">=", "&&", "||", "<", ">", "+", "-", "*", "/", "%"}

func (s *skimmer) expression() bool {
	for more := true; more; more = s.operator() {
		for s.next() == '!' || s.next() == '-' {
			s.at++
		}
		if !s.term() || !s.selections() {
			return false
		}
	}
	return !s.take("?") || s.inside(s.bracketed, func() bool { return s.expression() && s.take(":") && s.expression() })
}

func (s *skimmer) operator() bool {
	return strings.IndexByte("=!<>&|+-*/%", s.next()) >= 0 && slices.ContainsFunc(binaryOperators, s.take)
}

func (s *skimmer) term() bool {
	switch {
	case isDigit(s.next()):
		return s.number()
	case s.take(`"`):
		return s.quoted()
	case s.take("<<"):
		return s.heredoc()
	case s.take("("):
		return s.enclosed(")")
	case s.take("["):
		return s.inside(true, s.tuple)
	case s.take("{"):
		return s.inside(true, s.object)
	}
	return s.word() != nil && (!s.take("(") || s.inside(true, func() bool { return s.list(")") }))
}

func (s *skimmer) enclosed(closing string) bool {
	return s.inside(true, func() bool { return s.expression() && s.take(closing) })
}

func (s *skimmer) number() bool {
	for points := 0; isDigit(s.byteAt(0)) || points == 0 && s.byteAt(0) == '.' && isDigit(s.byteAt(1)); s.at++ {
		if s.byteAt(0) == '.' {
			points++
		}
	}
	return !isLetter(s.byteAt(0)) && s.byteAt(0) != '.'
}

func (s *skimmer) selections() bool {
	for {
		switch {
		case s.next() == '.' && s.byteAt(1) != '.':
			s.at++
			if s.word() == nil {
				return false
			}
		case s.take("[*]"):
		case s.take("["):
			if !s.enclosed("]") {
				return false
			}
		default:
			return true
		}
	}
}

func (s *skimmer) tuple() bool {
	if s.keyword("for") {
		return s.loop(false) && s.take("]")
	}
	return s.list("]")
}

func (s *skimmer) list(closing string) bool {
	for !s.take(closing) {
		if !s.expression() {
			return false
		}
		if !s.take(",") {
			return s.take(closing)
		}
	}
	return true
}

func (s *skimmer) object() bool {
	if s.keyword("for") {
		return s.loop(true) && s.take("}")
	}
	s.bracketed = false
	for s.blankLines(); !s.take("}"); s.blankLines() {
		if !s.expression() || !s.take("=") && !s.take(":") || !s.expression() {
			return false
		}
		if !s.take(",") && !s.take("\n") {
			return s.take("}")
		}
	}
	return true
}

// loop consumes a for expression after its first word.
func (s *skimmer) loop(keyed bool) bool {
	if s.word() == nil || s.take(",") && s.word() == nil {
		return false
	}
	if !s.keyword("in") || !s.expression() || !s.take(":") || !s.expression() {
		return false
	}
	if keyed {
		if !s.take("=>") || !s.expression() {
			return false
		}
		s.take("...")
	}
	return !s.keyword("if") || s.expression()
}

func (s *skimmer) quoted() bool {
	for s.byteAt(0) != '"' {
		if s.byteAt(0) == '\\' && strings.IndexByte(`nrt"\`, s.byteAt(1)) >= 0 {
			s.at += 2
		} else if c := s.byteAt(0); c == '\\' || c == '\n' || c == '\r' || !s.templatePiece() {
			return false
		}
	}
	s.at++
	return true
}

// templatePiece consumes an interpolation, or one byte of text. Directives and escapes are left to the parser.
func (s *skimmer) templatePiece() bool {
	c, following := s.byteAt(0), s.byteAt(1)
	if c == '$' && following == '{' {
		s.at += 2
		return s.enclosed("}")
	}
	s.at++
	return c != 0 && (c != '$' && c != '%' || strings.IndexByte("{$%\\\"\r\n", following) < 0)
}

func (s *skimmer) heredoc() bool {
	if s.byteAt(0) == '-' {
		s.at++
	}
	if !isLetter(s.byteAt(0)) {
		return false
	}
	marker := s.word()
	if s.byteAt(0) == '\r' {
		s.at++
	}
	for s.byteAt(0) == '\n' {
		s.at++
		line, _, ended := bytes.Cut(s.src[s.at:], []byte("\n"))
		if bytes.Equal(bytes.TrimSpace(line), marker) {
			s.at += len(line)
			return ended
		}
		for s.byteAt(0) != '\n' {
			if !s.templatePiece() {
				return false
			}
		}
	}
	return false
}
