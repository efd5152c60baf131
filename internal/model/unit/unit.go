package unit

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/memo"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// FileNames are the names of a unit's own file, in the order that Terragrunt tries them.
var FileNames = []string{"terragrunt.hcl.json", "terragrunt.hcl"}

// Loader evaluates the units of one tree. It is safe for concurrent use.
type Loader struct {
	Tree   *tree.Tree
	Syntax *syntax.Cache
	// Env is the process environment that get_env and TF_VAR_ read.
	Env map[string]string
	// AnyEnv makes get_env, TF_VAR_* and feature flags unknown, to find what depends on them.
	AnyEnv bool
	// Values supplies unknowns, by the origin that messages print.
	Values map[string]string
	// Outputs stands for the outputs of some units, by their directories. Those of any other are one unknown.
	Outputs map[string]cty.Value

	filtered     sync.Once
	terraformEnv map[string]string
	constants    memo.Map[hclsyntax.Expression, cty.Value]
	// nearest holds what a search finds from a directory upwards, by that directory and the name.
	nearest   memo.Map[[2]string, string]
	treeCalls memo.Map[*syntax.File, []*hclsyntax.FunctionCallExpr]
}

// constant gives the value of an expression that refers to nothing, or else cty.NilVal. All the units that
// include a file share it.
func (l *Loader) constant(expr hclsyntax.Expression) cty.Value {
	return l.constants.Get(expr, func() cty.Value {
		plain := true
		syntax.Visit(expr, func(node hclsyntax.Node) {
			_, calls := node.(*hclsyntax.FunctionCallExpr)
			plain = plain && !calls
		})
		if plain && len(expr.Variables()) == 0 {
			if value, err := eval.Constant(expr); err == nil {
				return value
			}
		}
		return cty.NilVal
	})
}

// Over gives a loader with the same environment and values, for another view of the checkout.
func (l *Loader) Over(files *tree.Tree) *Loader {
	return &Loader{Tree: files, Syntax: l.Syntax, Env: l.Env, AnyEnv: l.AnyEnv, Values: l.Values, Outputs: l.Outputs}
}

// Unit is an evaluated configuration, with its includes merged in.
type Unit struct {
	Dir string
	// Own is the unit's own file. Its Includes lead to the others.
	Own *Config
	// Settings is shared with the versions of the unit that reloads adopt.
	*Settings
	// Reads lists each path that evaluation looked at, whether or not something is there.
	Reads []Read
	// Needs lists the environment variables and commands that evaluation cannot do without.
	Needs []Need
	// CallsGetEnv says that evaluation read the environment, or a feature flag, which a run may set too.
	CallsGetEnv bool
	// RelativeAbspath is a call of abspath whose result depends on where Terragrunt was started, or nil.
	RelativeAbspath *hclsyntax.FunctionCallExpr
	// Broken is the first file that does not parse, or nil.
	Broken   *diag.Diagnostic
	Problems diag.List

	loader  *Loader
	loaded  *loaded
	ambient map[string]string
	// startedIn is the directory of Terragrunt's process.
	startedIn string
	// read holds the files given to read_terragrunt_config, and reading those still being evaluated.
	read    map[string]*Config
	reading []string
	depth   int
	// looked holds more paths than Reads does: those that a template reads, and an include that is missing.
	looked []string
	// searches holds the calls of find_in_parent_folders, each with the name that it looked for as its Path.
	searches []Read
}

// Read is one path that a function looked at.
type Read struct {
	Path string
	In   *Config
	Call *hclsyntax.FunctionCallExpr
}

// Need is something outside the repository that evaluation asks for.
type Need struct {
	What string
	In   *Config
	Call *hclsyntax.FunctionCallExpr
	// Output is what stands for the output of a command. It is empty for any other need.
	Output string
}

// Load evaluates the unit whose own file is at file.
func (l *Loader) Load(file string) *Unit { return l.loadFrom(file, path.Dir(file)) }

func (l *Loader) loadFrom(file, startedIn string) *Unit {
	u := &Unit{Dir: path.Dir(file), startedIn: startedIn, loader: l, ambient: l.ambient(), reading: []string{file}}
	u.Settings = &Settings{}
	u.Own = u.open(file, u.Dir, nil)
	*u.Settings = u.Own.Settings()
	// Terragrunt evaluates every local, so one that nothing uses can still read another unit.
	for _, config := range u.Own.files() {
		config.evaluateLocals()
	}
	u.loaded = u.asLoaded()
	return u
}

// FileIn gives the unit file of a directory, or "".
func FileIn(files *tree.Tree, dir string) string {
	for _, name := range FileNames {
		if file := path.Join(dir, name); files.Stat(file) == tree.File {
			return file
		}
	}
	return ""
}

// Values gives what the config supplies for the unit's unknowns, by origin.
func (u *Unit) Values() map[string]string { return u.loader.Values }

// ReadConfigs lists the files that the unit gave to read_terragrunt_config, directly or not, by path.
func (u *Unit) ReadConfigs() []*Config {
	configs := make([]*Config, 0, len(u.read))
	for _, config := range u.read {
		configs = append(configs, config)
	}
	slices.SortFunc(configs, func(a, b *Config) int { return strings.Compare(a.File.Path, b.File.Path) })
	return configs
}

func (u *Unit) parse(file string) *syntax.File {
	parsed := u.loader.Syntax.Read(u.loader.Tree, file)
	if parsed.Err != nil {
		u.fail(*parsed.Err)
	}
	return parsed
}

// fail records a problem that stops Terragrunt itself.
func (u *Unit) fail(problem diag.Diagnostic) {
	u.Problems = append(u.Problems, problem)
	if u.Broken == nil {
		u.Broken = &problem
	}
}

// Configs lists every file that takes part in the unit's evaluation: its own, those that it reads, and their includes.
func (u *Unit) Configs() []*Config {
	if u.Own == nil {
		return nil
	}
	var configs []*Config
	for _, top := range append([]*Config{u.Own}, u.ReadConfigs()...) {
		configs = append(configs, top.files()...)
	}
	return configs
}

// Plain gives the unit-like view of a directory that Terraform runs without Terragrunt.
func (l *Loader) Plain(dir string) *Unit {
	return &Unit{Dir: dir, loader: l, ambient: l.ambient(), Settings: &Settings{Inputs: cty.EmptyObjectVal}}
}
