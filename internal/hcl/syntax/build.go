package syntax

import (
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// build gives the very tree that hclsyntax.ParseConfig would, for a source that skim has accepted. It spares the
// lexer, which takes most of that parser's time and memory. It gives nil for a file that it leaves to the parser.
// ready holds the first top-level blocks, if they are built already.
func build(path string, src []byte, ready hclsyntax.Blocks) *hclsyntax.Body {
	b := &builder{skimmer: skimmer{src: src}, path: path, text: string(src), counted: hcl.InitialPos, ready: ready}
	// A column counts what a reader sees as one character, which is one byte only in ASCII.
	if utf8.RuneCount(src) != len(src) {
		return nil
	}
	// The body starts at the first token. A comment is one only if it ends a line.
	rest := strings.TrimLeft(b.text, " \t")
	if strings.HasPrefix(rest, "/*") || !strings.Contains(rest, "\n") {
		return nil
	}
	b.at = len(src) - len(rest)
	return b.buildBody(b.pos())
}

// builder walks the source as a skimmer does, and checks nothing.
type builder struct {
	skimmer
	path string
	// text is the source. Names and strings are cut from it, and so need no memory of their own.
	text string
	// counted is the place up to which lines and columns have been counted.
	counted hcl.Pos
	// ready holds the next blocks, which need not be built.
	ready hclsyntax.Blocks
}

// pos gives the place that the builder has reached.
func (b *builder) pos() hcl.Pos {
	for _, c := range b.src[b.counted.Byte:b.at] {
		b.counted.Column++
		if c == '\n' {
			b.counted.Line++
			b.counted.Column = 1
		}
	}
	b.counted.Byte = b.at
	return b.counted
}

// start skips space and comments, and gives the place after them.
func (b *builder) start() hcl.Pos {
	b.next()
	return b.pos()
}

// since gives the range from an earlier place up to here.
func (b *builder) since(start hcl.Pos) hcl.Range {
	return hcl.Range{Filename: b.path, Start: start, End: b.pos()}
}

// symbol consumes the one character that comes next.
func (b *builder) symbol() hcl.Range {
	start := b.start()
	b.at++
	return b.since(start)
}

// name consumes the name that comes next.
func (b *builder) name() (string, hcl.Range) {
	start := b.start()
	b.word()
	return b.text[start.Byte:b.at], b.since(start)
}

// buildBody consumes items, and the closing brace if the body is a block's.
func (b *builder) buildBody(start hcl.Pos) *hclsyntax.Body {
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}, Blocks: hclsyntax.Blocks{}}
	for b.blankLines(); b.at < len(b.src) && !b.take("}"); b.blankLines() {
		name, where := b.name()
		if b.next() == '=' {
			body.Attributes[name] = b.buildAttribute(name, where)
		} else {
			body.Blocks = append(body.Blocks, b.buildBlock(name, where))
		}
	}
	body.SrcRange = b.since(start)
	body.EndRange = b.since(b.pos())
	return body
}

func (b *builder) buildBlock(kind string, where hcl.Range) *hclsyntax.Block {
	if len(b.ready) > 0 {
		block := b.ready[0]
		b.ready = b.ready[1:]
		b.at = block.CloseBraceRange.End.Byte
		return block
	}
	block := &hclsyntax.Block{Type: kind, TypeRange: where}
	for b.next() != '{' {
		start := b.pos()
		if b.word() == nil {
			b.label()
		}
		block.Labels = append(block.Labels, strings.Trim(b.text[start.Byte:b.at], `"`))
		block.LabelRanges = append(block.LabelRanges, b.since(start))
	}
	block.OpenBraceRange = b.symbol()
	block.Body = b.buildBody(block.OpenBraceRange.Start)
	block.CloseBraceRange = block.Body.EndRange
	block.CloseBraceRange.Start.Byte--
	block.CloseBraceRange.Start.Column--
	return block
}

func (b *builder) buildAttribute(name string, where hcl.Range) *hclsyntax.Attribute {
	attr := &hclsyntax.Attribute{Name: name, NameRange: where, EqualsRange: b.symbol()}
	start := b.start()
	attr.Expr = b.simple()
	if attr.Expr == nil {
		attr.Expr = b.parseFrom(start)
	}
	attr.SrcRange = hcl.RangeBetween(where, attr.Expr.Range())
	return attr
}

// parseFrom goes back to the start of an attribute's expression, and hands all of it to the parser.
func (b *builder) parseFrom(start hcl.Pos) hclsyntax.Expression {
	b.at, b.counted, b.bracketed = start.Byte, start, false
	b.expression()
	// A heredoc needs the line break after its last marker.
	end := min(b.at+1, len(b.src))
	expr, _ := hclsyntax.ParseExpression(b.src[start.Byte:end], b.path, start)
	return expr
}
