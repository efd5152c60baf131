package adopt

import (
	"cmp"
	"slices"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/workcopy"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// shieldsOf lists the edits that the roots need, each once, in the order of the source.
func shieldsOf(adoptions []*adoption) []workcopy.Shield {
	var all []workcopy.Shield
	for _, a := range adoptions {
		all = append(all, a.shields...)
	}
	slices.SortFunc(all, func(a, b workcopy.Shield) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Range().Start.Byte, b.Range().Start.Byte))
	})
	return slices.Compact(all)
}

// shieldObstacle says in a sentence why an edit may not be made, or gives "".
func shieldObstacle(g *graph.Graph, shield workcopy.Shield) string {
	if !emit.MayEdit(g, shield.File) {
		return "That file is excluded, or cannot be committed here."
	}
	var holders []string
	for dir, m := range g.Modules {
		if !slices.ContainsFunc(m.Files, func(file *module.File) bool { return file.Path == shield.File }) {
			continue
		}
		holders = append(holders, dir)
		if shield.Archive != nil && readsExcludes(m, shield.Archive.Labels) {
			return "Its excludes are not edited, since the code reads them."
		}
	}
	// What such a unit has applied holds Terragrunt's files already.
	callers := g.Above(holders...)
	for _, u := range g.Units {
		if !u.Adopted() && slices.Contains(callers, u.ModuleDir()) {
			return "It is not edited, since that would change the plan of " + u.Dir + "."
		}
	}
	return ""
}

// readsExcludes reports whether code refers to an archive's excludes, or outputs the whole data source.
func readsExcludes(m *module.Module, labels []string) bool {
	return m.HasUse(func(use module.Use) bool {
		steps := use.Chain(3).Steps
		named := func(step syntax.Step) bool { return step.Name == "excludes" }
		whole := len(steps) == 0 && use.Attribute().Name == "value"
		return whole || slices.ContainsFunc(steps, named)
	}, "data", labels[0], labels[1])
}
