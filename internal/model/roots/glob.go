package roots

import (
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/config"
)

var escapeGlob = strings.NewReplacer(
	`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`, ",", `\,`).Replace

// globOf gives a short glob that matches the wanted roots, and no other.
func (r *repository) globOf(wanted []string) string {
	if len(wanted) == 1 {
		return escapeGlob(wanted[0])
	}
	// exact reports whether a glob matches the wanted roots of those in dir, and no other.
	exact := func(glob, dir string) bool {
		return all(r.dirs, func(root string) bool {
			isWanted := tree.Within(dir, root) && slices.Contains(wanted, root)
			return config.MatchRoot(glob, root, r.loader.HasBackend) == isWanted
		})
	}
	parent := path.Dir(wanted[0])
	for !all(wanted, func(root string) bool { return tree.Within(parent, root) }) {
		parent = path.Dir(parent)
	}
	for _, below := range []string{"*", "**"} {
		if glob := path.Join(escapeGlob(parent), below); exact(glob, parent) {
			return glob
		}
	}
	// stacks/{app,data}, where data may be a directory of roots that are all wanted
	var choices []string
	for _, root := range wanted {
		highest := root
		for dir := path.Dir(root); dir != parent && dir != "."; dir = path.Dir(dir) {
			several := slices.ContainsFunc(wanted, func(other string) bool {
				return tree.Within(dir, other) && !tree.Within(highest, other)
			})
			if several && exact(escapeGlob(dir), dir) {
				highest = dir
			}
		}
		choices = append(choices, escapeGlob(tree.Rel(parent, highest)))
	}
	slices.Sort(choices)
	return path.Join(escapeGlob(parent), "{"+strings.Join(slices.Compact(choices), ",")+"}")
}
