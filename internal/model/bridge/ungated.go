package bridge

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

var (
	markedLine    = regexp.MustCompile(`(?m)^[ \t]*` + markerPrefix + `.*\n`)
	leadingBlanks = regexp.MustCompile(`^\{\s*\n`)
)

// Ungated spells a lookup's block as it would be without a bridge, under a name.
func Ungated(file *syntax.File, block *hclsyntax.Block, name string) string {
	body := file.Text(hcl.RangeBetween(block.OpenBraceRange, block.CloseBraceRange))
	_, marked := VersionIn(file.Src, block)
	for keyword, repeat := range map[string]module.Repeat{"count": module.Count, "for_each": module.ForEach} {
		attr := block.Body.Attributes[keyword]
		if attr == nil || !marked {
			continue
		}
		own := ""
		if _, original := ungate(module.Repetition{Repeat: repeat, Expr: attr.Expr}); original.Expr != nil {
			own = keyword + " = " + file.Text(original.Expr.Range())
		}
		body = strings.Replace(body, file.Text(attr.SrcRange), own, 1)
	}
	body = markedLine.ReplaceAllString(strings.ReplaceAll(body, "\r", ""), "")
	return fmt.Sprintf("data %q %q %s", module.RemoteState, name, leadingBlanks.ReplaceAllString(body, "{\n"))
}
