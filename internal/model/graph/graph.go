package graph

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/memo"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/doubt"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// Options is what evaluation takes from outside the repository.
type Options struct {
	Config *config.Config
	// ConfigFile is the path in the tree of the file that Config came from. The default is config.FileName.
	ConfigFile string
	// Env is the process environment.
	Env map[string]string
	// VarFlags are -var=NAME=VALUE and -var-file=FILE arguments, which every unit gets last.
	VarFlags   []string
	MatchByKey bool
	// Mounted gives the directory at which a remote source can be read, or "". It may be nil.
	Mounted func(source string) string
	// Outputs is what a dependency block reads of some units, by their directories. It may be nil.
	Outputs map[string]cty.Value

	anyEnv bool
	// recall is that of Recalling, or nil.
	recall func(*Lookup) string
}

// ConfigPath is the path in the tree at which the config is, or would be.
func (o Options) ConfigPath() string { return cmp.Or(o.ConfigFile, config.FileName) }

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
	Callers     map[string][]CallSite
	Diagnostics diag.List

	byDir map[string]*Unit
	// unitLoader serves all units while the config gives no values.
	unitLoader *unit.Loader
	// templates are the included configs that could be run, and seem not to be.
	templates []*Unit
	// holds marks the modules that have a lookup in or below them.
	holds map[string]bool
	facts memo.Map[*module.Item, blockFacts]
	// obstacles, exclusions and encryptions hold what has been asked about dependency blocks.
	obstacles   memo.Map[*Unit, *Obstacle]
	exclusions  memo.Map[*Unit, unit.Exclusion]
	encryptions memo.Map[*module.Module, []*hclsyntax.Body]
	// workspaceUsers holds whether each module's own code may mention the workspace.
	workspaceUsers memo.Map[*module.Module, bool]
	// byState lists the roots that have a state, by the Group of its location.
	byState    func() map[[2]string][]*Unit
	ownerIndex func() owners
	doubts     func() []doubt.Doubt
	// found is handed on to a reload that has the same file names.
	found *discovered
}

// CallSite is a call, and the module that makes it.
type CallSite struct {
	Module *module.Module
	Call   *module.Call
}

// Unit gives the Terragrunt unit in a directory, or nil.
func (g *Graph) Unit(dir string) *Unit { return g.byDir[dir] }

// Above lists the given modules, and every module that calls one of them at any depth.
func (g *Graph) Above(dirs ...string) []string {
	seen := map[string]bool{}
	for queue := slices.Clone(dirs); len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		for _, site := range g.Callers[queue[0]] {
			queue = append(queue, site.Module.Dir)
		}
	}
	return slices.Sorted(maps.Keys(seen))
}

// Owners lists the roots whose state is certainly at a location. Those that the config excludes count too.
func (g *Graph) Owners(location backend.Location) []*Unit {
	return filter(g.byState()[location.Group()], func(u *Unit) bool { return u.Location.Same(location) })
}

func (g *Graph) indexStates() map[[2]string][]*Unit {
	index := map[[2]string][]*Unit{}
	for _, u := range g.Roots {
		if !u.Stateless && u.Stack == "" {
			group := u.Location.Group()
			index[group] = append(index[group], u)
		}
	}
	return index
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
