package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/backend"
	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/unit"
)

func sourceText(in *unit.Config, block *hclsyntax.Block) string {
	return eval.Text(in.Attribute(block.Body, "source"))
}

// moduleDir gives the directory of the module that a unit runs, or "" when it cannot be read.
func (g *Graph) moduleDir(u *unit.Unit) string {
	source := u.Source.Text
	switch {
	case source == "":
		return u.Dir
	case !eval.KnownText(source):
		return ""
	}
	// Terragrunt, unlike Terraform, takes a path with no ./ and a file: URL, and ignores a ref on either.
	local, _, _ := strings.Cut(strings.TrimPrefix(source, "file://"), "?")
	if dir := g.Loader.Local(u.Dir, local); dir != "" || module.IsLocalSource(local) || g.Options.Mounted == nil {
		return dir
	}
	return g.Options.Mounted(source)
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
	// A module that cannot be read still gets the unit's generated files, which may set the backend.
	code := g.Loader.LoadFor(u.Unit, cmp.Or(dir, u.Dir))
	root := run.Root(code)
	if dir != "" {
		u.Module, u.Root = code, root
	}
	_, declared := code.Backend()
	if u.configOnly = !declared && len(u.Arguments("init")) == 0; u.configOnly && same != nil && same.configOnly {
		u.Backend, u.Location = same.Backend, same.Location
	} else {
		u.Backend = backendOf(u, root)
		u.Location, _ = backend.Locate(g.Tree, u.Backend)
	}
	inCache := u.Source.Text != "" && !declared && u.RemoteState == nil
	u.Stateless = u.Role == Caller || inCache || u.Source.Text == "" && !hasCode(code)
}

// hasCode is false for a directory whose terragrunt.hcl is only read by others.
func hasCode(m *module.Module) bool {
	return slices.ContainsFunc(m.Files, func(file *module.File) bool { return file.Origin != module.Generated }) || len(m.Outputs()) > 0
}

// backendOf merges the module's backend block, remote_state and -backend-config, as init receives them.
func backendOf(u *Unit, root *module.Instance) backend.Config {
	config := backend.Config{Type: "local", Settings: cty.EmptyObjectVal, Workspace: root.Run.Workspace, Dir: u.Dir}
	decl, declared := root.Module.Backend()
	state := u.RemoteState
	if state != nil && !state.Generate.IsNull() && (!declared || !decl.File.Override()) {
		skipped := declared && decl.File.Name == eval.Text(eval.Field(state.Generate, "path")) && eval.Text(eval.Field(state.Generate, "if_exists")) == "skip"
		if declared = skipped; skipped {
			state = nil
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
