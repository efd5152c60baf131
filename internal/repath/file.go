package repath

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/syntax"
)

// file is one file under repair, and all who see it.
type file struct {
	*syntax.File
	move    *Move
	viewers []viewer
	// frozen files may not be edited.
	frozen bool

	localRoles map[string]role
	locals     map[*hclsyntax.Attribute]patches
	tables     []*table
	// dangling are the paths for which no repair holds.
	dangling []hcl.Range
}

// patch is an edit inside an expression.
type patch struct {
	edit.Edit
	// note says why, where the new text does not speak for itself.
	note string
	// particular marks a value that is right for some units only, and so not for whichever comes to share the file.
	particular bool
	// tables are the pins that the new text reads.
	tables []*table
}

type patches []patch

func replacing(where hcl.Range, source, note string) patches {
	return patches{{Edit: edit.At(where, source), note: note}}
}

// isOwn reports whether the file belongs to one unit, and cannot come to serve others.
func (f *file) isOwn() bool {
	v := f.viewers[0]
	return len(f.viewers) == 1 && (v.config == nil || v.config == v.unit.Own)
}

// inlined turns a plain string in an interpolation of its own into text of the template.
func (f *file) inlined(change patch) patch {
	text := strings.Trim(change.Text, `"`)
	if change.Text == `"`+text+`"` && !strings.ContainsAny(text, `"\`) &&
		bytes.HasSuffix(f.Src[:change.Start], []byte("${")) && bytes.HasPrefix(f.Src[change.End:], []byte("}")) {
		change.Edit = edit.Edit{Start: change.Start - len("${"), End: change.End + len("}"), Text: text}
	}
	return change
}

// source gives the text of a range, with the patches that lie inside it.
func (f *file) source(where hcl.Range, changes patches) string {
	edits := make([]edit.Edit, len(changes))
	for i, change := range changes {
		edits[i] = change.Edit
	}
	// Overlapping patches give no text, which then does not parse.
	text, _ := edit.Excerpt(f.Src, where, edits)
	return text
}

// patched gives an expression as the patches leave it.
func (f *file) patched(expr hclsyntax.Expression, changes patches) (hclsyntax.Expression, bool) {
	if len(changes) == 0 {
		return expr, true
	}
	source := f.source(expr.Range(), changes)
	if f.inTemplate(expr) {
		parsed, err := syntax.ParseTemplate(f.Path, []byte(source))
		return parsed, err == nil
	}
	parsed, err := syntax.ParseExpression(f.Path, []byte(source+"\n"))
	return parsed, err == nil
}

// inTemplate reports whether an expression is a directive of a template or the text inside one, which cannot stand alone.
func (f *file) inTemplate(expr hclsyntax.Expression) bool {
	source := f.Text(expr.Range())
	if _, ok := expr.(*hclsyntax.TemplateExpr); ok {
		quoted := len(source) > 1 && source[0] == '"' && source[len(source)-1] == '"' && !f.followsDirective(expr.Range().Start.Byte)
		return !quoted && !strings.HasPrefix(source, "<<")
	}
	return strings.HasPrefix(source, "%{")
}

func (f *file) followsDirective(at int) bool { return at > 0 && f.Src[at-1] == '}' }

func (f *file) isHeredoc(expr hclsyntax.Expression) bool {
	return strings.HasPrefix(f.Text(expr.Range()), "<<")
}

// failing lists the viewers for which the patched expression does not do what it did.
func (f *file) failing(expr hclsyntax.Expression, changes patches, r role, viewers []viewer) []viewer {
	repaired, ok := f.patched(expr, changes)
	if !ok {
		return viewers
	}
	return slices.DeleteFunc(slices.Clone(viewers), func(v viewer) bool { return v.keeps(expr, repaired, r) })
}

// holds reports whether the patched expression does what it did, for every viewer.
func (f *file) holds(expr hclsyntax.Expression, changes patches, r role, viewers []viewer) bool {
	repaired, ok := f.patched(expr, changes)
	return ok && !slices.ContainsFunc(viewers, func(v viewer) bool { return !v.keeps(expr, repaired, r) })
}

func (v viewer) keeps(expr, repaired hclsyntax.Expression, r role) bool {
	return r.kind == free || v.matcher(r).Same(v.before(expr), v.after(repaired))
}

// operands lists the expressions that a node computes its value from.
func operands(expr hclsyntax.Expression) []hclsyntax.Expression {
	switch expr := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return []hclsyntax.Expression{expr.Expression}
	case *hclsyntax.TemplateWrapExpr:
		return []hclsyntax.Expression{expr.Wrapped}
	case *hclsyntax.TemplateJoinExpr:
		return []hclsyntax.Expression{expr.Tuple}
	case *hclsyntax.ObjectConsKeyExpr:
		if hcl.ExprAsKeyword(expr.Wrapped) == "" || expr.ForceNonLiteral {
			return []hclsyntax.Expression{expr.Wrapped}
		}
	case *hclsyntax.TemplateExpr:
		return expr.Parts
	case *hclsyntax.TupleConsExpr:
		return expr.Exprs
	case *hclsyntax.FunctionCallExpr:
		return expr.Args
	case *hclsyntax.RelativeTraversalExpr:
		return []hclsyntax.Expression{expr.Source}
	case *hclsyntax.SplatExpr:
		return []hclsyntax.Expression{expr.Source}
	case *hclsyntax.IndexExpr:
		return []hclsyntax.Expression{expr.Collection, expr.Key}
	case *hclsyntax.BinaryOpExpr:
		return []hclsyntax.Expression{expr.LHS, expr.RHS}
	case *hclsyntax.UnaryOpExpr:
		return []hclsyntax.Expression{expr.Val}
	}
	return nil
}
