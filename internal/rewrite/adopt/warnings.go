package adopt

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// manyFiles is the size from which a copy takes seconds, and tens of megabytes, for each unit.
const manyFiles = 5000

// warnings says what the people who run the new units should know.
func warnings(g *graph.Graph, adoptions []*adoption, options Options) diag.List {
	if len(adoptions) == 0 {
		return nil
	}
	var all diag.List
	var anyEngine, tops []string
	for _, a := range adoptions {
		if a.units[0].file.Binary == "" {
			anyEngine = append(anyEngine, a.dir)
		}
		for _, u := range a.units {
			tops = append(tops, u.copy.Top)
		}
	}
	if len(anyEngine) > 0 {
		all = append(all, diag.Warnf("engine", "Terragrunt will choose the engine",
			"Nothing says whether Terraform or OpenTofu runs %s. Terragrunt takes tofu where both are installed. "+
				"To choose, set TG_TF_PATH, or terraform_binary in the unit.",
			words.Some(anyEngine, 4)).With(diag.Note))
	}
	slices.Sort(tops)
	for _, top := range slices.Compact(tops) {
		if size := len(g.Tree.Files(top)); size >= manyFiles {
			all = append(all, diag.Warnf("large-copy", "Some units copy many files",
				"Terragrunt copies %s/, with its %d files, for each unit that needs it. Moving the modules nearer to "+
					"their roots would make runs faster.", top, size).With(diag.Note))
		}
	}
	if slices.ContainsFunc(g.Units, func(u *graph.Unit) bool { return !u.Adopted() }) {
		all = append(all, diag.Warnf("joins-runs", "The new units join runs of all units",
			"The repository has units already. A terragrunt run --all that starts above the new ones will now "+
				"plan and apply them too: check where CI starts it."))
	}
	if !options.OutsideGit && cachesShow(g.Tree, adoptions) && !emit.MayEdit(g, ignoreFile) {
		all = append(all, diag.Warnf("caches-show", "Git does not ignore Terragrunt's caches",
			"%s cannot be edited. Ignore %s/ in some other way.", ignoreFile, tree.TerragruntCache).In(ignoreFile, 0))
	}
	return all
}
