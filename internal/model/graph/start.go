package graph

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

func sourceText(in *unit.Config, block *hclsyntax.Block) string {
	return eval.Text(in.Attribute(block.Body, "source"))
}

// moduleDir gives the directory of the module that a unit runs, or "" when it cannot be read.
func (g *Graph) moduleDir(u *unit.Unit) string {
	text := u.Source.Text
	switch {
	case text == "":
		return u.Dir
	case !eval.KnownText(text):
		return ""
	}
	// Terragrunt, unlike Terraform, takes a path with no ./ and a file: URL, and ignores a ref on either.
	local := source.Parse(text).Path()
	if dir := g.Loader.Local(u.Dir, local); dir != "" || source.IsLocal(local) || g.Options.Mounted == nil {
		return dir
	}
	return g.Options.Mounted(text)
}

// start prepares the evaluation of a root that runs the module in dir, and finds its state. same is the
// root in an earlier view, if its configuration has not changed since.
func (g *Graph) start(u *Unit, dir string, same *Unit) {
	u.Excluded = g.Options.Config.Excludes(u.Dir)
	if same != nil && len(same.Vars.Files) == 0 {
		u.Vars = same.Vars
	} else {
		u.Vars = u.Unit.Vars(dir, g.Options.VarFlags)
	}
	run := &module.Run{Loader: g.Loader, Dir: u.Dir, Vars: u.Vars, Abstract: u.Role == Caller, Values: u.Values(),
		Workspace: cmp.Or(u.Unit.Environment("plan", "apply")["TF_WORKSPACE"], backend.DefaultWorkspace)}
	if u.Adopted() {
		run.Start = dir
	}
	// A module that cannot be read still gets the unit's generated files, which may set the backend.
	code := g.Loader.LoadFor(u.Unit, cmp.Or(dir, u.Dir))
	root := run.Root(code)
	if dir != "" {
		u.Module, u.Root = code, root
	}
	_, declared := code.Backend()
	u.configOnly = !declared && len(u.Arguments("init")) == 0
	if u.configOnly && same != nil && same.configOnly {
		u.State = same.State
	} else {
		u.State = &State{Backend: backendOf(u, root)}
		u.Location, _ = backend.Locate(g.Tree, u.Backend)
	}
	inCache := u.Source.Text != "" && !declared && u.RemoteState == nil
	u.Stateless = u.Role == Caller || inCache || u.Source.Text == "" && !hasCode(code)
}

// hasCode is false for a directory whose terragrunt.hcl is only read by others.
func hasCode(m *module.Module) bool {
	written := func(file *module.File) bool { return file.Origin != module.Generated }
	return slices.ContainsFunc(m.Files, written) || len(m.Outputs()) > 0
}

// backendOf merges the module's backend block, remote_state and -backend-config, as init receives them.
func backendOf(u *Unit, root *module.Instance) backend.Config {
	config := backend.Config{Type: "local", Settings: cty.EmptyObjectVal, Workspace: root.Run.Workspace, Dir: u.Dir}
	config.Env = u.BackendEnvironment()
	decl, declared := root.Module.Backend()
	state := u.RemoteState
	if state != nil && !state.Generate.IsNull() {
		// The generated backend is the one in force, unless an override file replaces it whole, or it yields to the
		// module's own file of that name:
		//
		//	generate = { path = "backend.tf", if_exists = "skip" }
		skips := eval.Text(eval.Field(state.Generate, "if_exists")) == "skip"
		generated := eval.Text(eval.Field(state.Generate, "path"))
		if declared && (decl.File.Name == generated && skips || decl.File.Name != generated && decl.File.Override()) {
			state = nil
		} else {
			declared = false
		}
	}
	if declared {
		config.Type, config.Settings = cmp.Or(syntax.Label(decl.Block), "cloud"), root.Body(decl.Block.Body)
	}
	if state != nil && (!declared || state.Backend == config.Type) {
		config.Type, config.Settings = state.Backend, eval.Merge(config.Settings, state.Config)
	}
	config.Settings = eval.Merge(config.Settings, u.BackendArguments(u.ModuleDir()))
	return config
}
