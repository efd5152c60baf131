package graph

import (
	"strings"

	"github.com/tfrewire/tfrewire/internal/backend"
	"github.com/tfrewire/tfrewire/internal/bridge"
	"github.com/tfrewire/tfrewire/internal/config"
	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/memo"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/tree"
	"github.com/tfrewire/tfrewire/internal/unit"
)

// Options is what evaluation takes from outside the repository.
type Options struct {
	Config *config.Config
	// Env is the process environment.
	Env map[string]string
	// VarFlags are -var=NAME=VALUE and -var-file=FILE arguments, which every unit gets last.
	VarFlags   []string
	MatchByKey bool
	// Mounted gives the directory at which a remote source can be read, or "". It may be nil.
	Mounted func(source string) string
}

// Graph is an evaluated repository.
type Graph struct {
	Tree    *tree.Tree
	Options Options
	Syntax  *syntax.Cache
	Loader  *module.Loader

	// Units are the Terragrunt units. Roots also has the modules that nothing calls or runs.
	Units, Roots []*Unit
	// Modules holds every directory of code, as it is without any unit's additions.
	Modules map[string]*module.Module
	// Callers lists the calls of each module, by its directory.
	Callers map[string][]CallSite
	// Doubts are the files that may run or call any module that they mention.
	Doubts      []Doubt
	Diagnostics diag.List

	byDir map[string]*Unit
	// unitLoader serves all units while the config gives no values.
	unitLoader *unit.Loader
	// templates are the included configs that could be run, and seem not to be.
	templates []*Unit
	// holds marks the modules that have a lookup in or below them.
	holds map[string]bool
	facts memo.Map[*module.Item, blockFacts]
}

// CallSite is a call, and the module that makes it.
type CallSite struct {
	Module *module.Module
	Call   *module.Call
}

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

	Backend  backend.Config
	Location backend.Location
	// Stateless marks a unit with no state that a lookup could name: it has no code, or its state is in .terragrunt-cache.
	Stateless bool

	Reaches []*Reach
	// Cut holds the calls that could not be followed to the lookups below them.
	Cut []Cut

	// configOnly says that the Terragrunt configuration alone decides the backend.
	configOnly bool
}

// Cut is a call that loops or passes a limit.
type Cut struct {
	Call *module.Call
	Err  error
}

// Reach is a terraform_remote_state block as one unit reaches it, in one instance of its module.
type Reach struct {
	Unit     *Unit
	Instance *module.Instance
	Block    *module.Item
	// Bridge is nil for a block that has none.
	Bridge *bridge.Bridge
	// Converted says that the unit feeds the bridge.
	Converted bool
	// Used says that something in the module reads the block.
	Used bool
	// Keep is the config's block that keeps it, or nil.
	Keep *config.Keep
	// Lookups are the block's instances, as they would be without a bridge.
	Lookups []*Lookup
	// Problem is set when the instances cannot be listed.
	Problem *Problem
}

// Lookup is one instance of a block.
type Lookup struct {
	Reach    *Reach
	Each     module.Each
	Location backend.Location
	// Producer is set whenever it is known, even if there is a problem too.
	Producer *Unit
	Problem  *Problem
	// relative says that the block names a local state by a relative path.
	relative bool
}

// Address is the block's address in its unit, without an instance key.
func (r *Reach) Address() string {
	return r.Instance.Address() + "data." + module.RemoteState + "." + r.Block.Name
}

// Site names the block as the config does.
func (r *Reach) Site() config.Site { return SiteOf(r.Instance.Module, r.Block) }

// SiteOf names a block of a module as the config does.
func SiteOf(m *module.Module, block *module.Item) config.Site {
	return config.Site{Module: m.Dir, File: block.Range().Filename, Block: block.Name}
}

// Repetition is the block's own count or for_each, without a bridge's gate.
func (r *Reach) Repetition() module.Repetition {
	if r.Bridge != nil {
		return r.Bridge.Original
	}
	return r.Block.Repetition()
}

// Address is the instance's address in its unit.
func (l *Lookup) Address() string { return l.Reach.Address() + l.Each.Suffix() }

// Unit gives the Terragrunt unit in a directory, or nil.
func (g *Graph) Unit(dir string) *Unit { return g.byDir[dir] }

// Pinned reports whether a path lies in a copy of another repository.
func Pinned(name string) bool { return tree.Within(tree.Mounts, name) }

// MountOf gives the root of the copy that a path lies in, or "" for a path of this repository.
func MountOf(name string) string {
	if parts := strings.SplitN(name, "/", 3); len(parts) > 1 && parts[0] == tree.Mounts {
		return parts[0] + "/" + parts[1]
	}
	return ""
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

// Environ turns NAME=VALUE pairs, as os.Environ gives them, into Options.Env.
func Environ(pairs []string) map[string]string {
	env := make(map[string]string, len(pairs))
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	return env
}
