package emit

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/model/roots"
	"github.com/tfrewire/tfrewire/internal/model/workcopy"
)

// BackendArguments spells the extra_arguments block that passes a run's backend config to init.
//
// It is no remote_state block, since a dependency would then go by that block alone, and miss what the root's own
// backend block says. With none, Terragrunt runs init and output in the producer.
func BackendArguments(run roots.Run) string {
	var arguments []string
	for _, given := range run.BackendConfig {
		argument := spell.Quote("-backend-config=" + given.Key + "=" + given.Value)
		if given.File != "" {
			argument = `"-backend-config=` + fromUnit(tree.Rel(run.Dir, given.File))[1:]
		}
		arguments = append(arguments, argument)
	}
	return block(`extra_arguments "backend"`, `commands = ["init"]`, "arguments = "+items(arguments))
}

// VarFileArguments spells the extra_arguments block that passes a run's var files. Code that OpenTofu evaluates
// early, such as a backend block with a variable, needs them for init and output too.
func VarFileArguments(run roots.Run, early bool) string {
	var files []string
	for _, file := range run.VarFiles {
		files = append(files, fromUnit(tree.Rel(run.Dir, file)))
	}
	commands := commandsWithVars
	if early {
		commands = "concat(" + commandsWithVars + `, ["init", "output"])`
	}
	return block(`extra_arguments "var_files"`, "commands = "+commands, "required_var_files = "+items(files))
}

const commandsWithVars = "get_terraform_commands_that_need_vars()"

// WorkspaceArguments spells the extra_arguments block that selects a workspace for each command that touches a state.
// A dependency block runs init and output.
func WorkspaceArguments(workspace string) string {
	return block(`extra_arguments "workspace"`,
		"commands = concat("+commandsWithVars+", [",
		`"force-unlock", "graph", "init", "output", "providers", "show", "state", "taint", "untaint", "workspace",`,
		"])",
		"env_vars = { TF_WORKSPACE = "+spell.Quote(workspace)+" }")
}

// DropWorkspacesHook spells the hook that runs workcopy.DropWorkspaces.
func DropWorkspacesHook() string {
	return "# init would offer to migrate the copy of the workspaces. Only a copy has the manifest.\n" +
		block(`before_hook "drop_copied_workspaces"`, `commands = ["init"]`,
			"execute = "+spell.List(workcopy.DropWorkspaces))
}

// Inputs spells the inputs of a new unit.
func Inputs(values map[string]cty.Value) string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		entries = append(entries, spell.Key(name)+" = "+spell.Literal(values[name]))
	}
	return block("inputs =", entries...)
}

// fromUnit spells the absolute form of a path that starts at the unit, since Terraform runs elsewhere.
func fromUnit(name string) string { return `"${get_terragrunt_dir()}/` + spell.Quote(name)[1:] }

// items spells a list of expressions, with a line for each if there are several.
func items(expressions []string) string {
	if len(expressions) == 1 {
		return "[" + expressions[0] + "]"
	}
	return "[\n" + strings.Join(expressions, ",\n") + ",\n]"
}
