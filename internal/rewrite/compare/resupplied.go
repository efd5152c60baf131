package compare

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/region"
)

// resupplied reports whether a variable is judged by its value in the module, however that gets there. Only one
// whose declaration can be read has such a value.
func (r *root) resupplied(name string) bool {
	return slices.Contains(r.expect.Resupplied, name) && codeOf(r.after, r.now).Variables()[name] != nil
}

// sameTextByAnotherWay reports whether a variable is the same string as before, in the environment where it was in a
// var file. No module can tell those apart, so this holds for one that cannot be read too.
func (r *root) sameTextByAnotherWay(name string) bool {
	was, wasSet := r.was.Vars.Set[name]
	now, isSet := r.now.Vars.Set[name]
	if !wasSet || !isSet || !slices.Contains(r.expect.Resupplied, name) {
		return false
	}
	// A var file that cannot be read would beat the environment.
	return was.Value.Type() == cty.String && was.Value.RawEquals(now.Value) && r.now.Vars.Rest.IsNull()
}

// onlyResupplies reports whether a new extra_arguments block does nothing but set such variables. Terraform rejects
// a -var for one that the module lacks.
func (l layer) onlyResupplies(block *hclsyntax.Block) bool {
	for name := range block.Body.Attributes {
		if name != "commands" && name != "arguments" {
			return false
		}
	}
	for _, argument := range eval.Texts(l.nowIn.Attribute(block.Body, "arguments")) {
		assignment, isVar := strings.CutPrefix(argument, "-var=")
		name, _, _ := strings.Cut(assignment, "=")
		if !isVar || !l.resupplied(name) {
			return false
		}
	}
	return len(l.expect.Resupplied) > 0
}

// resuppliedValues compares what the root's modules make of the variables that are supplied another way. No plan
// can stand in for this: a resource that exists keeps its stored region, whatever its provider says.
func (r *root) resuppliedValues() {
	was, now := region.RootOf(r.before, r.was), region.RootOf(r.after, r.now)
	for _, name := range r.expect.Resupplied {
		before, err := was.Var(name)
		if err != nil {
			continue // A new variable counts through what reads it.
		}
		if after, _ := now.Var(name); !r.exact().Same(before, after) {
			r.differNamed(OfVariable, name, "the variable "+name, hcl.Range{})
		}
	}
	r.rendered(was, now)
}

// rendered compares the providers of a module and of those below it, and what the step has rewritten in them.
func (r *root) rendered(was, now *module.Instance) {
	same := func(before, after hclsyntax.Expression, what string) {
		if !r.exact().Same(was.Eval(before, module.Each{}), now.Eval(after, module.Each{})) {
			r.differ(OfCode, was.Address()+what, before.Range())
		}
	}
	providers, twins := region.ProvidersOf(was.Module), region.ProvidersOf(now.Module)
	for _, address := range slices.Sorted(maps.Keys(providers)) {
		for _, decl := range providers[address].Decls {
			for _, attr := range syntax.Attributes(decl.Block.Body) {
				// The text of the module has been compared, so only an alias that is named can have gone.
				if twin := twins[address]; twin != nil {
					same(providers[address].Expr(attr.Name), twin.Expr(attr.Name), "provider."+address+"."+attr.Name)
				}
			}
		}
	}
	names := r.expect.Code[was.Module.Dir]
	for _, name := range slices.Sorted(maps.Keys(was.Module.Locals)) {
		if twin, kept := now.Module.Locals[name]; kept && names[Local(name)] {
			same(was.Module.Locals[name].Expr, twin.Expr, string(Local(name)))
		}
	}
	for _, call := range was.Module.Calls {
		twin := now.Module.Call(call.Name)
		for _, attr := range syntax.Attributes(call.Decls[0].Block.Body) {
			if name := Argument(call.Name, attr.Name); names[name] {
				same(call.Expr(attr.Name), twin.Expr(attr.Name), string(name))
			}
		}
		if call.Dir == "" || !r.rewritesBelow(call.Dir) {
			continue
		}
		before, after := was.Children(call).Instances, now.Children(twin).Instances
		for i := range min(len(before), len(after)) {
			r.rendered(before[i], after[i])
		}
	}
}

// rewritesBelow reports whether the step names code in a module, or in one that it calls.
func (s *step) rewritesBelow(dir string) bool {
	return slices.Contains(s.before.Above(slices.Collect(maps.Keys(s.expect.Code))...), dir)
}
