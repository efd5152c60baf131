package syntax

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Reparse is Parse for a new version of a file. The two share the syntax of the items above the first change,
// which is most of it where code was appended.
func Reparse(earlier *File, src []byte) *File {
	if !earlier.JSON && earlier.Err == nil && CheckLimits(earlier.Path, src) == nil {
		if body := resumed(earlier, src); body != nil {
			return &File{Path: earlier.Path, Src: src, body: body}
		}
	}
	return Parse(earlier.Path, src)
}

// resumed parses src from the end of the last block that is as it was. It gives nil where only a whole parse can tell.
func resumed(earlier *File, src []byte) *hclsyntax.Body {
	old := earlier.Body()
	kept, start := unchangedBlocks(earlier, src)
	if kept == 0 || bytes.HasPrefix(src[start.Byte:], []byte(BOM)) {
		return nil
	}
	parsed, problems := hclsyntax.ParseConfig(src[start.Byte:], earlier.Path, start)
	body, _ := parsed.Body.(*hclsyntax.Body)
	if problems.HasErrors() {
		return nil
	}
	for name, attr := range old.Attributes {
		if attr.SrcRange.Start.Byte < start.Byte {
			if body.Attributes[name] != nil {
				return nil
			}
			body.Attributes[name] = attr
		}
	}
	body.Blocks, body.SrcRange.Start = slices.Concat(old.Blocks[:kept], body.Blocks), old.SrcRange.Start
	return body
}

// unchangedBlocks counts the leading blocks that src still has, and gives the start of the line below them.
func unchangedBlocks(earlier *File, src []byte) (count int, next hcl.Pos) {
	same := 0
	for same < min(len(src), len(earlier.Src)) && src[same] == earlier.Src[same] {
		same++
	}
	for i, block := range slices.Backward(earlier.Body().Blocks) {
		end := block.CloseBraceRange.End
		for _, newline := range []string{"\n", "\r\n"} {
			if end.Byte < same && bytes.HasPrefix(src[end.Byte:same], []byte(newline)) {
				return i + 1, hcl.Pos{Line: end.Line + 1, Column: 1, Byte: end.Byte + len(newline)}
			}
		}
	}
	return 0, next
}
