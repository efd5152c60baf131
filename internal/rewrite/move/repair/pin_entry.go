package repair

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// oldSource writes the value that an expression had, or gives "". What comes from a file or the environment stays an
// expression, since it may be different for the next person.
func oldSource(f *file, expr hclsyntax.Expression, v viewer, depth int) string {
	if was := v.before(expr); eval.Known(was) && v.dependsOnlyOnPlace(expr, 0) {
		return v.literal(was, exactRole)
	}
	if v.keeps(expr, expr, exactRole) {
		return f.Text(expr.Range())
	}
	if name, isLocal := syntax.NameUnder("local", expr); isLocal && depth < 20 {
		if _, attr := v.local(name); attr != nil {
			return oldSource(f, attr.Expr, v, depth+1)
		}
	}
	exact := f.goal(exactRole).only(v)
	var changes patches
	for _, operand := range operands(expr) {
		if !v.keeps(operand, operand, exactRole) {
			old := patch{Edit: edit.At(operand.Range(), oldSource(f, operand, v, depth+1))}
			changes = append(changes, f.inlined(old))
		}
	}
	if len(changes) > 0 && exact.holds(expr, changes) {
		return f.source(expr.Range(), changes)
	}
	// The parts are out of reach, as in an include's local, so the move is undone in the whole.
	for _, source := range v.undoings(f.Text(expr.Range())) {
		if exact.holds(expr, replacing(expr.Range(), source, "")) {
			return source
		}
	}
	return ""
}

// oldFile writes the absolute path of the local state that an expression named, and gives that path.
func oldFile(f *file, expr hclsyntax.Expression, v viewer) (string, cty.Value) {
	files, name := v.move.Before, eval.Text(v.before(expr))
	old := files.Abs(files.Join(v.subject(), name))
	if v.dependsOnlyOnPlace(expr, 0) {
		return v.literalText(old, exactRole), cty.StringVal(old)
	}
	source := oldSource(f, expr, v, 0)
	if source == "" || tree.IsAbs(name) {
		return source, v.before(expr)
	}
	dir := files.Abs(v.subject())
	rest, quoted := strings.CutPrefix(source, `"`)
	if !quoted {
		rest = "${" + source + `}"`
	}
	return strings.TrimSuffix(v.literalText(dir, exactRole), `"`) + "/" + rest, cty.StringVal(dir + "/" + name)
}
