package convert

import (
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// removeEmptyGenerates drops a generate block that has nothing left to write, unless it hides another or a file.
func (c *contraction) removeEmptyGenerates(sites []*site) {
	c.eachDoc(sites, func(s *site, doc siteDoc) {
		file := doc.file
		hides := slices.ContainsFunc(s.reaches, func(r *reach) bool {
			if r.Unit.Role != graph.Terragrunt {
				return false
			}
			declarations := slices.DeleteFunc(r.Unit.Own.Layers(), func(layer *unit.Config) bool {
				return len(syntax.Blocks(layer.File.Body(), "generate", file.Label)) == 0
			})
			return len(declarations) > 1 ||
				c.index.graph.Tree.Lstat(path.Join(r.Unit.ModuleDir(), file.Name)) != tree.Missing
		})
		if file.Origin == module.Generated && doc.Blank() && !hides && c.index.cannotWrite(file.Host) == nil {
			host := c.draft.File(file.Host)
			for _, block := range syntax.Blocks(host.Body(), "generate", file.Label) {
				host.Remove(block.Range())
			}
		}
	})
}

// removeEmptyShared deletes a shared file that has nothing left in it, and the links to it.
func (c *contraction) removeEmptyShared(sites []*site) {
	files := c.draft.Tree()
	mustStay := func(name string) bool {
		if files.Untracked(name) || c.index.graph.Options.Config.Excludes(name) {
			return true
		}
		runners := c.index.runners[path.Dir(name)]
		isRun := len(runners) > 0 && runners[0].Role == graph.Terragrunt
		isCalled := len(c.index.graph.Callers[path.Dir(name)]) > 0
		return (isRun || isCalled) && !c.hasOtherFile(name)
	}
	c.eachDoc(sites, func(_ *site, doc siteDoc) {
		if !c.index.modules.Linked(doc.Path) || doc.file.Origin == module.Generated || !doc.Blank() {
			return
		}
		names := slices.DeleteFunc(files.Files("."), func(name string) bool {
			resolved, _ := files.Resolve(name)
			return resolved != doc.Path
		})
		if !slices.ContainsFunc(names, mustStay) {
			c.draft.Delete(names...)
		}
	})
}
