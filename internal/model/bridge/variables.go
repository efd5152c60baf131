package bridge

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// Owns reports whether a module's variable is there for a bridge: its own, or one in a module below that it passes
// the variable down to. load gives the module in a directory.
func Owns(m *module.Module, name string, load func(dir string) *module.Module) bool {
	type variable struct {
		module *module.Module
		name   string
	}
	seen := map[variable]bool{}
	for queue := []variable{{m, name}}; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		if seen[v] {
			continue
		}
		seen[v] = true
		if hasReleasedDescription(v.module.Variables()[v.name]) || inBridge(v.module, v.name) {
			return true
		}
		if !OnlyPassedOn(v.module, v.name) {
			continue
		}
		for _, use := range v.module.Uses("var", v.name) {
			if call := receivingCall(v.module, use); call != nil {
				queue = append(queue, variable{load(call.Dir), use.Attribute().Name})
			}
		}
	}
	return false
}

// inBridge reports whether the gate or a local of one of a module's bridges reads a variable.
func inBridge(m *module.Module, name string) bool {
	if !DefaultsToNull(m, name) {
		return false
	}
	readsIt := func(slot Slot) bool { return slot.Variable == name }
	return slices.ContainsFunc(m.Lookups, func(lookup *module.Item) bool {
		b := Find(m, lookup)
		return b != nil && (slices.Contains(b.Gate, name) || slices.ContainsFunc(b.Slots, readsIt))
	})
}

// OnlyPassedOn reports whether a variable has the form of one above a bridge. It is null by default, and the module
// does nothing with it but validate it and pass it down:
//
//	module "app" {
//	  source = "../app"
//	  vpc_id = var.vpc_id
//	}
func OnlyPassedOn(m *module.Module, name string) bool {
	if !DefaultsToNull(m, name) {
		return false
	}
	return !slices.ContainsFunc(m.Uses("var", name), func(use module.Use) bool {
		validates := use.Block() != nil && use.Block().Type == "variable"
		return !validates && receivingCall(m, use) == nil
	})
}

// receivingCall gives the call that a use passes its variable to, as Argument would, or nil.
func receivingCall(m *module.Module, use module.Use) *module.Call {
	if use.Block() == nil || use.Block().Type != "module" {
		return nil
	}
	call := m.Call(syntax.Label(use.Block()))
	passed, _ := PassedVariable(use.Attribute().Expr)
	if call == nil || call.Dir == "" || passed != use.Name(1) {
		return nil
	}
	return call
}

// DefaultsToNull reports whether a module declares a variable with default = null, as a bridge does.
func DefaultsToNull(m *module.Module, name string) bool {
	variable := m.Variables()[name]
	return variable != nil && variable.Attr("default") != nil && syntax.IsNull(variable.Expr("default"))
}
