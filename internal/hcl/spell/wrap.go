package spell

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
)

// Width is where a line is wrapped. It leaves room for the spaces with which fmt aligns a line with its neighbours.
const Width = 100

// Wrapped lays out the value of `name = expr` in a top-level block or object. It breaks the lines that pass Width,
// from the outside in, and adds nothing but white space and trailing commas.
func Wrapped(name, expr string) string {
	start := len("  " + name + " = ")
	if start+len(expr) <= Width {
		return expr
	}
	parsed, problems := hclsyntax.ParseExpression([]byte(expr), "", hcl.InitialPos)
	// A comment or a heredoc ends at a line's end, so the lines around it must stay as they are.
	if problems.HasErrors() || containsAny(expr, "<<", "#", "//", "/*") {
		return expr
	}
	return string(hclwrite.Format([]byte(wrapper(expr).wrap(parsed, start, 1))))
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

// wrapper is the text of the expression that is being wrapped.
type wrapper string

func (w wrapper) text(expr hclsyntax.Expression) string {
	return string(w[expr.Range().Start.Byte:expr.Range().End.Byte])
}

// wrap lays out an expression that starts at a column, on a line that is indented depth times.
func (w wrapper) wrap(expr hclsyntax.Expression, column, depth int) string {
	text := w.text(expr)
	if column+len(text) <= Width {
		return text
	}
	inner := 2 * (depth + 1)
	switch expr := expr.(type) {
	case *hclsyntax.RelativeTraversalExpr:
		// concat(a, b)[0]
		selection := text[len(w.text(expr.Source)):]
		return w.wrap(expr.Source, column+len(selection), depth) + selection
	case *hclsyntax.FunctionCallExpr:
		return w.wrapCall(expr, column, depth)
	case *hclsyntax.ForExpr:
		return w.wrapFor(expr, depth)
	case *hclsyntax.TupleConsExpr:
		lines := []string{"["}
		for _, element := range expr.Exprs {
			lines = append(lines, w.wrap(element, inner+len(","), depth+1)+",")
		}
		return strings.Join(append(lines, "]"), "\n")
	case *hclsyntax.ObjectConsExpr:
		// The entries of { a = 1, b = 2 } would lose their commas.
		if len(expr.Items) > 1 && !strings.Contains(text, "\n") || strings.Contains(text, ",\n}") {
			return text
		}
		lines := []string{"{"}
		for _, item := range expr.Items {
			key := w.text(item.KeyExpr) + " = "
			lines = append(lines, key+w.wrap(item.ValueExpr, inner+len(key), depth+1))
		}
		return strings.Join(append(lines, "}"), "\n")
	}
	return text
}

func (w wrapper) wrapCall(call *hclsyntax.FunctionCallExpr, column, depth int) string {
	switch {
	case call.ExpandFinal || len(call.Args) == 0:
		return w.text(call)
	case len(call.Args) == 1:
		// jsonencode({ ... }) opens and closes with its argument.
		return call.Name + "(" + w.wrap(call.Args[0], column+len(call.Name+"()"), depth) + ")"
	}
	text := call.Name + "("
	for i, argument := range call.Args {
		separator := "\n"
		// The two strings of replace(x, "a", "b") are read together.
		if i > 0 && w.text(argument)[0] == '"' && w.text(call.Args[i-1])[0] == '"' {
			separator = " "
		}
		text += separator + w.wrap(argument, 2*(depth+1)+len(","), depth+1) + ","
	}
	return text + "\n)"
}

func (w wrapper) wrapFor(loop *hclsyntax.ForExpr, depth int) string {
	if loop.Group {
		return w.text(loop)
	}
	inner := 2 * (depth + 1)
	head := strings.TrimSpace(string(w[loop.OpenRange.End.Byte:loop.ValExpr.Range().Start.Byte]))
	body := head + " " + w.wrap(loop.ValExpr, inner+len(head+" "), depth+1)
	if loop.CondExpr != nil {
		body += "\nif " + w.text(loop.CondExpr)
	}
	text := w.text(loop)
	return text[:1] + "\n" + body + "\n" + text[len(text)-1:]
}
