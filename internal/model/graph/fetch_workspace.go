package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// workspaceMissed finds a workspace that the producer selects, and that is not selected when its outputs are fetched.
func (g *Graph) workspaceMissed(producer *Unit) *Obstacle {
	ambient := cmp.Or(g.Options.Env["TF_WORKSPACE"], backend.DefaultWorkspace)
	own := cmp.Or(producer.Unit.Environment("plan", "apply")["TF_WORKSPACE"], backend.DefaultWorkspace)
	forOutput := cmp.Or(producer.Unit.Environment("output")["TF_WORKSPACE"], backend.DefaultWorkspace)
	direct := producer.ReadDirectly()
	const skips = "%s selects the workspace %q in extra_arguments, which Terragrunt skips when it reads outputs."
	switch {
	case direct && own != ambient && forOutput == own:
		return obstacle(unoptimise, skips, producer.Dir, eval.Show(own))
	case direct && own != ambient:
		return obstacle(`Add "output" to that block's commands, and set disable_dependency_optimization = true in `+
			"remote_state.", skips, producer.Dir, eval.Show(own))
	case !direct && forOutput != own:
		return obstacle(`Set the same TF_WORKSPACE for "output" in its extra_arguments.`,
			"%s is applied in the workspace %q, but its outputs are read in %q.",
			producer.Dir, eval.Show(own), eval.Show(forOutput))
	}
	return hookMissed(producer)
}

// hookMissed finds a hook that selects a workspace, and that does not run before the outputs are fetched.
func hookMissed(producer *Unit) *Obstacle {
	selects := producer.WorkspaceHook(producer.ModuleDir())
	if selects == nil {
		return nil
	}
	runs := slices.ContainsFunc(producer.Hooks(), func(hook unit.Hook) bool {
		// The selection lasts, so a hook of init serves too.
		beforeOutput := hook.Block.Type == "before_hook" && slices.Contains(hook.Commands, "output")
		return hook.Block.DefRange() == selects.Range && (beforeOutput || slices.Contains(hook.Commands, "init"))
	})
	var remedies []string
	if !runs {
		remedies = append(remedies, `Run the hook before "output" too.`)
	}
	if producer.ReadDirectly() {
		remedies = append(remedies, unoptimise)
	}
	if len(remedies) == 0 {
		return nil
	}
	return obstacle(strings.Join(remedies, " "),
		"The hook at %s selects a workspace for %s, and Terragrunt skips it when it reads outputs.",
		lineOf(selects.Range), producer.Dir)
}

// WorkspaceSign says what shows that a producer is run in several workspaces, or gives "". A dependency block
// follows TF_WORKSPACE, and a lookup does not.
func (u *Unit) WorkspaceSign() string {
	if u.Unit.Environment("plan", "apply")["TF_WORKSPACE"] != u.Ambient().Environment()["TF_WORKSPACE"] {
		// Its extra_arguments fix the workspace.
		return ""
	}
	if u.Backend.Workspace != backend.DefaultWorkspace {
		return "runs in the workspace " + eval.Show(u.Backend.Workspace)
	}
	if u.Inspected() && slices.ContainsFunc(u.Module.Files, func(file *module.File) bool {
		return file.MayMention("workspace") && len(file.RefsTo("terraform", "workspace")) > 0
	}) {
		return "reads terraform.workspace"
	}
	for _, name := range []string{"workspace_dir", "workspace_key_prefix"} {
		if value := eval.Field(u.Backend.Settings, name); !value.IsNull() && !eval.IsSpeculative(value) {
			return "sets " + name
		}
	}
	return ""
}
