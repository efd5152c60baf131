package convert

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/syntax"
)

// threadProblem says why a call cannot be given a new argument.
func (l *layout) threadProblem(site graph.CallSite) *graph.Problem {
	dir, file := site.Module.Dir, site.Call.Decls[0].File
	switch {
	case slices.ContainsFunc(l.runners[dir], func(u *graph.Unit) bool { return u.Role == graph.Plain }):
		return graph.Problemf(graph.PlainRoot, "%s is not run by Terragrunt.", dir)
	case site.Module.Broken != nil:
		return graph.Unparsable(site.Module.Broken)
	case file.Origin != module.Own:
		return graph.Problemf(graph.GeneratedCode, "The call at %s is not in the module's own files. Move it there.", position(site.Call.Range()))
	case l.linked[file.Path]:
		return graph.Problemf(graph.NotEditable, "The call at %s is in a file that modules share by a symbolic link. Give this module its own copy.", position(site.Call.Range()))
	}
	if _, crosses := crossingOf(site.Call); crosses && !hasRef(site.Call.Source("source")) {
		return graph.Problemf(graph.PinnedSource, "The call at %s names no ref, so it cannot be pointed at a converted version. Pin it.", position(site.Call.Range()))
	}
	return cmp.Or(l.cannotEdit(file), l.cannotWrite(l.variablesFile(dir)))
}

// spread decides whether the instances of a call each need a value of their own. It goes by the code where
// it can, since one instance today says nothing about the second that is added tomorrow.
func (l *layout) spread(fresh *port, varies bool) module.Repeat {
	in := fresh.inlets[0]
	for _, instance := range l.instances[fresh.dir] {
		children := childrenOf(instance, in.call)
		for _, child := range children {
			if !eval.KnownText(child.Each.Key) && l.feed(in.child, child).state == fed && rootRole(l, child) == graph.Terragrunt {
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
func rootRole(l *layout, in *module.Instance) graph.Role {
	if in.Run.Abstract {
		return graph.Caller
	}
	if l.graph.Unit(in.Run.Dir) == nil {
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

// sameValue reports whether two ports get the same value in every unit, so that one variable can serve both.
func (l *layout) sameValue(a, b *port) bool {
	// Ports that lead to different blocks must be needed by the same units, or the order of a rollout would show.
	sameOrigins := len(a.origins) == len(b.origins) && len(union(a.origins, b.origins)) == len(a.origins)
	evidence := false
	for _, instance := range l.instances[a.dir] {
		x, y := l.feed(a, instance), l.feed(b, instance)
		if x.fingerprint != y.fingerprint && (!sameOrigins || x.state != vacant && y.state != vacant) {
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
		found, _ := variablesIn(m.module, repetition.Expr, m.block.Expr("config"), m.block.Expr("backend"), m.block.Expr("workspace"))
		names = union(names, found)
	}
	return names
}

// callDepends lists the caller's variables that the named arguments come from, and reports whether they vary by instance.
func callDepends(site graph.CallSite, arguments []string) ([]string, bool) {
	var exprs []hclsyntax.Expression
	for _, name := range arguments {
		exprs = append(exprs, site.Call.Expr(name))
	}
	if _, varies := variablesIn(site.Module, exprs...); varies {
		names, _ := variablesIn(site.Module, append(exprs, site.Call.Repetition().Expr)...)
		return names, true
	}
	return variablesIn(site.Module, exprs...)
}

// variablesIn lists the variables that expressions read, through locals and calls, and reports whether they use each or count.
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

// argumentFor is what a call passes for an inlet, while the variable may still be null.
func argumentFor(variable string, spread module.Repeat) string {
	if spread == module.Single {
		return "var." + variable
	}
	return "try(var." + variable + "[" + map[module.Repeat]string{module.Count: "count.index", module.ForEach: "each.key"}[spread] + "], null)"
}

// passedVariable reads back argumentFor, with or without its try. It gives "" for anything else.
func passedVariable(argument hclsyntax.Expression) (string, module.Repeat) {
	if inner := withoutTry(argument); inner != nil {
		argument = inner
	}
	index, indexed := argument.(*hclsyntax.IndexExpr)
	if !indexed {
		name, _ := syntax.NameUnder("var", argument)
		return name, module.Single
	}
	name, _ := syntax.NameUnder("var", index.Collection)
	if key, _ := syntax.NameUnder("each", index.Key); key == "key" {
		return name, module.ForEach
	}
	if key, _ := syntax.NameUnder("count", index.Key); key == "index" {
		return name, module.Count
	}
	return "", module.Single
}

// withoutTry gives x for try(x, null), and nil for anything else.
func withoutTry(expr hclsyntax.Expression) hclsyntax.Expression {
	if call, ok := expr.(*hclsyntax.FunctionCallExpr); ok && call.Name == "try" && len(call.Args) == 2 && syntax.IsNull(call.Args[1]) {
		return call.Args[0]
	}
	return nil
}
