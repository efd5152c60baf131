package adopt

import (
	"cmp"
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// passArguments has a unit pass what a script or CI did. stateInCheckout says that its remote_state names the state.
func passArguments(files *tree.Tree, file *emit.AdoptedUnit, u newUnit, stateInCheckout bool) {
	// A relative path among the arguments would override the absolute one, and put the state in the cache.
	if len(u.run.BackendConfig) > 0 && !stateInCheckout {
		file.Nested = append(file.Nested, emit.BackendArguments(u.run))
	}
	if len(u.run.VarFiles) > 0 {
		file.Nested = append(file.Nested, emit.VarFileArguments(u.run, initNeedsVariables(u.plain.Module)))
	}
	if u.run.Workspace != "" {
		file.Nested = append(file.Nested, emit.WorkspaceArguments(u.run.Workspace))
	}
	if stateInCheckout && copiesWorkspaces(files, u) {
		file.Nested = append(file.Nested, emit.DropWorkspacesHook())
	}
	if len(u.run.Vars) > 0 {
		file.Items = append(file.Items, emit.Inputs(u.run.Vars))
	}
}

// copiesWorkspaces reports whether a root with a local state keeps workspaces where init looks for them. Git ignores
// them, so this checkout may lack them.
func copiesWorkspaces(files *tree.Tree, u newUnit) bool {
	usual := path.Join(u.run.Root, backend.LocalWorkspaces)
	dir := cmp.Or(eval.Text(eval.Field(u.plain.Backend.Settings, "workspace_dir")), backend.LocalWorkspaces)
	inWorkspaces := u.run.Workspace != "" || u.run.Env == backend.DefaultWorkspace
	return files.Stat(usual) == tree.Dir || inWorkspaces && files.Join(u.run.Root, dir) == usual
}

// initNeedsVariables reports whether a root uses OpenTofu's early evaluation, in its backend, its encryption or the
// source of a call:
//
//	backend "s3" {
//	  key = "${var.env}/vpc"
//	}
func initNeedsVariables(m *module.Module) bool {
	early := func(use module.Use) bool {
		block := use.Block()
		return block != nil && (block.Type == "terraform" ||
			block.Type == "module" && slices.Contains([]string{"source", "version"}, use.Attribute().Name))
	}
	return m.HasUse(early, "var") || m.HasUse(early, "local")
}
