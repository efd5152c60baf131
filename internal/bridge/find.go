package bridge

import (
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/syntax"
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
	// Newer says that the marker has a version that this build does not know. Edited is then set too.
	Newer bool
}

// Find gives the bridge of a lookup, or nil. A look-alike that someone wrote by hand is not one:
// a bridge has the marker, or a variable with a generated description.
func Find(m *module.Module, lookup *module.Item) *Bridge {
	gate, original := ungate(lookup.Repetition())
	version := markerVersion(lookup)
	if version == "" && (len(gate) == 0 || m.Variables()[gate[0]] == nil || !Described(m.Variables()[gate[0]].Decls[0].Block)) {
		return nil
	}
	b := &Bridge{Form: Form{Lookup: lookup.Name, Repeat: original.Repeat, Defaults: lookup.Source("defaults")}, Gate: gate, Original: original}
	if b.Newer = version != "" && version != "1"; b.Newer || len(gate) == 0 {
		where := lookup.Range()
		b.Edited, b.Original = &where, lookup.Repetition()
		return b
	}
	for _, use := range m.LookupUses(lookup.Name) {
		if !b.addSlot(use) && b.Edited == nil {
			b.Edited = &use.Expr.SrcRange
		}
	}
	slices.SortFunc(b.Slots, func(x, y Slot) int { return strings.Compare(x.Output, y.Output) })
	b.Slots = slices.Compact(b.Slots)
	return b
}

func markerVersion(lookup *module.Item) string {
	for _, decl := range lookup.Decls {
		if _, rest, found := strings.Cut(decl.File.Text(decl.Block.Range()), markerPrefix); found {
			version, _, _ := strings.Cut(rest, ":")
			return version
		}
	}
	return ""
}

// ungate takes a gate apart. It gives no variables for anything else.
func ungate(gated module.Repetition) ([]string, module.Repetition) {
	switch expr := gated.Expr.(type) {
	case *hclsyntax.ConditionalExpr:
		if gated.Repeat == module.Count && isNumber(expr.FalseResult, 0) {
			if isNumber(expr.TrueResult, 1) {
				return unsetVariables(expr.Condition), module.Repetition{}
			}
			return unsetVariables(expr.Condition), module.Repetition{Repeat: module.Count, Expr: expr.TrueResult}
		}
	case *hclsyntax.ForExpr:
		if gated.Repeat == module.ForEach && expr.KeyExpr != nil && hcl.ExprAsKeyword(expr.KeyExpr) == expr.KeyVar && hcl.ExprAsKeyword(expr.ValExpr) == expr.ValVar {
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
	if name, ok := syntax.NameUnder("var", operation.LHS); ok && operation.Op == hclsyntax.OpEqual && syntax.IsNull(operation.RHS) {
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
	refs := syntax.RefsIn(local.Expr)
	for _, ref := range refs {
		if !ref.Is("var") {
			continue
		}
		for _, form := range b.candidates() {
			slot := Slot{Variable: ref.Name(1), Local: local.Name}
			if form.Level == Value {
				slot.Output = outputIn(refs)
			}
			if text := form.Either(slot); (len(b.Slots) == 0 || form == b.Form) && (text == written || squeeze(text) == squeezed()) {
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
			forms = append(forms, Form{Lookup: b.Lookup, Repeat: b.Repeat, Level: level, Typed: typed, Defaults: b.Defaults})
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
		if i := slices.IndexFunc(steps, func(step syntax.Step) bool { return step.Name == "outputs" }); i >= 0 && i+1 < len(steps) {
			return steps[i+1].Name
		}
	}
	return ""
}

// squeeze drops the layout that fmt or a person may change: spaces, comments and trailing commas.
func squeeze(text string) string {
	tokens, _ := hclsyntax.LexExpression([]byte(strings.ReplaceAll(text, "\r\n", "\n")), "", hcl.InitialPos)
	var squeezed strings.Builder
	for _, token := range tokens {
		if token.Type != hclsyntax.TokenComment && token.Type != hclsyntax.TokenNewline {
			squeezed.Write(token.Bytes)
		}
	}
	return strings.ReplaceAll(squeezed.String(), ",)", ")")
}
