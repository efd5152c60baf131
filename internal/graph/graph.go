package graph

import (
	"strings"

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

	anyEnv bool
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

// Environ turns NAME=VALUE pairs, as os.Environ gives them, into Options.Env.
func Environ(pairs []string) map[string]string {
	env := make(map[string]string, len(pairs))
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	return env
}
