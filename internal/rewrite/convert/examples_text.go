package convert

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// bodyAtRoot spells a block's arguments, without a bridge's gate, so that they mean the same in the root module.
// It reports false where they read something that only their own module has.
func bodyAtRoot(r *reach) (string, bool) {
	file := r.Block.Decls[0].File
	if len(r.Block.Decls) > 1 {
		return "", false
	}
	var lines []string
	if repetition := r.Repetition(); repetition.Repeat != module.Single {
		text, ok := atRoot(scoped{r.Instance, file, repetition.Expr, nil}, 0)
		if !ok {
			return "", false
		}
		keyword := map[module.Repeat]string{module.Count: "count", module.ForEach: "for_each"}[repetition.Repeat]
		lines = append(lines, keyword+" = "+text, "")
	}
	for _, attr := range syntax.Attributes(r.Block.Decls[0].Block.Body) {
		if attr.Name == "count" || attr.Name == "for_each" {
			continue
		}
		text, ok := atRoot(scoped{r.Instance, file, attr.Expr, nil}, 0)
		if !ok {
			return "", false
		}
		lines = append(lines, attr.Name+" = "+text)
	}
	return strings.ReplaceAll(strings.Join(lines, "\n"), "\r\n", "\n"), true
}

// scoped is an expression in one instance of a module.
type scoped struct {
	in   *module.Instance
	file *module.File
	expr hclsyntax.Expression
	// each is the instance of the call whose argument it is, or nil.
	each *module.Each
}

// maxSubstitutions bounds a chain of locals, which may be a cycle.
const maxSubstitutions = 20

// atRoot spells an expression in the terms of the root module, by putting in what its variables and locals stand for.
func atRoot(e scoped, depth int) (string, bool) {
	if depth > maxSubstitutions || e.file.JSON || strings.Contains(e.file.Text(e.expr.Range()), "<<") {
		return "", false
	}
	var edits []edit.Edit
	for _, ref := range syntax.RefsIn(e.expr) {
		perInstance := ref.Is("each") || ref.Is("count")
		switch {
		case ref.Binder != nil, ref.Is("terraform"), ref.Is("path", "root"), ref.Is("path", "cwd"):
		case perInstance && e.each == nil, !perInstance && e.in.Parent == nil:
			// The block's own each and count move with it, and the root's names are at home.
		default:
			text, ok := e.meaningOf(ref, depth)
			if !ok {
				return "", false
			}
			edits = append(edits, e.substitute(ref, text))
		}
	}
	text, err := edit.Excerpt(e.file.Src, e.expr.Range(), edits)
	return text, err == nil
}

// meaningOf spells the whole of a reference in the terms of the root module.
func (e scoped) meaningOf(ref *syntax.Ref, depth int) (string, bool) {
	if ref.Is("each") || ref.Is("count") || ref.Is("path") {
		return e.constant(ref)
	}
	definition, found := e.definitionOf(ref)
	if !found {
		return "", false
	}
	text, ok := atRoot(definition, depth+1)
	if !ok {
		return "", false
	}
	expr, err := syntax.ParseExpression("", []byte(text))
	if err != nil {
		return "", false
	}
	selections := string(e.file.Src[ref.Head(2).End.Byte:ref.Expr.SrcRange.End.Byte])
	// var.state.bucket, where the call passes an object of constants
	if selections != "" && len(syntax.RefsIn(expr)) == 0 {
		return e.constant(ref)
	}
	// A variable of a set type made a set of its list, and for_each needs that.
	declared := e.in.Module.Variables()[ref.Name(1)]
	if ref.Is("var") && module.Type(declared).IsSetType() && !strings.HasPrefix(text, "toset(") {
		return "toset(" + text + ")" + selections, true
	}
	switch expr.(type) {
	case *hclsyntax.ConditionalExpr, *hclsyntax.BinaryOpExpr, *hclsyntax.UnaryOpExpr, *hclsyntax.SplatExpr:
		text = "(" + text + ")"
	}
	return text + selections, true
}

func (e scoped) constant(ref *syntax.Ref) (string, bool) {
	var each module.Each
	if e.each != nil {
		each = *e.each
	}
	value := e.in.Eval(ref.Expr, each)
	if !eval.Known(value) {
		return "", false
	}
	return spell.Literal(value), true
}

// definitionOf finds what a local or a variable stands for: its expression, its argument, or its default.
func (e scoped) definitionOf(ref *syntax.Ref) (scoped, bool) {
	name := ref.Name(1)
	if local := e.in.Module.Locals[name]; ref.Is("local") && local.Attribute != nil {
		return scoped{e.in, local.File, local.Expr, nil}, true
	}
	declared := e.in.Module.Variables()[name]
	if !ref.Is("var") || declared == nil {
		return scoped{}, false
	}
	if file := fileSetting(e.in.Call.Item, name); file != nil {
		return scoped{e.in.Parent, file, e.in.Call.Expr(name), &e.in.Each}, true
	}
	file := fileSetting(declared, "default")
	return scoped{e.in, file, declared.Expr("default"), nil}, file != nil
}

// fileSetting gives the file whose attribute of an item is in force, or nil.
func fileSetting(item *module.Item, attribute string) *module.File {
	for _, decl := range slices.Backward(item.Decls) {
		if decl.Block.Body.Attributes[attribute] != nil {
			return decl.File
		}
	}
	return nil
}

// substitute puts text in a reference's place. A string joins the string around it: with "stage" for var.env,
// "${var.env}/vpc" becomes "stage/vpc".
func (e scoped) substitute(ref *syntax.Ref, text string) edit.Edit {
	whole := edit.At(ref.Expr.SrcRange, text)
	before, after := string(e.file.Src[:whole.Start]), string(e.file.Src[whole.End:])
	interpolated := strings.HasSuffix(before, "${") && strings.HasPrefix(after, "}")
	// The text was spelled from an expression, so it parses.
	expr, _ := syntax.ParseExpression("", []byte(text))
	if _, isString := expr.(*hclsyntax.TemplateExpr); !isString || !interpolated || strings.HasSuffix(text, `$"`) {
		return whole
	}
	return edit.Edit{Start: whole.Start - len("${"), End: whole.End + len("}"), Text: text[1 : len(text)-1]}
}
