package convert

import (
	"cmp"
	"slices"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
)

// checkUses keeps the units below a variable that someone has put to another use: setting it would change their plans.
func (l *layout) checkUses(v *variable) {
	if !v.exists {
		return
	}
	for _, m := range l.index.modules.Variants(v.dir) {
		for _, use := range m.Uses("var", v.name) {
			if !l.isOurUse(v, m, use) {
				l.keepBelow(v, graph.Problemf(EditedBridge,
					"%s reads var.%s, which is null until a unit is converted, so converting one would change "+
						"its plan. Use the bridge's local there.",
					position(use.Expr.SrcRange), v.name))
			}
		}
	}
}

// isOurUse reports whether a use of a variable is one that tfrewire writes.
func (l *layout) isOurUse(v *variable, m *module.Module, use module.Use) bool {
	block, attr := use.Block(), use.Attribute()
	switch {
	case block == nil:
		return false
	case block.Type == "variable":
		return true
	case block.Type == "data" && syntax.Label(block) == module.RemoteState:
		// The gate: count = var.vpc_id == null ? 1 : 0
		return attr.Name == "count" || attr.Name == "for_each"
	case block.Type == "module":
		call := m.Call(syntax.Label(block))
		if name, _ := bridge.PassedVariable(attr.Expr); name != v.name || call == nil || call.Dir == "" {
			return false
		}
		called := l.index.graph.Loader.Load(call.Dir)
		return called.Variables()[attr.Name] != nil && (l.index.isOurs(called, attr.Name) ||
			slices.ContainsFunc(v.targets, func(in *target) bool {
				return in.child != nil && in.child.name == attr.Name
			}))
	}
	return block.Type == "locals" && slices.ContainsFunc(v.targets, func(in *target) bool {
		return in.slot != nil && in.slot.Local == attr.Name
	})
}

// checkUnits keeps the lookups of a unit that sets their variable already, and yet does not feed them.
func (l *layout) checkUnits() {
	for _, u := range l.index.graph.Units {
		for _, v := range l.variables[u.ModuleDir()] {
			value := l.feed(v, u.Root)
			l.checkInheritors(u, v, value)
			if assignment, set := u.Vars.Set[v.name]; set && v.exists && !l.index.mayMend(u, v, value) {
				l.keep(value.reaches, graph.Problemf(BridgeMismatch,
					"The unit sets %s already, in %s, but gives this lookup no value. "+
						"Add the value there, or remove the setting and run again.",
					v.name, assignment.Source))
			}
		}
	}
}

// keepBelow keeps every lookup that a variable would feed, in every unit.
func (l *layout) keepBelow(v *variable, problem *graph.Problem) {
	for _, instance := range l.instances[v.dir] {
		for _, in := range v.targets {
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
		if l.verdicts.problems[r] == nil && !r.Converted {
			l.verdicts.problems[r] = problem
			l.keptMore = true
		}
	}
}

// checkInheritors keeps the lookups whose new input would also reach a unit that needs the variable unset, or set
// otherwise.
func (l *layout) checkInheritors(u *graph.Unit, v *variable, value feed) {
	if !slices.ContainsFunc(value.reaches, l.verdicts.wanted) {
		return
	}
	for _, inheritor := range l.index.inputEffectOf(u).inheritors {
		for _, other := range l.variables[inheritor.ModuleDir()] {
			theirs := l.feed(other, inheritor.Root)
			waits := l.index.inScope(u) && slices.ContainsFunc(theirs.reaches, func(r *reach) bool {
				return !r.Converted && !l.verdicts.convertsNow(r)
			})
			if other.name == v.name && (theirs.state == leftNull || waits) {
				l.keep(value.reaches, graph.Problemf(SharedConfig,
					"%s takes over the inputs of this unit, and would get %s from here. "+
						"Convert it first or in the same run, or have it take only the inputs that it needs.",
					inheritor.Dir, v.name))
			}
		}
	}
}

// checkRefs keeps the lookups that share a source with one that the new version would break.
func (l *layout) checkRefs() {
	stuck := l.verdicts.stuckSources()
	for _, r := range l.index.reaches {
		if other := stuck[refSourceOf(r)]; other != nil && l.index.reachInScope(r) {
			l.keep([]*reach{r}, graph.Problemf(PinnedSource,
				"The version %s has lost %s, which %s still needs. "+
					"Convert that lookup in the same run, or give --module-tag a new name.",
				l.index.options.Refs.Next[refSourceOf(other).mount].Ref, other.Address(), other.Unit.Dir))
		}
	}
}

// threadProblem says why a call cannot be given a new argument.
func (l *layout) threadProblem(caller graph.CallSite) *graph.Problem {
	dir, file := caller.Module.Dir, caller.Call.Decls[0].File
	isDeployed := func(u *graph.Unit) bool { return u.Role == graph.Plain && !l.index.isExample(u) }
	switch {
	case slices.ContainsFunc(l.index.runners[dir], isDeployed):
		return graph.Problemf(PlainRoot, "%s is not run by Terragrunt.", dir)
	case caller.Module.Broken != nil:
		return graph.Unparsable(caller.Module.Broken)
	case file.Origin != module.Own:
		return graph.Problemf(GeneratedCode,
			"The call at %s is not in the module's own files. Move it there.", position(caller.Call.Range()))
	case l.index.modules.Linked(file.Path):
		return graph.Problemf(NotEditable,
			"The call at %s is in a file that modules share by a symbolic link. Give this module its own copy.",
			position(caller.Call.Range()))
	}
	if _, isRemote := remoteCallOf(caller.Call); isRemote && !source.HasRef(caller.Call.Source("source")) {
		return graph.Problemf(PinnedSource,
			"The call at %s names no ref, so it cannot be pointed at a converted version. Pin it.",
			position(caller.Call.Range()))
	}
	return cmp.Or(l.index.cannotEdit(file), l.index.cannotWrite(l.index.modules.FileFor(dir, "variable")))
}
