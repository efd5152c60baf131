// Package spell gives the HCL for names and values. It edits no file.
package spell

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// Quote renders text as an HCL string in which nothing is interpolated.
func Quote(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"\$%`, r) }) {
		return `"` + text + `"`
	}
	return Literal(cty.StringVal(text))
}

// Literal renders a value.
func Literal(value cty.Value) string { return string(hclwrite.TokensForValue(value).Bytes()) }

// Key renders an object key, bare where that is safe.
func Key(name string) string {
	if syntax.IsIdentifier(name) && name != "for" && name != "null" {
		return name
	}
	return Quote(name)
}

// Selector renders the selection of an attribute.
func Selector(name string) string {
	if syntax.IsIdentifier(name) {
		return "." + name
	}
	return "[" + Quote(name) + "]"
}

// List renders a list of strings on one line.
func List(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = Quote(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
