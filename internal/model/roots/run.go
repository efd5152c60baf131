package roots

import (
	"cmp"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// Run is one way in which a root is run. It has one state, and becomes one unit. Paths are those of the tree.
type Run struct {
	// Root is the directory of the code, and Dir that of the unit. They are equal unless the config says `into`.
	Root, Dir string
	// Env is the name of the environment, or "".
	Env string
	// BackendConfig and VarFiles are in the order of the command line, where a later one wins.
	BackendConfig []BackendConfig
	VarFiles      []string
	// Workspace is "" for the default one.
	Workspace string
	// Vars are the variables that are set with TF_VAR_*.
	Vars map[string]cty.Value

	// Backend is the root's backend with BackendConfig and Workspace applied, and Location the state that it names.
	Backend  backend.Config
	Location backend.Location

	// variables is all that the run sets, by any means.
	variables unit.Vars
}

// BackendConfig is one -backend-config argument: a File, or else a Key and its Value.
type BackendConfig struct{ File, Key, Value string }

// Bare reports whether the root is run with no arguments and no variables.
func (r Run) Bare() bool {
	return len(r.BackendConfig) == 0 && len(r.VarFiles) == 0 && r.Workspace == "" && len(r.Vars) == 0
}

// InitArguments gives the arguments of init, for an engine that is started in Root.
func (r Run) InitArguments() []string {
	var arguments []string
	for _, given := range r.BackendConfig {
		value := given.Key + "=" + given.Value
		if given.File != "" {
			value = tree.Rel(r.Root, given.File)
		}
		arguments = append(arguments, "-backend-config="+value)
	}
	return arguments
}

// PlanArguments gives the arguments of plan, for an engine that is started in Root.
func (r Run) PlanArguments() []string {
	var arguments []string
	for _, file := range r.VarFiles {
		arguments = append(arguments, "-var-file="+tree.Rel(r.Root, file))
	}
	return arguments
}

// Environment gives the environment variables of the run: TF_WORKSPACE, and a TF_VAR_* for each of Vars.
func (r Run) Environment() map[string]string {
	env := map[string]string{}
	if r.Workspace != "" {
		env["TF_WORKSPACE"] = r.Workspace
	}
	for name, value := range r.Vars {
		env["TF_VAR_"+name] = asText(value)
	}
	return env
}

// asText spells a value as Terraform reads it from the environment.
func asText(value cty.Value) string {
	if value.Type().IsPrimitiveType() {
		return eval.Text(value)
	}
	// A value of the config is known, and so can be encoded.
	encoded, _ := eval.Call("jsonencode", value)
	return strings.ReplaceAll(eval.Text(encoded), "${", "$${")
}

// Unit gives the run as a plain root in Root whose arguments are those of the run, so that it evaluates as any
// unit does. Its ExtraArgs have no file and no block.
func (r Run) Unit(loader *unit.Loader) *unit.Unit {
	u := loader.Plain(r.Root)
	if r.Bare() {
		return u
	}
	env := map[string]cty.Value{}
	for name, text := range r.Environment() {
		env[name] = cty.StringVal(text)
	}
	u.ExtraArgs = []unit.ExtraArgs{
		{Commands: []string{"init"}, Arguments: r.InitArguments(), Env: cty.ObjectVal(env)},
		{Commands: []string{"plan", "apply"}, Arguments: r.PlanArguments(), Env: cty.ObjectVal(env)},
		{Commands: []string{"output"}, Env: cty.ObjectVal(env)},
	}
	return u
}

// evaluate starts the evaluation of the root's code, as the run has it.
func (r Run) evaluate(loader *module.Loader) (*unit.Unit, *module.Instance) {
	u := r.Unit(&unit.Loader{Tree: loader.Tree, Syntax: loader.Syntax})
	started := &module.Run{
		Loader:    loader,
		Dir:       r.Root,
		Workspace: cmp.Or(r.Workspace, backend.DefaultWorkspace),
		Vars:      u.Vars(r.Root, nil),
	}
	return u, started.Root(loader.Load(r.Root))
}

// located fills in Backend and Location.
func (r Run) located(loader *module.Loader) Run {
	u, root := r.evaluate(loader)
	r.variables = root.Run.Vars
	r.Backend = backend.Config{Type: "local", Settings: cty.EmptyObjectVal, Workspace: root.Run.Workspace, Dir: r.Root}
	if decl, declared := root.Module.Backend(); declared {
		r.Backend.Type = cmp.Or(syntax.Label(decl.Block), "cloud")
		r.Backend.Settings = eval.Merge(root.Body(decl.Block.Body), u.BackendArguments(r.Root))
	}
	r.Location, _ = backend.Locate(loader.Tree, r.Backend)
	return r
}
