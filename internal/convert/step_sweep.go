package convert

import (
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/tree"
	"github.com/tfrewire/tfrewire/internal/unit"
)

// removeEmptyGenerates drops a generate block that has nothing left to write, unless it hides another or a file.
func (a *Analysis) removeEmptyGenerates(sites []*site) {
	a.eachDoc(sites, func(s *site, doc siteDoc) {
		file := doc.file
		hides := slices.ContainsFunc(s.reaches, func(r *reach) bool {
			if r.Unit.Role != graph.Terragrunt {
				return false
			}
			declarations := slices.DeleteFunc(r.Unit.Own.Layers(), func(layer *unit.Config) bool {
				return len(syntax.Blocks(layer.File.Body(), "generate", file.Label)) == 0
			})
			return len(declarations) > 1 || a.graph.Tree.Lstat(path.Join(r.Unit.ModuleDir(), file.Name)) != tree.Missing
		})
		if file.Origin == module.Generated && doc.Blank() && !hides && a.cannotWrite(file.Host) == nil {
			host := a.files.File(file.Host)
			for _, block := range syntax.Blocks(host.Body(), "generate", file.Label) {
				host.Remove(block.Range())
			}
		}
	})
}

// removeEmptyShared deletes a shared file that has nothing left in it, and the links to it.
func (a *Analysis) removeEmptyShared(sites []*site) {
	files := a.files.Tree()
	a.eachDoc(sites, func(_ *site, doc siteDoc) {
		if !a.linked[doc.Path] || doc.file.Origin == module.Generated || !doc.Blank() {
			return
		}
		names := slices.DeleteFunc(files.Files("."), func(name string) bool {
			resolved, _ := files.Resolve(name)
			return resolved != doc.Path
		})
		if !slices.ContainsFunc(names, func(name string) bool {
			isModule := len(a.runners[path.Dir(name)]) > 0 && a.runners[path.Dir(name)][0].Role == graph.Terragrunt || len(a.graph.Callers[path.Dir(name)]) > 0
			return files.Untracked(name) || a.graph.Options.Config.Excludes(name) || isModule && !a.hasOtherFile(name)
		}) {
			a.files.Delete(names...)
		}
	})
}
