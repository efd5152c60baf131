package bridge

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// StateSide gives what a bridge's local is in a unit that still reads the state, and nil for any other local.
func StateSide(m *module.Module, local module.Local) hclsyntax.Expression {
	either := local.Expr
	if first, ok := either.(*hclsyntax.RelativeTraversalExpr); ok {
		either = first.Source
	}
	call, ok := either.(*hclsyntax.FunctionCallExpr)
	if !ok || call.Name != "try" && call.Name != "concat" {
		return nil
	}
	for _, side := range call.Args {
		for _, ref := range syntax.RefsIn(side) {
			lookup := m.Lookup(ref.Name(2))
			if !ref.Is("data", module.RemoteState) || lookup == nil {
				continue
			}
			b := Find(m, lookup)
			if b == nil {
				continue
			}
			if call.Name == "try" {
				return side
			}
			if i := slices.IndexFunc(b.Slots, func(slot Slot) bool { return slot.Local == local.Name }); i >= 0 {
				return firstOutput(ref, b.Slots[i].Output)
			}
		}
	}
	return nil
}

// firstOutput is data.terraform_remote_state.vpc[0].outputs.id, for a reference to that block and the output id.
func firstOutput(block *syntax.Ref, output string) hclsyntax.Expression {
	selection := hcl.Traversal{
		hcl.TraverseIndex{Key: cty.Zero}, hcl.TraverseAttr{Name: "outputs"}, hcl.TraverseAttr{Name: output},
	}
	return &hclsyntax.ScopeTraversalExpr{
		Traversal: slices.Concat(block.Expr.Traversal[:3], selection),
		SrcRange:  block.Expr.SrcRange,
	}
}
