package module

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// Enabled gives the attribute with which OpenTofu switches a block off, lifecycle { enabled = ... }, or nil.
func Enabled(block *hclsyntax.Block) *hclsyntax.Attribute {
	for _, lifecycle := range syntax.Blocks(block.Body, "lifecycle") {
		if attr := lifecycle.Body.Attributes["enabled"]; attr != nil {
			return attr
		}
	}
	return nil
}

// Switched reports whether the item has such an attribute.
func (i *Item) Switched() bool {
	return slices.ContainsFunc(i.Decls, func(decl Decl) bool { return Enabled(decl.Block) != nil })
}

// Ephemeral reports whether a variable or an output is, or may be, marked ephemeral.
func (i *Item) Ephemeral() bool {
	return i.Attr("ephemeral") != nil && i.Source("ephemeral") != "false"
}
