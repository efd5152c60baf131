package convert

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// spread decides whether the instances of a call each need a value of their own. It goes by the code where
// it can, since one instance today says nothing about the second that is added tomorrow.
func (l *layout) spread(fresh *variable, varies bool) module.Repeat {
	in := fresh.targets[0]
	for _, instance := range l.instances[fresh.dir] {
		children := childrenOf(instance, in.call)
		for _, child := range children {
			if !eval.KnownText(child.Each.Key) && l.feed(in.child, child).state == fed &&
				l.index.rootRole(child) == graph.Terragrunt {
				return module.Single
			}
			varies = varies || l.feed(in.child, child).fingerprint != l.feed(in.child, children[0]).fingerprint
		}
	}
	if !varies {
		return module.Single
	}
	return in.call.Repetition().Repeat
}

// rootRole is the role of the root that reaches an instance.
func (x *index) rootRole(in *module.Instance) graph.Role {
	if in.Run.Abstract {
		return graph.Caller
	}
	if x.graph.Unit(in.Run.Dir) == nil {
		return graph.Plain
	}
	return graph.Terragrunt
}

// childrenOf gives the instances that a call has in one instance of its module, which may be a variant without it.
func childrenOf(instance *module.Instance, call *module.Call) []*module.Instance {
	if own := instance.Module.Call(call.Name); own != nil && own.Dir == call.Dir {
		return instance.Children(own).Instances
	}
	return nil
}

// sameValue reports whether two variables get the same value in every unit, so that one variable can serve both.
func (l *layout) sameValue(a, b *variable) bool {
	// Variables that lead to different blocks must be needed by the same units, or the order of a rollout would show.
	sameOrigins := len(a.origins) == len(b.origins) && len(union(a.origins, b.origins)) == len(a.origins)
	evidence := false
	for _, instance := range l.instances[a.dir] {
		x, y := l.feed(a, instance), l.feed(b, instance)
		if x.fingerprint != y.fingerprint && (!sameOrigins || x.state != unneeded && y.state != unneeded) {
			return false
		}
		evidence = evidence || x.state == fed && y.state == fed
	}
	return evidence
}

// slotDepends lists the variables of the module in dir that decide which states a slot's block reads.
func (l *layout) slotDepends(s *slot, dir string) []string {
	var names []string
	for _, m := range s.site.members {
		if m.module.Dir != dir {
			continue
		}
		repetition := m.block.Repetition()
		if m.bridge != nil {
			repetition = m.bridge.Original
		}
		found, _ := variablesIn(m.module, repetition.Expr,
			m.block.Expr("config"), m.block.Expr("backend"), m.block.Expr("workspace"))
		names = union(names, found)
	}
	return names
}

// callDepends lists the caller's variables that the named arguments come from, and reports whether they vary by
// instance.
func callDepends(caller graph.CallSite, arguments []string) ([]string, bool) {
	var exprs []hclsyntax.Expression
	for _, name := range arguments {
		exprs = append(exprs, caller.Call.Expr(name))
	}
	if _, varies := variablesIn(caller.Module, exprs...); varies {
		names, _ := variablesIn(caller.Module, append(exprs, caller.Call.Repetition().Expr)...)
		return names, true
	}
	return variablesIn(caller.Module, exprs...)
}

// variablesIn lists the variables that expressions read, through locals and calls, and reports whether they use each
// or count.
func variablesIn(m *module.Module, exprs ...hclsyntax.Expression) (names []string, perInstance bool) {
	seen, direct := map[string]bool{}, len(exprs)
	for i := 0; i < len(exprs); i++ {
		if exprs[i] == nil {
			continue
		}
		for _, ref := range syntax.RefsIn(exprs[i]) {
			perInstance = perInstance || i < direct && (ref.Is("each") || ref.Is("count"))
			key := ref.Name(0) + "." + ref.Name(1)
			switch local, call := m.Locals[ref.Name(1)], m.Call(ref.Name(1)); {
			case seen[key]:
			case ref.Is("var"):
				names = append(names, ref.Name(1))
			case ref.Is("local") && local.Attribute != nil:
				exprs = append(slices.Clip(exprs), local.Expr)
			case ref.Is("module") && call != nil:
				for _, attr := range syntax.Attributes(call.Decls[0].Block.Body) {
					exprs = append(slices.Clip(exprs), attr.Expr)
				}
			}
			seen[key] = true
		}
	}
	return names, perInstance
}
