package bridge

import (
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// Bridge is a bridge as found in a module.
type Bridge struct {
	Form
	// Gate lists the variables that switch the block off, any one of them.
	Gate []string
	// Original is the block's own count or for_each.
	Original module.Repetition
	// Slots are in order of output.
	Slots []Slot
	// Edited is the first place that departs from the form, or nil.
	Edited *hcl.Range
	// Strays are the references to the block that stand in none of its locals.
	Strays []module.Use
	// Newer says that the marker has a version that this build does not know. Edited is then set too.
	Newer bool
	// Outdated says that the bridge is of version 1, or has lost its marker.
	Outdated bool
	// Silent lists the slots whose locals have the form of version 1, which gives null for a missing output:
	//
	//	vpc_id = try(data.terraform_remote_state.vpc[0].outputs.id, var.vpc_id)
	Silent []Slot
}

// Find gives the bridge of a lookup, or nil. A look-alike that someone wrote by hand is not one:
// a bridge has the marker, or else is in every part what tfrewire writes and a person would not. One of version 1 may
// have only a variable with the description that was generated then.
func Find(m *module.Module, lookup *module.Item) *Bridge {
	gate, original := ungate(lookup.Repetition())
	version := markerVersion(lookup)
	if version == "" && len(gate) == 0 {
		return nil
	}
	b := &Bridge{
		Form:     Form{Lookup: lookup.Name, Repeat: original.Repeat, Defaults: lookup.Source("defaults")},
		Gate:     gate,
		Original: original,
		Outdated: version == "" || version == "1",
	}
	b.Newer = !b.Outdated && version != Version
	if b.Newer || len(gate) == 0 {
		where := lookup.Range()
		b.Edited, b.Original = &where, lookup.Repetition()
		return b
	}
	for _, use := range m.LookupUses(lookup.Name) {
		if !b.addSlot(use) {
			b.Strays = append(b.Strays, use)
		}
	}
	if len(b.Strays) > 0 {
		b.Edited = &b.Strays[0].Expr.SrcRange
	}
	slices.SortFunc(b.Slots, func(x, y Slot) int { return strings.Compare(x.Output, y.Output) })
	b.Slots = slices.Compact(b.Slots)
	if version == "" && !b.unmistakable(m) && !hasReleasedDescription(m.Variables()[gate[0]]) {
		return nil
	}
	return b
}

// unmistakable reports whether a bridge with no marker on its block is known by its locals.
func (b *Bridge) unmistakable(m *module.Module) bool {
	marked := slices.ContainsFunc(m.LookupUses(b.Lookup), func(use module.Use) bool {
		if use.Block() == nil || use.Block().Type != "locals" || use.File.JSON {
			return false
		}
		_, found := LocalsMarkerIn(use.File.Src, use.Block())
		return found
	})
	// People do write try(data.terraform_remote_state.vpc[0].outputs, var.vpc), and the same of one output.
	usual := len(b.Silent) > 0 || b.Repeat == module.Single && b.Level == Outputs && !b.Typed
	return marked || b.Edited == nil && len(b.Slots) > 0 && !usual && DefaultsToNull(m, b.Gate[0])
}

// ungate takes a gate apart. It gives no variables for anything else.
func ungate(gated module.Repetition) ([]string, module.Repetition) {
	switch expr := gated.Expr.(type) {
	case *hclsyntax.ConditionalExpr:
		// count = var.id == null ? 1 : 0
		if gated.Repeat == module.Count && isNumber(expr.FalseResult, 0) {
			if isNumber(expr.TrueResult, 1) {
				return unsetVariables(expr.Condition), module.Repetition{}
			}
			return unsetVariables(expr.Condition), module.Repetition{Repeat: module.Count, Expr: expr.TrueResult}
		}
	case *hclsyntax.ForExpr:
		// for_each = { for k, v in var.teams : k => v if var.id == null }
		copies := expr.KeyExpr != nil && hcl.ExprAsKeyword(expr.KeyExpr) == expr.KeyVar &&
			hcl.ExprAsKeyword(expr.ValExpr) == expr.ValVar
		if gated.Repeat == module.ForEach && copies {
			return unsetVariables(expr.CondExpr), module.Repetition{Repeat: module.ForEach, Expr: expr.CollExpr}
		}
	}
	return nil, gated
}

func isNumber(expr hclsyntax.Expression, n int64) bool {
	literal, ok := expr.(*hclsyntax.LiteralValueExpr)
	return ok && literal.Val.RawEquals(cty.NumberIntVal(n))
}

// unsetVariables gives a and b for `var.a == null && var.b == null`.
func unsetVariables(condition hclsyntax.Expression) []string {
	operation, ok := condition.(*hclsyntax.BinaryOpExpr)
	if !ok {
		return nil
	}
	if operation.Op == hclsyntax.OpLogicalAnd {
		if left, right := unsetVariables(operation.LHS), unsetVariables(operation.RHS); left != nil && right != nil {
			return append(left, right...)
		}
	}
	name, ok := syntax.NameUnder("var", operation.LHS)
	if ok && operation.Op == hclsyntax.OpEqual && syntax.IsNull(operation.RHS) {
		return []string{name}
	}
	return nil
}

// addSlot accepts a reference to the block if it stands in a local that the form would have written.
func (b *Bridge) addSlot(use module.Use) bool {
	local := use.Attribute()
	if use.Block() == nil || use.Block().Type != "locals" || use.File.JSON {
		return false
	}
	written := use.File.Text(local.Expr.Range())
	squeezed := sync.OnceValue(func() string { return squeeze(written) })
	isWritten := func(text string) bool { return text == written || squeeze(text) == squeezed() }
	refs := syntax.RefsIn(local.Expr)
	output := outputIn(refs)
	for _, ref := range refs {
		if !ref.Is("var") {
			continue
		}
		for _, form := range b.candidates() {
			slot := Slot{Variable: ref.Name(1), Local: local.Name}
			if form.Level == Value {
				slot.Output = output
			}
			if len(b.Slots) > 0 && form != b.Form {
				continue
			}
			current := isWritten(form.Either(slot))
			// A branch from before an upgrade may bring a local of version 1 to a block of version 2.
			silent := !current && form.oneValue() && isWritten(form.tryEither(slot))
			if silent {
				b.Silent = append(b.Silent, slot)
			}
			if current || silent {
				b.Form, b.Slots = form, append(b.Slots, slot)
				return true
			}
		}
	}
	return false
}

func (b *Bridge) candidates() []Form {
	var forms []Form
	for _, level := range []Level{Value, Outputs, Instance} {
		for _, typed := range []bool{false, true} {
			form := b.Form
			form.Level, form.Typed = level, typed
			forms = append(forms, form)
		}
	}
	return forms
}

// outputIn gives the name that follows .outputs in any of the references.
func outputIn(refs []*syntax.Ref) string {
	for _, ref := range refs {
		skip := 1
		if ref.Is("data") {
			skip = 3
		}
		steps := ref.Chain(skip).Steps
		if i := slices.IndexFunc(steps, func(step syntax.Step) bool {
			return step.Name == "outputs"
		}); i >= 0 && i+1 < len(steps) {
			return steps[i+1].Name
		}
	}
	return ""
}

var (
	spaces         = strings.NewReplacer(" ", "", "\t", "", "\n", "")
	trailingCommas = strings.NewReplacer(",)", ")", ",]", "]")
)

// squeeze drops the layout that fmt or a person may change: spaces, comments and trailing commas.
func squeeze(text string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	// With no string, heredoc or comment, every space is layout, and the slow lexer is not needed.
	if !strings.ContainsAny(text, `"<#/`) {
		return trailingCommas.Replace(spaces.Replace(text))
	}
	tokens, _ := hclsyntax.LexExpression([]byte(text), "", hcl.InitialPos)
	var squeezed strings.Builder
	for _, token := range tokens {
		if token.Type != hclsyntax.TokenComment && token.Type != hclsyntax.TokenNewline {
			squeezed.Write(token.Bytes)
		}
	}
	return trailingCommas.Replace(squeezed.String())
}
