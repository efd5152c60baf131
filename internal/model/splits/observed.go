package splits

import (
	"github.com/zclconf/go-cty/cty"
)

// Observed is what only the state of a unit, and a plan of it, can tell. The zero Observed tells nothing.
type Observed struct {
	// Providers lists, by the name of a module call, the root's providers that the resources below it use. Each is
	// the last part of the provider's source, with ".ALIAS" if it has one.
	Providers map[string][]string
	// Values holds the value of each expression that was asked for and that does not fail. What Terraform takes for
	// sensitive has the mark Sensitive. They may be secrets: never print them.
	Values map[string]cty.Value
}

type mark string

// Sensitive is the mark of a value that a plan hides.
const Sensitive mark = "sensitive"
