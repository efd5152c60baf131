package convert

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/bridge"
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

// checkUses keeps the units below a variable that someone has put to another use: setting it would change their plans.
func (l *layout) checkUses(p *port) {
	if !p.exists {
		return
	}
	for _, m := range l.variants[p.dir] {
		for _, use := range m.Uses("var", p.name) {
			if !l.isPlumbing(p, m, use) {
				l.keepBelow(p, graph.Problemf(graph.EditedBridge, "%s reads var.%s, which is null until a unit is converted, so converting one would change its plan. Use the bridge's local there.",
					position(use.Expr.SrcRange), p.name))
			}
		}
	}
}

// isPlumbing reports whether a use of a port's variable is one that tfrewire writes.
func (l *layout) isPlumbing(p *port, m *module.Module, use module.Use) bool {
	block, attr := use.Block(), use.Attribute()
	switch {
	case block == nil:
		return false
	case block.Type == "variable" || block.Type == "data" && syntax.Label(block) == module.RemoteState && (attr.Name == "count" || attr.Name == "for_each"):
		return true
	case block.Type == "module":
		call := m.Call(syntax.Label(block))
		if name, _ := passedVariable(attr.Expr); name != p.name || call == nil || call.Dir == "" {
			return false
		}
		variable := l.graph.Loader.Load(call.Dir).Variables()[attr.Name]
		return variable != nil && (bridge.Described(variable.Decls[0].Block) ||
			slices.ContainsFunc(p.inlets, func(in *inlet) bool { return in.child != nil && in.child.name == attr.Name }))
	}
	return block.Type == "locals" && slices.ContainsFunc(p.inlets, func(in *inlet) bool { return in.slot != nil && in.slot.Local == attr.Name })
}

// checkUnits keeps the lookups of a unit that sets their variable already, and yet does not feed them.
func (l *layout) checkUnits() {
	for _, u := range l.graph.Units {
		for _, p := range l.ports[u.ModuleDir()] {
			value := l.feed(p, u.Root)
			l.checkHeirs(u, p, value)
			if assignment, set := u.Vars.Set[p.name]; set && p.exists {
				l.keep(value.reaches, graph.Problemf(graph.BridgeMismatch, "The unit sets %s already, in %s, but gives this lookup no value. Add the value there, or remove the setting and run again.",
					p.name, assignment.Source))
			}
		}
	}
}

// keepBelow keeps every lookup that a port would feed, in every unit.
func (l *layout) keepBelow(p *port, problem *graph.Problem) {
	for _, instance := range l.instances[p.dir] {
		for _, in := range p.inlets {
			if in.slot != nil {
				l.keep(l.slotFeed(in.slot, instance).reaches, problem)
				continue
			}
			for _, child := range childrenOf(instance, in.call) {
				l.keep(l.feed(in.child, child).reaches, problem)
			}
		}
	}
}

func (l *layout) keep(reaches []*reach, problem *graph.Problem) {
	for _, r := range reaches {
		if r.problem == nil && !r.Converted {
			r.problem, l.demoted = problem, true
		}
	}
}
