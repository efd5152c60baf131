package module

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// RemoteState is the type of the data source that tfrewire converts.
const RemoteState = "terraform_remote_state"

// TFEOutputs is the type of the data source that reads the outputs of a workspace of HCP Terraform.
const TFEOutputs = "tfe_outputs"

// Origin says how a file comes to be in a module.
type Origin uint8

// The origins of a file.
const (
	// Own files lie in the module's directory.
	Own Origin = iota
	// Overlaid files lie in a unit's directory, and are copied over its source.
	Overlaid
	// Generated files are written by a generate block. Their Path and lines are those of the text that it starts from.
	Generated
)

// File is one file of a module. Its Path has links resolved, so modules that share a file agree on it.
type File struct {
	*syntax.File
	Name   string
	Origin Origin
	// Label is that of the generate block, and Host the file that holds the block.
	Label, Host string
	// Reader is "file" or "templatefile" where the generate block takes its contents whole from Path.
	Reader string
	// Linked marks a file that the module holds through a symbolic link.
	Linked bool
	// Shadowed marks a .tf file that OpenTofu skips for the .tofu file of the same name.
	Shadowed bool
}

// Override reports whether Terraform merges the file over the others.
func (f *File) Override() bool {
	stem := syntax.Stem(f.Name)
	return stem == "override" || strings.HasSuffix(stem, "_override")
}

// Decl is one block in one file.
type Decl struct {
	File  *File
	Block *hclsyntax.Block
}

// Item is a named block, with those of override files after it.
type Item struct {
	Name  string
	Decls []Decl
}

// Attr gives the attribute in force, or nil.
func (i *Item) Attr(name string) *hclsyntax.Attribute {
	for _, decl := range slices.Backward(i.Decls) {
		if attr, ok := decl.Block.Body.Attributes[name]; ok {
			return attr
		}
	}
	return nil
}

// Expr gives the expression of the attribute in force, or nil.
func (i *Item) Expr(name string) hclsyntax.Expression {
	if attr := i.Attr(name); attr != nil {
		return attr.Expr
	}
	return nil
}

// Source gives the text of the attribute's expression, or "".
func (i *Item) Source(name string) string {
	for _, decl := range slices.Backward(i.Decls) {
		if attr, ok := decl.Block.Body.Attributes[name]; ok && !decl.File.JSON {
			return decl.File.Text(attr.Expr.Range())
		}
	}
	return ""
}

// Range is where the item is declared.
func (i *Item) Range() hcl.Range { return i.Decls[0].Block.TypeRange }

// Repeated reports whether the item has count or for_each.
func (i *Item) Repeated() bool { return i.Attr("count") != nil || i.Attr("for_each") != nil }

// Required reports whether a variable has no default. It is false for nil.
func (i *Item) Required() bool { return i != nil && i.Attr("default") == nil }

// Sensitive reports whether a variable or an output is, or may be, marked sensitive.
func (i *Item) Sensitive() bool {
	return i.Attr("sensitive") != nil && i.Source("sensitive") != "false"
}

// Call is a module block.
type Call struct {
	*Item
	// Dir is the called module, or "" when it cannot be read.
	Dir string
}

// Local is one local value.
type Local struct {
	File *File
	*hclsyntax.Attribute
}
