package workcopy

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// DropWorkspaces is the command that deletes the copy of a root's local workspaces. In a fresh copy, init would find
// them, and ask to migrate them over the real ones. Terragrunt 0.67 has no way to leave them out.
//
// It deletes only a directory with Terragrunt's manifest in it, which the checkout's never has.
var DropWorkspaces = []string{"sh", "-c",
	"[ ! -f " + backend.LocalWorkspaces + "/.terragrunt-source-manifest ] || rm -r " + backend.LocalWorkspaces}

// DropsWorkspaces reports whether a hook is the one that runs DropWorkspaces.
func DropsWorkspaces(hook unit.Hook) bool {
	return hook.Block.Type == "before_hook" && hook.WorkingDir == "" &&
		slices.Equal(hook.Commands, []string{"init"}) && slices.Equal(hook.Execute, DropWorkspaces)
}
