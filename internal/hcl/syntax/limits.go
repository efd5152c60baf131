package syntax

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/diag"
)

// The limits on one file. The parser recurses on nesting, is quadratic in a template's length, and takes
// some 300 bytes for each token.
const (
	MaxTokens        = 500_000
	MaxNesting       = 2000
	MaxTemplateParts = 10000
)

// CheckLimits refuses source that would overflow the parser's stack, stall it or fill the memory.
func CheckLimits(path string, src []byte) *diag.Diagnostic {
	if strings.HasSuffix(path, ".json") && mayExceedLimits(src) {
		return cmp.Or(checkLength(path, src), checkJSON(path, src))
	}
	return checkNative(path, src)
}

// checkLength counts words, symbols and line ends, which are never fewer than the tokens. The lexer itself
// would keep them all.
func checkLength(path string, src []byte) *diag.Diagnostic {
	if len(src) <= MaxTokens {
		return nil
	}
	count, inWord := 0, false
	for i, c := range src {
		letter := isLetter(c) || isDigit(c) || c >= utf8.RuneSelf
		if (!letter || !inWord) && c != ' ' && c != '\t' {
			count++
		}
		inWord = letter
		if count > MaxTokens {
			line := 1 + bytes.Count(src[:i], []byte("\n"))
			tooLong := pastLimit(hclsyntax.Token{}, "File too long", "words and symbols in one file", MaxTokens)
			problem := tooLong.In(path, line)
			return &problem
		}
	}
	return nil
}

func checkNative(path string, src []byte) *diag.Diagnostic {
	if problem := checkLength(path, src); problem != nil || !mayExceedLimits(src) {
		return problem
	}
	tokens, _ := hclsyntax.LexConfig(src, path, hcl.InitialPos)
	return checkTokens(tokens)
}

// checkJSON reads JSON as JSON: to HCL's lexer, a ${ in one of its strings would open a level that never closes.
func checkJSON(path string, src []byte) *diag.Diagnostic {
	src = bytes.TrimPrefix(src, []byte(BOM))
	decoder, depth := json.NewDecoder(bytes.NewReader(src)), 0
	decoder.UseNumber()
	for {
		token, err := decoder.Token()
		if err != nil {
			return nil
		}
		var problem *diag.Diagnostic
		switch token {
		case json.Delim('['), json.Delim('{'):
			depth++
			if depth > MaxNesting {
				problem = pastLimit(hclsyntax.Token{}, "JSON nested too deeply", "levels of brackets", MaxNesting)
			}
		case json.Delim(']'), json.Delim('}'):
			depth--
		}
		if text, ok := token.(string); ok && holdsTemplates(path) {
			problem = checkTemplate(path, []byte(text))
		}
		if problem != nil {
			*problem = problem.In(path, 1+bytes.Count(src[:decoder.InputOffset()], []byte("\n")))
			return problem
		}
	}
}

func checkTemplate(path string, src []byte) *diag.Diagnostic {
	if problem := checkLength(path, src); problem != nil || !mayExceedLimits(src) {
		return problem
	}
	tokens, _ := hclsyntax.LexTemplate(src, path, hcl.InitialPos)
	return checkTokens(tokens)
}

// ParseTemplate parses the text of a template file, within the limits.
func ParseTemplate(path string, src []byte) (hclsyntax.Expression, error) {
	if problem := checkTemplate(path, src); problem != nil {
		return nil, *problem
	}
	expr, problems := hclsyntax.ParseTemplate(src, path, hcl.InitialPos)
	if problems.HasErrors() {
		return nil, diag.FromHCL(ParseError, problems[0])
	}
	return expr, nil
}

// ParseExpression parses one expression, within the limits.
func ParseExpression(path string, src []byte) (hclsyntax.Expression, error) {
	if problem := checkNative(path, src); problem != nil {
		return nil, *problem
	}
	expr, problems := hclsyntax.ParseExpression(src, path, hcl.InitialPos)
	if problems.HasErrors() {
		return nil, diag.FromHCL(ParseError, problems[0])
	}
	return expr, nil
}

var deepens = func() (set [256]bool) {
	for _, c := range []byte("([{!?+-*/%<>=&|") {
		set[c] = true
	}
	return set
}()

// mayExceedLimits spares ordinary files a second pass of the lexer.
func mayExceedLimits(src []byte) bool {
	count := 0
	for _, c := range src {
		if deepens[c] {
			count++
		}
	}
	return count > MaxNesting || count+bytes.Count(src, []byte("\n"))+bytes.Count(src, []byte("$")) > MaxTemplateParts/2
}

// level is one open bracket, quote or interpolation.
type level struct {
	// byLine marks a body or an object, in which a line ends an item.
	byLine           bool
	operators, parts int
}

func checkTokens(tokens hclsyntax.Tokens) *diag.Diagnostic {
	levels, depth := []level{{}}, 0
	for i, token := range tokens {
		top := &levels[len(levels)-1]
		switch token.Type {
		case hclsyntax.TokenOBrack, hclsyntax.TokenOBrace, hclsyntax.TokenOParen, hclsyntax.TokenOQuote,
			hclsyntax.TokenOHeredoc, hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			if nests := nesting(tokens[i:]); top.operators+nests >= 0 {
				top.operators, depth = top.operators+nests, depth+nests
			}
			if token.Type == hclsyntax.TokenTemplateInterp || token.Type == hclsyntax.TokenTemplateControl {
				top.parts++
			}
			levels = append(levels, level{byLine: token.Type == hclsyntax.TokenOBrace && !startsFor(tokens[i+1:])})
			depth++
		case hclsyntax.TokenCBrack, hclsyntax.TokenCBrace, hclsyntax.TokenCParen, hclsyntax.TokenCQuote,
			hclsyntax.TokenCHeredoc, hclsyntax.TokenTemplateSeqEnd:
			if len(levels) > 1 {
				levels, depth = levels[:len(levels)-1], depth-1-top.operators
			}
		case hclsyntax.TokenComma, hclsyntax.TokenEqual:
			top.operators, depth = 0, depth-top.operators
		case hclsyntax.TokenNewline:
			if top.byLine {
				top.operators, depth = 0, depth-top.operators
			}
		case hclsyntax.TokenStringLit, hclsyntax.TokenQuotedLit:
			top.parts++
		default:
			if isOperator(token) {
				top.operators, depth = top.operators+1, depth+1
			}
		}
		if top.parts > MaxTemplateParts {
			return pastLimit(token, "Template too long", "lines and interpolations in one template", MaxTemplateParts)
		}
		if depth > MaxNesting {
			return pastLimit(token, "Expression nested too deeply", "levels of brackets, templates and operators",
				MaxNesting)
		}
	}
	return nil
}

func startsFor(tokens hclsyntax.Tokens) bool {
	for _, token := range tokens {
		if token.Type != hclsyntax.TokenNewline && token.Type != hclsyntax.TokenComment {
			return string(token.Bytes) == "for"
		}
	}
	return false
}

// nesting is how much an opening token deepens the expression around it: indexes chain, and template directives nest.
func nesting(tokens hclsyntax.Tokens) int {
	if tokens[0].Type == hclsyntax.TokenOBrack {
		return 1
	}
	if tokens[0].Type == hclsyntax.TokenTemplateControl && len(tokens) > 1 {
		switch string(tokens[1].Bytes) {
		case "if", "for":
			return 1
		case "endif", "endfor":
			return -1
		}
	}
	return 0
}

func isOperator(token hclsyntax.Token) bool {
	return token.Type != hclsyntax.TokenComment && len(token.Bytes) > 0 && deepens[token.Bytes[0]]
}

func pastLimit(token hclsyntax.Token, summary, what string, limit int) *diag.Diagnostic {
	problem := diag.Errorf(ParseError, summary,
		"tfrewire reads at most %d %s. Split the expression, or move the text into a file of its own.",
		limit, what).At(token.Range)
	return &problem
}
