package move

import (
	"regexp"
	"slices"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// pathOutOfModule finds the known start of such a path, as in file("${path.module}/../shared/policy.json").
var pathOutOfModule = regexp.MustCompile(`"(?:\$\{path\.\w+\}/)?(\.\./[\w./-]*)`)

// moduleNeeds lists, for each module that a unit has as its source, the modules that it calls at any depth and the
// files beside them that they read. Terragrunt must copy those with it.
func moduleNeeds(g *graph.Graph) map[string][]string {
	needs := map[string][]string{}
	for _, u := range g.Units {
		dir := u.ModuleDir()
		if _, listed := needs[dir]; !listed && u.Source.Text != "" {
			needs[dir] = appendNeeds(nil, g, dir)
		}
	}
	return needs
}

func appendNeeds(needs []string, g *graph.Graph, dir string) []string {
	code := g.Modules[dir]
	if code == nil || slices.Contains(needs, dir) {
		return needs
	}
	needs = append(needs, dir)
	for _, call := range code.Calls {
		needs = appendNeeds(needs, g, call.Dir)
	}
	for _, file := range code.Files {
		for _, match := range pathOutOfModule.FindAllSubmatch(file.Src, -1) {
			if name := g.Tree.Join(dir, string(match[1])); g.Tree.Lstat(name) != tree.Missing {
				needs = append(needs, name)
			}
		}
	}
	return needs
}
