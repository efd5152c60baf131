package graph

import (
	"iter"
	"slices"

	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// Role is what kind of root a Unit is.
type Role uint8

// The roles.
const (
	// Terragrunt runs a unit.
	Terragrunt Role = iota
	// Plain is a module with its own backend that nothing calls or runs.
	Plain
	// Caller is a module with no backend that nothing calls or runs.
	Caller
)

// Unit is a root from which modules are reached.
type Unit struct {
	*unit.Unit
	Role Role
	// Environment is the directory of the environment that the unit belongs to.
	Environment string
	// Excluded units are neither reported nor changed, but nothing that they run may break.
	Excluded bool
	// Stack is the terragrunt.stack.hcl that uses this unit as a template, or "".
	Stack string
	// Includers are the units that include this one's file.
	Includers []*Unit

	// Module is the code that it runs, and Root its evaluation. Both are nil when the module cannot be read.
	Module *module.Module
	Root   *module.Instance
	Vars   unit.Vars

	*State
	// Stateless marks a unit with no state that a lookup could name: it has no code, or its state is in
	// .terragrunt-cache.
	Stateless bool

	Reaches []*Reach
	// TFEReaches are those of tfe_outputs blocks.
	TFEReaches []*Reach
	// Cut holds the calls that could not be followed to the lookups below them.
	Cut []Cut

	emptyCalls []emptyCall
	// configOnly says that the Terragrunt configuration alone decides the backend.
	configOnly bool
}

// State says where a root's state is. A reload hands it on while the root's configuration stays the same.
type State struct {
	Backend  backend.Config
	Location backend.Location
}

// Cut is a call that loops or passes a limit.
type Cut struct {
	Call *module.Call
	Err  error
}

// SharesSettings reports whether a reload handed u the very variables and backend of an earlier version of it.
func (u *Unit) SharesSettings(earlier *Unit) bool {
	return u.Own != nil && u.Own == earlier.Own && len(earlier.Vars.Files) == 0 && u.State == earlier.State
}

// Inspected reports whether the unit's module could be read.
func (u *Unit) Inspected() bool { return u.Module != nil }

// ModuleDir is the directory of the unit's module, or "".
func (u *Unit) ModuleDir() string {
	if u.Module == nil {
		return ""
	}
	return u.Module.Dir
}

// Declares reports whether the unit names another in a dependency or dependencies block.
func (u *Unit) Declares(dir string) bool {
	for _, dependency := range u.Dependencies {
		if dependency.Dir == dir && !dependency.Disabled {
			return true
		}
	}
	for _, order := range u.Order {
		if order.Dir == dir {
			return true
		}
	}
	return false
}

// Runs is false for a terragrunt.hcl that only holds settings for others to read.
func (u *Unit) Runs() bool { return !u.Stateless || u.Source.Text != "" }

// Lookups gives every terraform_remote_state lookup that the unit reaches.
func (u *Unit) Lookups() iter.Seq[*Lookup] { return lookupsOf(u.Reaches) }

// AllReaches lists the blocks of either type by which the unit reads other states.
func (u *Unit) AllReaches() []*Reach { return append(slices.Clip(u.Reaches), u.TFEReaches...) }

// AllLookups gives the lookups of AllReaches.
func (u *Unit) AllLookups() iter.Seq[*Lookup] { return lookupsOf(u.AllReaches()) }

func lookupsOf(reaches []*Reach) iter.Seq[*Lookup] {
	return func(yield func(*Lookup) bool) {
		for _, r := range reaches {
			for _, lookup := range r.Lookups {
				if !yield(lookup) {
					return
				}
			}
		}
	}
}
