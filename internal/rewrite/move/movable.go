package move

import (
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
)

// checkMovable refuses the units whose move cannot be proved, or would lose their state.
func checkMovable(m *mapping) diag.List {
	var problems diag.List
	for _, u := range m.units {
		switch {
		case u.Broken == nil:
		case slices.Contains(u.Vars.Files, u.Broken.File):
			// A terraform.tfvars under git-crypt holds only constants, which are the same wherever it lies.
			problems = append(problems, diag.Warnf("var-file", "A var file cannot be read",
				"It may be encrypted. If it holds a relative path, change that, and check with tfrewire verify.",
			).In(u.Broken.File, 0))
		default:
			problems = append(problems, u.Broken.With(diag.Error))
			continue
		}
		if problem, found := obstacle(m, u); found {
			problems = append(problems, problem.In(u.Own.File.Path, 0))
		}
	}
	return problems
}

func obstacle(m *mapping, u *graph.Unit) (diag.Diagnostic, bool) {
	files := m.Before
	state, relative := u.Backend.RelativeFile()
	hasSource := u.Source.Text != ""
	switch {
	case !files.Tracked(u.Own.File.Path):
		return diag.Errorf("untracked-unit", "A unit is not committed",
			"Commit %s or remove it, %s.", u.Dir, m.runAgain()), true
	case !relative:
	case climbsFromCache(files, u, state):
		// config = { path = "../../../../../state/app.tfstate" }
		return diag.Errorf("state-in-cache", "A unit's state is found from .terragrunt-cache",
			"The local path of %s starts in the cache, where Terraform runs. "+
				"Make it start from get_repo_root() or get_terragrunt_dir(), %s.", u.Dir, m.runAgain()), true
	case holdsState(files, path.Join(u.Dir, tree.TerragruntCache), 0),
		hasSource && (u.Inspected() || u.RemoteState != nil):
		// terraform { source = "../modules/app" }, with no backend or with config = { path = "app.tfstate" }
		return diag.Errorf("state-in-cache", "A unit's state lives in .terragrunt-cache",
			"%s has no backend, or a relative local path, so Terraform keeps its state in the cache, "+
				"which a move would orphan. Give it a backend or an absolute path, migrate the state, %s.",
			u.Dir, m.runAgain()), true
	case hasSource:
		// terraform { source = "git::https://example.com/app.git" } may bring a backend of its own.
		return diag.Warnf("state-in-cache", "A unit's backend is not known",
			"%s sets no backend, and its module was not inspected. If the module sets none either, "+
				"the state is in somebody's .terragrunt-cache, and the move orphans it.", u.Dir), true
	}
	return diag.Diagnostic{}, false
}

// climbsFromCache reports whether a relative path leads to a state from where Terragrunt 1.0 runs the unit, and
// not from the unit.
func climbsFromCache(files *tree.Tree, u *graph.Unit, state string) bool {
	foundFrom := func(dir string) bool { return files.Stat(files.Join(dir, state)) == tree.File }
	return foundFrom(paths.CacheDir(u)) && !foundFrom(u.Dir)
}

// holdsState reports whether a state file lies in a directory of a cache.
func holdsState(files *tree.Tree, dir string, depth int) bool {
	const deepest = 8
	return slices.ContainsFunc(files.List(dir), func(entry tree.Entry) bool {
		if entry.Kind == tree.File {
			return strings.HasSuffix(entry.Name, ".tfstate")
		}
		searched := entry.Kind == tree.Dir && entry.Name != tree.TerraformCache && entry.Name != ".git"
		return searched && depth < deepest && holdsState(files, path.Join(dir, entry.Name), depth+1)
	})
}
