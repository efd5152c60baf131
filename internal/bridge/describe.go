package bridge

import (
	"regexp"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/syntax"
)

var described = regexp.MustCompile(`^Outputs?( .+)? of (the|each) .+ unit\.$`)

// Describe words the description of a new variable. output is empty for a variable that holds several.
func Describe(output, producer string, several bool) string {
	what, which := "Outputs", "the"
	if output != "" {
		what = "Output " + output
	}
	if several {
		which = "each"
	}
	return what + " of " + which + " " + producer + " unit."
}

// Described reports whether a variable block has a description that Describe could have written.
func Described(variable *hclsyntax.Block) bool {
	return described.MatchString(syntax.LiteralAttribute(variable.Body, "description"))
}
