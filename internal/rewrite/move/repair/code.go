package repair

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// patch is an edit inside an expression.
type patch struct {
	edit.Edit
	// note says why, where the new text does not speak for itself.
	note string
	// particular marks a value that is right for some units only, and so not for whichever comes to share the file.
	particular bool
	// undoes marks the removal of an earlier move's repair, whose note goes too.
	undoes bool
	// tables are the pins that the new text reads.
	tables []*table
}

func (p patch) within(where hcl.Range) bool {
	return p.Start >= where.Start.Byte && p.End <= where.End.Byte
}

type patches []patch

func replacing(where hcl.Range, source, note string) patches {
	return patches{{Edit: edit.At(where, source), note: note}}
}

func (ps patches) inside(where hcl.Range) patches {
	return slices.DeleteFunc(slices.Clone(ps), func(p patch) bool { return !p.within(where) })
}

// replaced puts others in the place of the patches inside a range.
func (ps patches) replaced(where hcl.Range, others patches) patches {
	rest := slices.DeleteFunc(slices.Clone(ps), func(p patch) bool { return p.within(where) })
	return append(rest, others...)
}

// code is the text of a file. It knows nothing of the move.
type code struct{ *syntax.File }

// source gives the text of a range, with the patches that lie inside it.
func (c code) source(where hcl.Range, changes patches) string {
	edits := make([]edit.Edit, len(changes))
	for i, change := range changes {
		edits[i] = change.Edit
	}
	// Overlapping patches give no text, which then does not parse.
	text, _ := edit.Excerpt(c.Src, where, edits)
	return text
}

// patched gives an expression as the patches leave it.
func (c code) patched(expr hclsyntax.Expression, changes patches) (hclsyntax.Expression, bool) {
	if len(changes) == 0 {
		return expr, true
	}
	source := c.source(expr.Range(), changes)
	if c.inTemplate(expr) {
		parsed, err := syntax.ParseTemplate(c.Path, []byte(source))
		return parsed, err == nil
	}
	parsed, err := syntax.ParseExpression(c.Path, []byte(source+"\n"))
	return parsed, err == nil
}

// inlined turns a plain string in an interpolation of its own into text: "${"stage"}-app" becomes "stage-app".
func (c code) inlined(change patch) patch {
	text := strings.Trim(change.Text, `"`)
	plain := change.Text == `"`+text+`"` && !strings.ContainsAny(text, `"\`)
	alone := bytes.HasSuffix(c.Src[:change.Start], []byte("${")) && bytes.HasPrefix(c.Src[change.End:], []byte("}"))
	if plain && alone {
		change.Edit = edit.Edit{Start: change.Start - len("${"), End: change.End + len("}"), Text: text}
	}
	return change
}

// inTemplate reports whether an expression is a directive of a template or the text inside one, which cannot
// stand alone:
//
//	"%{if local.shared}../common%{endif}"
func (c code) inTemplate(expr hclsyntax.Expression) bool {
	source := c.Text(expr.Range())
	if _, ok := expr.(*hclsyntax.TemplateExpr); !ok {
		return strings.HasPrefix(source, "%{")
	}
	start := expr.Range().Start.Byte
	followsDirective := start > 0 && c.Src[start-1] == '}'
	quoted := len(source) > 1 && source[0] == '"' && source[len(source)-1] == '"' && !followsDirective
	return !quoted && !c.isHeredoc(expr)
}

func (c code) isHeredoc(expr hclsyntax.Expression) bool {
	return strings.HasPrefix(c.Text(expr.Range()), "<<")
}

func isTemplate(expr hclsyntax.Expression) bool {
	switch expr.(type) {
	case *hclsyntax.TemplateExpr, *hclsyntax.TemplateWrapExpr:
		return true
	}
	return false
}

func isLiteral(expr hclsyntax.Expression) bool {
	_, ok := expr.(*hclsyntax.LiteralValueExpr)
	return ok
}

func isCallOf(name string, expr hclsyntax.Expression) bool {
	call, ok := expr.(*hclsyntax.FunctionCallExpr)
	return ok && call.Name == name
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
