package source

import (
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/tree"
)

// Mounted reports whether a path lies in a copy of another repository.
func Mounted(name string) bool { return tree.Within(tree.Mounts, name) }

// MountOf gives the root of the copy that a path lies in, or "" for a path of this repository.
func MountOf(name string) string {
	if parts := strings.SplitN(name, "/", 3); len(parts) > 1 && parts[0] == tree.Mounts {
		return parts[0] + "/" + parts[1]
	}
	return ""
}
