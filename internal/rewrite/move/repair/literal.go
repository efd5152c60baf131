package repair

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
)

// literal writes a value of before the move as it must be after it, or gives "".
func (v viewer) literal(value cty.Value, r role) string {
	text, isText := eval.String(value)
	switch {
	case isText:
		return v.literalText(text, r)
	case value.IsNull() || eval.IsMapping(value):
		return ""
	case value.Type().IsPrimitiveType():
		return eval.Text(value)
	}
	var elements []string
	for _, element := range value.Elements() {
		elements = append(elements, v.literal(element, r))
	}
	return "[" + strings.Join(elements, ", ") + "]"
}

func (v viewer) literalText(text string, r role) string {
	c := v.matcher(r)
	to, isPath := c.Target(text)
	switch {
	case isPath && c.Kind != paths.Exact && !tree.IsAbs(text):
		return spell.Quote(c.way(to.Base, to, text, text))
	case isPath && c.Kind != paths.Exact:
		text = v.move.Root() + "/" + c.way(".", to, text, text)
	}
	if rest, inside := strings.CutPrefix(text, v.move.Root()); inside && v.config != nil {
		if !inGit(v.move) {
			way := tree.Rel(v.move.Path(v.dir), path.Join(".", rest))
			return `"${get_terragrunt_dir()}/` + spell.Quote(way)[1:]
		}
		return `"${get_repo_root()}` + spell.Quote(rest)[1:]
	}
	if strings.Contains(text, v.move.Root()) {
		return ""
	}
	return spell.Quote(text)
}

// namedValues are the starts of references whose values come from another expression.
var namedValues = []string{"local", "include", "var", "dependency", "feature", "values"}

// dependsOnlyOnPlace reports whether an expression reads neither a file nor the environment, whose values
// must not be written into code.
func (v viewer) dependsOnlyOnPlace(expr hclsyntax.Expression, depth int) bool {
	plain := depth < 20
	syntax.Visit(expr, func(node hclsyntax.Node) {
		switch node := node.(type) {
		case *hclsyntax.FunctionCallExpr:
			_, reads := argumentRole(node, 0, role{})
			plain = plain && node.Name != "get_env" && (!reads || node.Name == "abspath")
		case *hclsyntax.ScopeTraversalExpr:
			owner, attr := v.definition(node.Traversal)
			named := slices.Contains(namedValues, node.Traversal.RootName())
			plain = plain && (!named || attr != nil && viewer{view: owner}.dependsOnlyOnPlace(attr.Expr, depth+1))
		}
	})
	return plain
}
