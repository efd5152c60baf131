package adopt

import (
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/engine"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// oldest is the first version of Terraform that Terragrunt runs.
const oldest = "0.12.0"

// legacyText matches, in a file that does not parse, what only Terraform 0.11 wrote.
var legacyText = regexp.MustCompile(`type\s*=\s*"(string|list|map)"|required_version\s*=\s*"[=~> ]*0\.(9|10|11)\b`)

// legacySign finds what shows a root's code to be for Terraform 0.11. Most of that parses as today's does.
func legacySign(g *graph.Graph, code []*module.Module) (hcl.Range, bool) {
	if where, old := engine.Below(code[0], oldest); old {
		return where, true
	}
	if where, old := engine.PinnedBelow(g.Tree, code[0].Dir, oldest); old {
		return where, true
	}
	for _, m := range code {
		for _, lookup := range m.Lookups {
			// config { bucket = "states" }
			for _, block := range syntax.Blocks(lookup.Decls[0].Block.Body, "config") {
				return block.TypeRange, true
			}
		}
		for _, file := range m.Files {
			if m.Broken == nil {
				break
			}
			if at := legacyText.FindIndex(file.Src); at != nil {
				line := 1 + strings.Count(string(file.Src[:at[0]]), "\n")
				return hcl.Range{Filename: file.Path, Start: hcl.Pos{Line: line}}, true
			}
		}
	}
	return hcl.Range{}, false
}
