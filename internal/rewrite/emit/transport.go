package emit

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/model/types"
)

// Encoded wraps an input so that it reaches a variable of some type unchanged, and gives the comment that says why.
// Terraform parses what it gets as HCL for every type but string.
func Encoded(expr string, kind cty.Type, content types.Content) (value, why string) {
	switch {
	case kind == cty.String:
		return expr, ""
	// Terraform would read "${x}" or "%{x}" in the value as a template.
	case content.Markers:
		return `replace(replace(jsonencode(` + expr + `), "$", "\\u0024"), "%", "\\u0025")`,
			"# $ and % are escaped, or Terraform would read templates in the value."
	case kind == cty.DynamicPseudoType:
		return "jsonencode(" + expr + ")", "# Terraform parses an input of type any, so it is sent as JSON."
	}
	return expr, ""
}

// SetInputWithControls is SetInputByFile, for a value that holds control characters.
func (f *UnitFile) SetInputWithControls(name, value string) *UnitFile {
	return f.SetInputByFile(name, value, "Holds control characters, which an input cannot carry.")
}
