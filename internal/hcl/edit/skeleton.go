package edit

import (
	"bytes"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// placeholder fills the place of an interpolation in the code that Session.Template opens.
const placeholder = 'Z'

// HeredocLines gives the range between the markers of a heredoc, and false for any other expression.
func HeredocLines(src []byte, expr hclsyntax.Expression) (hcl.Range, bool) {
	span := expr.Range()
	text := span.SliceBytes(src)
	if _, ok := expr.(*hclsyntax.TemplateExpr); !ok || !bytes.HasPrefix(text, []byte("<<")) {
		return span, false
	}
	span.End.Byte = span.Start.Byte + bytes.LastIndexByte(text, '\n') + 1
	span.Start.Byte += bytes.IndexByte(text, '\n') + 1
	return span, true
}

// skeleton gives the code that a template writes, at the offsets that it has in src. Everything
// else is blank, and each interpolation is a name of the same length.
func skeleton(src []byte, span hcl.Range) []byte {
	view := bytes.Clone(src[:span.End.Byte])
	fill(view[:span.Start.Byte], ' ')
	code := view[span.Start.Byte:]
	tokens, _ := hclsyntax.LexTemplate(bytes.Clone(code), "", hcl.InitialPos)
	depth, opener := 0, hclsyntax.Token{}
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			depth++
			if depth == 1 {
				opener = token
			}
		case hclsyntax.TokenTemplateSeqEnd:
			depth--
			if depth == 0 {
				blankSequence(code, opener, token.Range.End.Byte)
			}
		}
	}
	for _, escape := range []string{"$${", "%%{"} {
		copy(code, bytes.ReplaceAll(code, []byte(escape), []byte(" "+escape[1:])))
	}
	return view
}

// blankSequence hides a directive, or an interpolation that has lines to itself and so may write whole blocks.
func blankSequence(code []byte, opener hclsyntax.Token, end int) {
	start := opener.Range.Start.Byte
	alone := isBlank(code[lineStart(code, start):start]) && isBlank(code[end:lineEnd(code, end)])
	if opener.Type == hclsyntax.TokenTemplateControl || alone {
		fill(code[start:end], ' ')
		return
	}
	copy(code[start:end], bytes.Repeat([]byte{placeholder}, end-start))
}

func fill(text []byte, with byte) {
	for i, c := range text {
		if c != '\n' {
			text[i] = with
		}
	}
}

// Embedded parses the code that a template writes, as Session.Template does, for a caller that only reads it.
func Embedded(host *syntax.File, span hcl.Range) *syntax.File {
	return syntax.Parse(host.Path, skeleton(host.Src, span))
}
