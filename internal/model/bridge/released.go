package bridge

import (
	"regexp"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

var releasedDescription = regexp.MustCompile(`^Outputs?( .+)? of (the|each) .+ unit\.$`)

// hasReleasedDescription reports whether a variable's description is one that the first release wrote. Version 1
// leaves no other trace once its marker is deleted or its block removed, so this is asked where structure says nothing.
func hasReleasedDescription(variable *module.Item) bool {
	return variable != nil &&
		releasedDescription.MatchString(syntax.LiteralAttribute(variable.Decls[0].Block.Body, "description"))
}
