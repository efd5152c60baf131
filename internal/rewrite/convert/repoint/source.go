package repoint

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

func escaped(text string) string {
	quoted := spell.Quote(text)
	return quoted[1 : len(quoted)-1]
}

// Call points the source of a module block at another ref.
func Call(doc *edit.Doc, block *hclsyntax.Block, ref string) {
	if source, ok := block.Body.Attributes["source"]; ok {
		if where, ok := writtenRef(doc.File, source.Expr); ok {
			doc.Replace(where, escaped(ref))
		}
	}
}

// writtenRef finds a ref that an expression spells out, once.
func writtenRef(file *syntax.File, source hclsyntax.Expression) (hcl.Range, bool) {
	where, found := refSpan(file, source)
	return where, found && !strings.ContainsAny(file.Text(where), "${%")
}

func refSpan(file *syntax.File, expr hclsyntax.Expression) (hcl.Range, bool) {
	where := expr.Range()
	start, end, found := source.FindRef(where.SliceBytes(file.Src))
	if !found {
		return where, false
	}
	where.Start.Byte, where.End.Byte = where.Start.Byte+start, where.Start.Byte+end
	return where, true
}

// localOf gives the definition of the local that an expression is, or nil.
func localOf(c *unit.Config, expr hclsyntax.Expression) *hclsyntax.Attribute {
	if name, ok := syntax.NameUnder("local", syntax.Bare(expr)); ok {
		return c.File.Local(name)
	}
	return nil
}

// onlyLocalOf is localOf, for a local that has no other use in its file.
func onlyLocalOf(c *unit.Config, expr hclsyntax.Expression) *hclsyntax.Attribute {
	if local := localOf(c, expr); local != nil && len(c.File.RefsTo("local", local.Name)) == 1 {
		return local
	}
	return nil
}

// refInLocal finds the ref of a source in a local that serves nothing else.
func refInLocal(c *unit.Config, source hclsyntax.Expression) (hcl.Range, bool) {
	if local := onlyLocalOf(c, source); local != nil {
		if where, ok := writtenRef(c.File, local.Expr); ok {
			return where, true
		}
		return refInLocal(c, local.Expr)
	}
	span, _ := refSpan(c.File, source)
	for _, ref := range syntax.RefsIn(source) {
		local := onlyLocalOf(c, ref.Expr)
		if local == nil || c.File.Text(span) != "${"+c.File.Text(ref.Expr.SrcRange)+"}" {
			continue
		}
		_, literal := syntax.Literal(local.Expr)
		where := local.Expr.Range()
		where.Start.Byte, where.End.Byte = where.Start.Byte+1, where.End.Byte-1
		return where, literal && c.File.Src[where.End.Byte] == '"'
	}
	return span, false
}

// mostLocals bounds how many locals a source may be spelled out from.
const mostLocals = 50

// expands reports whether an expression can be spelled out without locals, within a budget that a loop of them
// exhausts.
func expands(c *unit.Config, expr hclsyntax.Expression, budget *int) bool {
	return !slices.ContainsFunc(syntax.RefsIn(expr), func(ref *syntax.Ref) bool {
		if !ref.Is("local") {
			return false
		}
		*budget--
		return *budget < 0 || c.File.Local(ref.Name(1)) == nil || !expands(c, c.File.Local(ref.Name(1)).Expr, budget)
	})
}

// piece is literal text or an expression, as a part of a template.
type piece struct {
	text    string
	literal bool
}

// respell writes a source, as it must read in the unit's own file, with another ref. Whatever else the source
// computes stays computed: its value may hold a token, or a path of this machine.
func respell(setting unit.Setting, ref string) string {
	pieces := piecesOf(setting.In, setting.Expr)
	at := slices.IndexFunc(pieces, func(p piece) bool { return p.literal && source.HasRef(p.text) })
	if at < 0 {
		// source = include.root.locals.source spells no ref, so its value is edited.
		old := source.RefParameter(setting.Text)
		next := source.WithRef(old, ref)
		return fmt.Sprintf("replace(%s, %s, %s)", code(setting.In, setting.Expr), spell.Quote(old), spell.Quote(next))
	}
	// The old ref runs on through the pieces that follow, up to the next parameter.
	end, rest := at+1, ""
	if strings.HasSuffix(pieces[at].text, source.RefParameter(pieces[at].text)) {
		for ; end < len(pieces) && rest == ""; end++ {
			if cut := strings.IndexByte(pieces[end].text, '&'); pieces[end].literal && cut >= 0 {
				rest = pieces[end].text[cut:]
			}
		}
	}
	text := ""
	for _, p := range slices.Replace(pieces, at, end, piece{source.WithRef(pieces[at].text, ref) + rest, true}) {
		if p.literal {
			text += escaped(p.text)
		} else {
			text += "${" + p.text + "}"
		}
	}
	return `"` + text + `"`
}

func piecesOf(c *unit.Config, expr hclsyntax.Expression) []piece {
	expr = syntax.Bare(expr)
	if template, ok := expr.(*hclsyntax.TemplateExpr); ok {
		var pieces []piece
		for _, part := range template.Parts {
			pieces = append(pieces, piecesOf(c, part)...)
		}
		return pieces
	}
	if literal, ok := expr.(*hclsyntax.LiteralValueExpr); ok && literal.Val.Type() == cty.String {
		return []piece{{literal.Val.AsString(), true}}
	}
	local := localOf(c, expr)
	if local != nil && (c.Via != nil && !exposed(c.Via) || source.HasRef(c.File.Text(local.Expr.Range()))) {
		return piecesOf(c, local.Expr)
	}
	return []piece{{text: code(c, expr)}}
}

func exposed(include *unit.Include) bool {
	return include.From.Attribute(include.Block.Body, "expose").RawEquals(cty.True)
}

// includeRelative are the functions that, in a unit with several includes, must be told which one is meant.
var includeRelative = regexp.MustCompile(
	`\b(path_relative_to_include|path_relative_from_include|get_parent_terragrunt_dir)\(\s*\)`)

// code gives an expression of a unit or of its include, as it must read in the unit.
func code(c *unit.Config, expr hclsyntax.Expression) string {
	if c.Via == nil {
		return c.File.Text(expr.Range())
	}
	var edits []edit.Edit
	for _, ref := range syntax.RefsIn(expr) {
		if local := c.File.Local(ref.Name(1)); ref.Is("local") && local != nil {
			edits = append(edits, edit.At(ref.Head(2), includedLocal(c, local)))
		}
	}
	// References do not overlap.
	text, _ := edit.Excerpt(c.File.Src, expr.Range(), edits)
	if len(c.Via.From.Includes) > 1 {
		text = includeRelative.ReplaceAllString(text, "${1}("+spell.Quote(c.Via.Label)+")")
	}
	return text
}

func includedLocal(c *unit.Config, local *hclsyntax.Attribute) string {
	if exposed(c.Via) && c.Via.Label == "" && len(c.Via.From.Includes) == 1 {
		return "include.locals." + local.Name
	} else if exposed(c.Via) {
		return "include" + spell.Selector(c.Via.Label) + ".locals." + local.Name
	}
	switch local.Expr.(type) {
	case *hclsyntax.ConditionalExpr, *hclsyntax.BinaryOpExpr, *hclsyntax.UnaryOpExpr, *hclsyntax.SplatExpr:
		return "(" + code(c, local.Expr) + ")"
	}
	return code(c, local.Expr)
}
