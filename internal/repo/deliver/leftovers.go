package deliver

import (
	"cmp"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/repo/deliver/inplace"
)

// leftovers warns of the old files that are still on disk after the switch. Git succeeds where it cannot remove a
// file, as from a read-only directory, and an old terragrunt.hcl is then a second unit.
func leftovers(disk *inplace.Dir, changes []FileChange) diag.List {
	// Where case does not count, App/main.tf is still found after it has become app/main.tf.
	written := map[string]bool{}
	for _, change := range changes {
		if change.Action != "deleted" {
			written[strings.ToLower(change.Path)] = true
		}
	}
	var left []string
	for _, change := range changes {
		old := cmp.Or(change.From, change.Path)
		if written[strings.ToLower(old)] {
			continue
		}
		if info := disk.Lstat(old); info != nil && !info.IsDir() {
			left = append(left, old)
		}
	}
	if len(left) == 0 {
		return nil
	}
	return diag.List{diag.Warnf("not-removed", "Some old files could not be removed",
		"%s\nThe commits are right, and these are no longer tracked. Delete them before you run Terragrunt, "+
			"which would take an old unit for another one.", words.Listed(left))}
}
