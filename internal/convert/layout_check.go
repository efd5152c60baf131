package convert

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/bridge"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/syntax"
)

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
