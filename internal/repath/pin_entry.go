package repath

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// oldSource writes the value that an expression had, or gives "". What comes from a file or the environment stays an
// expression, since it may be different for the next person.
func (f *file) oldSource(expr hclsyntax.Expression, v viewer, depth int) string {
	if was := v.before(expr); eval.Known(was) && v.positional(expr, 0) {
		return v.literal(was, role{kind: exact})
	}
	if v.keeps(expr, expr, role{kind: exact}) {
		return f.Text(expr.Range())
	}
	if name, isLocal := syntax.NameUnder("local", expr); isLocal && depth < 20 {
		if _, attr := v.local(name); attr != nil {
			return f.oldSource(attr.Expr, v, depth+1)
		}
	}
	var changes patches
	for _, operand := range operands(expr) {
		if !v.keeps(operand, operand, role{kind: exact}) {
			changes = append(changes, f.inlined(replacing(operand.Range(), f.oldSource(operand, v, depth+1), "")[0]))
		}
	}
	if len(changes) > 0 && f.holds(expr, changes, role{kind: exact}, []viewer{v}) {
		return f.source(expr.Range(), changes)
	}
	// The parts are out of reach, as in an include's local, so the region is taken out of the whole.
	for _, source := range f.withoutRegions(f.Text(expr.Range()), nil, nil) {
		if f.holds(expr, replacing(expr.Range(), source, ""), role{kind: exact}, []viewer{v}) {
			return source
		}
	}
	return ""
}

// oldFile writes the absolute path of the local state that an expression named, and gives that path.
func (f *file) oldFile(expr hclsyntax.Expression, v viewer) (string, cty.Value) {
	files, name := v.move.Before, eval.Text(v.before(expr))
	old := files.Abs(files.Join(v.subject(), name))
	if v.positional(expr, 0) {
		return v.literalText(old, role{kind: exact}), cty.StringVal(old)
	}
	source := f.oldSource(expr, v, 0)
	if source == "" || tree.IsAbs(name) {
		return source, v.before(expr)
	}
	dir := files.Abs(v.subject())
	rest, quoted := strings.CutPrefix(source, `"`)
	if !quoted {
		rest = "${" + source + `}"`
	}
	return strings.TrimSuffix(v.literalText(dir, role{kind: exact}), `"`) + "/" + rest, cty.StringVal(dir + "/" + name)
}
