package convert

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert/prune"
)

// prune removes what only lookups used: those that this run has removed, and those of earlier versions of the code.
func (s *steps) prune(wired *index) error {
	if !wired.options.PruneUnused || wired.options.KeepBridges || wired.options.CatchUpOnly {
		return nil
	}
	var candidates []prune.Declaration
	for _, site := range s.removed {
		for _, m := range site.members {
			for _, decl := range m.block.Decls {
				candidates = append(candidates, prune.UsedBy(m.module.Dir, decl.Block)...)
			}
		}
	}
	result, err := prune.Step(s.draft, append(candidates, wired.formerlyUsed()...))
	if err != nil {
		return failed("%v", err)
	}
	s.totals.Pruned = result.Removed
	// What stays has a note that says why.
	s.notes = slices.DeleteFunc(s.notes, func(note diag.Diagnostic) bool {
		return slices.Contains([]string{unusedVariable, unusedLocal, unusedData}, note.Code)
	})
	s.notes = append(s.notes, result.Notes...)
	return nil
}

// formerlyUsed lists what the lookups in earlier versions of files referred to, in the modules that are in scope.
func (x *index) formerlyUsed() []prune.Declaration {
	if x.options.History == nil {
		return nil
	}
	var used []prune.Declaration
	for _, former := range x.options.History() {
		blocks := syntax.Parse("", former.Data).Blocks("data", module.RemoteState)
		for _, dir := range former.Dirs {
			inScope := slices.ContainsFunc(x.graph.Above(dir), func(above string) bool {
				return slices.ContainsFunc(x.runners[above], x.inScope)
			})
			if !inScope || x.graph.Modules[dir] == nil {
				continue
			}
			for _, block := range blocks {
				used = append(used, prune.UsedBy(dir, block)...)
			}
		}
	}
	return used
}
