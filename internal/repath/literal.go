package repath

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// literals offers the value itself, written out, where it depends on nothing but the unit's place.
func (f *file) literals(expr hclsyntax.Expression, _ patches, r role, v viewer) []patches {
	was := v.before(expr)
	if !eval.Known(was) || !v.positional(expr, 0) {
		return nil
	}
	source, note := v.literal(was, r), NoteKept
	if r.kind == onePath {
		note = ""
	}
	if source == "" {
		return nil
	}
	written := replacing(expr.Range(), source, note)
	written[0].particular = r.kind != onePath
	return []patches{written}
}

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
	to, isPath := c.target(text)
	switch {
	case isPath && !c.exact && !tree.IsAbs(text):
		return edit.Quote(c.way(to.base, to, text, text))
	case isPath && !c.exact:
		text = v.move.root() + "/" + c.way(".", to, text, text)
	}
	if rest, inside := strings.CutPrefix(text, v.move.root()); inside && v.config != nil {
		if !v.move.inGit() {
			return `"${get_terragrunt_dir()}/` + edit.Quote(tree.Rel(v.move.Path(v.dir), path.Join(".", rest)))[1:]
		}
		return `"${get_repo_root()}` + edit.Quote(rest)[1:]
	}
	if strings.Contains(text, v.move.root()) {
		return ""
	}
	return edit.Quote(text)
}

// positional reports whether an expression reads neither a file nor the environment, whose values must not be frozen into code.
func (v viewer) positional(expr hclsyntax.Expression, depth int) bool {
	plain := depth < 20
	syntax.Visit(expr, func(node hclsyntax.Node) {
		switch node := node.(type) {
		case *hclsyntax.FunctionCallExpr:
			_, reads := argumentRole(node, 0, role{})
			plain = plain && node.Name != "get_env" && (!reads || node.Name == "abspath")
		case *hclsyntax.ScopeTraversalExpr:
			owner, attr := v.definition(node.Traversal)
			named := slices.Contains([]string{"local", "include", "var", "dependency", "feature", "values"}, node.Traversal.RootName())
			plain = plain && (!named || attr != nil && viewer{view: owner}.positional(attr.Expr, depth+1))
		}
	})
	return plain
}
