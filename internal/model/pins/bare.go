package pins

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// OnlyPinsDiffer reports whether two versions of a file have pins, and say the same without them.
func OnlyPinsDiffer(a, b *syntax.File) bool {
	if a.Err != nil || b.Err != nil || len(Uses(a))+len(Uses(b)) == 0 {
		return false
	}
	return WithoutPins(a) == WithoutPins(b)
}

// WithoutPins gives the tokens of a file but for its tables and the lookups around its keys.
func WithoutPins(file *syntax.File) string {
	var cuts []hcl.Range
	for _, use := range Uses(file) {
		call, original := use.Call.Range(), use.Original.Range()
		cuts = append(cuts, hcl.Range{Start: call.Start, End: original.Start})
		cuts = append(cuts, hcl.Range{Start: original.End, End: call.End})
		if _, table, _ := Table(file, use.Table); table != nil {
			cuts = append(cuts, table.SrcRange)
		}
	}
	// The file has parsed, so it has no faults to report.
	tokens, _ := hclsyntax.LexConfig(file.Src, file.Path, hcl.InitialPos)
	var kept [][]byte
	for _, token := range tokens {
		isCut := slices.ContainsFunc(cuts, func(cut hcl.Range) bool { return cut.ContainsOffset(token.Range.Start.Byte) })
		if !isCut && token.Type != hclsyntax.TokenComment && token.Type != hclsyntax.TokenNewline {
			kept = append(kept, token.Bytes)
		}
	}
	// The first table of a file may have brought its own locals block.
	return strings.Replace(string(bytes.Join(kept, []byte{0})), "locals\x00{\x00}\x00", "", 1)
}
