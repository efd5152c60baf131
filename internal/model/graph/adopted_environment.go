package graph

import (
	"cmp"
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/model/config"
)

// unitsAdoptedIn lists the units that adopt blocks make for an environment. They need not share a directory:
//
//	into = "${root}/${env}"
func (g *Graph) unitsAdoptedIn(environment string) []string {
	var dirs []string
	for _, u := range g.Units {
		block := g.AdoptBlock(u.ModuleDir())
		if block == nil || !u.Inspected() {
			continue
		}
		// adopt reports a block that cannot be evaluated.
		runs, _ := block.Evaluate(u.ModuleDir())
		if slices.ContainsFunc(runs, func(run config.AdoptValues) bool {
			return run.Env == environment && environment != "" && path.Clean(cmp.Or(run.Into, u.ModuleDir())) == u.Dir
		}) {
			dirs = append(dirs, u.Dir)
		}
	}
	return dirs
}
