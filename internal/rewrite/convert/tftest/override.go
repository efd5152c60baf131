package tftest

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// Override is a block that stands in for lookups: override_data, or mock_data for all of them.
type Override struct {
	Block *hclsyntax.Block
	// calls and lookup are its target. Both are empty for mock_data.
	calls  []step
	lookup step
}

// step is one name of an address, with its instance key if it has one.
type step struct {
	name, key string
	keyed     bool
}

func (s step) matches(name string, each module.Each) bool {
	// A bridge gives a single block the index 0.
	return s.name == name && (!s.keyed || each.Repeat == module.Single || s.key == each.Key)
}

// targetOf splits a block's target into the calls that lead to it, and the rest.
func targetOf(block *hclsyntax.Block) (calls, rest []step) {
	target := block.Body.Attributes["target"]
	if target == nil {
		return nil, nil
	}
	// A target that is no address has no steps.
	traversal, _ := hcl.AbsTraversalForExpr(target.Expr)
	for _, next := range traversal {
		switch next := next.(type) {
		case hcl.TraverseRoot:
			rest = append(rest, step{name: next.Name})
		case hcl.TraverseAttr:
			rest = append(rest, step{name: next.Name})
		case hcl.TraverseIndex:
			if key, err := convert.Convert(next.Key, cty.String); err == nil && !key.IsNull() {
				rest[len(rest)-1].key, rest[len(rest)-1].keyed = key.AsString(), true
			}
		}
	}
	for len(rest) >= 2 && rest[0].name == "module" {
		calls, rest = append(calls, rest[1]), rest[2:]
	}
	return calls, rest
}

// OverridesIn lists the overrides of lookups directly in a body, those that name fewer instances last.
func OverridesIn(body *hclsyntax.Body) []Override {
	var found []Override
	for _, block := range syntax.Blocks(body, "override_data") {
		calls, rest := targetOf(block)
		if len(rest) == 3 && rest[0].name == "data" && rest[1].name == module.RemoteState {
			found = append(found, Override{Block: block, calls: calls, lookup: rest[2]})
		}
	}
	slices.SortStableFunc(found, func(a, b Override) int { return a.keys() - b.keys() })
	return found
}

func (o Override) keys() (count int) {
	for _, next := range append(slices.Clip(o.calls), o.lookup) {
		if next.keyed {
			count++
		}
	}
	return count
}

// Overrides lists what stands in for lookups in a run, weakest first.
func (r Run) Overrides() []Override {
	var found []Override
	for _, provider := range syntax.Blocks(r.File.Body(), "mock_provider", "terraform") {
		for _, block := range syntax.Blocks(provider.Body, "mock_data", module.RemoteState) {
			found = append(found, Override{Block: block})
		}
		found = append(found, OverridesIn(provider.Body)...)
	}
	return slices.Concat(found, OverridesIn(r.File.Body()), OverridesIn(r.Block.Body))
}

// OverrideOf gives the override in force for one instance of a lookup, and reports whether there is any.
func (r Run) OverrideOf(in *module.Instance, lookup string, each module.Each) (Override, bool) {
	for _, o := range slices.Backward(r.Overrides()) {
		if o.Covers(in, lookup, each) {
			return o, true
		}
	}
	return Override{}, false
}

// Covers reports whether the override stands in for one instance of a lookup.
func (o Override) Covers(in *module.Instance, lookup string, each module.Each) bool {
	return o.IsMock() || o.lookup.matches(lookup, each) && leadsTo(o.calls, in)
}

// IsMock reports whether the block is mock_data, which has no target.
func (o Override) IsMock() bool { return o.Block.Type == "mock_data" }

func leadsTo(calls []step, in *module.Instance) bool {
	for _, call := range slices.Backward(calls) {
		if in.Parent == nil || !call.matches(in.Call.Name, in.Each) {
			return false
		}
		in = in.Parent
	}
	return in.Parent == nil
}

// Replaces reports whether an override_module block stands in for an instance, or for one above it.
func (r Run) Replaces(in *module.Instance) bool {
	blocks := slices.Concat(syntax.Blocks(r.File.Body(), "override_module"), syntax.Blocks(r.Block.Body, "override_module"))
	for ; in.Parent != nil; in = in.Parent {
		for _, block := range blocks {
			if calls, _ := targetOf(block); leadsTo(calls, in) {
				return true
			}
		}
	}
	return false
}

// Target gives the module and the name of the block that is overridden when the module in dir is tested. The
// module is "" where the target leads nowhere.
func (o Override) Target(loader *module.Loader, dir string) (home, lookup string) {
	for _, next := range o.calls {
		call := loader.Load(dir).Call(next.name)
		if call == nil || call.Dir == "" {
			return "", ""
		}
		dir = call.Dir
	}
	return dir, o.lookup.name
}

// Outputs gives the expression of the outputs that the override supplies, or nil.
func (o Override) Outputs() hclsyntax.Expression {
	for _, name := range []string{"values", "defaults"} {
		if attr := o.Block.Body.Attributes[name]; attr != nil {
			if entry := syntax.Entry(attr.Expr, "outputs"); entry != nil {
				return entry.ValueExpr
			}
		}
	}
	return nil
}
