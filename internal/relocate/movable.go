package relocate

import (
	"path"
	"strings"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/repath"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// checkMovable refuses the units whose move cannot be proved, or would lose their state.
func (p *planner) checkMovable() {
	for _, u := range p.moved() {
		own := u.Own.File.Path
		state, relative := u.Backend.RelativeFile()
		switch cached := p.cachedState(path.Join(u.Dir, tree.TerragruntCache), 0); {
		case u.Broken != nil:
			p.report(u.Broken.With(diag.Error))
		case !p.graph.Tree.Tracked(own):
			p.report(diag.Errorf("untracked-unit", "A unit is not committed", "Commit %s or remove it, and run relocate again.", u.Dir).In(own, 0))
		case relative && p.climbsFromCache(u, state):
			p.report(diag.Errorf("state-in-cache", "A unit's state is found from .terragrunt-cache",
				"The local path of %s starts in the cache, where Terraform runs. Make it start from get_repo_root() or get_terragrunt_dir(), and run relocate again.", u.Dir).In(own, 0))
		case relative && cached != "", relative && u.Source.Text != "" && (u.Inspected() || u.RemoteState != nil):
			p.report(diag.Errorf("state-in-cache", "A unit's state lives in .terragrunt-cache",
				"%s has no backend, or a relative local path, so Terraform keeps its state in the cache, which a move would orphan. "+
					"Give it a backend or an absolute path, migrate the state, and run relocate again.", u.Dir).In(own, 0))
		case relative && u.Source.Text != "":
			p.report(diag.Warnf("state-in-cache", "A unit's backend is not known",
				"%s sets no backend, and its module was not inspected. If the module sets none either, the state is in somebody's .terragrunt-cache, and the move orphans it.", u.Dir).In(own, 0))
		}
	}
}

// climbsFromCache reports whether a relative path leads to a state from where Terragrunt 1.0 runs the unit, and not from the unit.
func (p *planner) climbsFromCache(u *graph.Unit, state string) bool {
	files := p.graph.Tree
	return files.Stat(files.Join(repath.CacheDir(u), state)) == tree.File && files.Stat(files.Join(u.Dir, state)) != tree.File
}

// cachedState gives a state file inside a cache, or "".
func (p *planner) cachedState(dir string, depth int) string {
	for _, entry := range p.graph.Tree.List(dir) {
		name := path.Join(dir, entry.Name)
		if entry.Kind == tree.File && strings.HasSuffix(name, ".tfstate") {
			return name
		}
		if entry.Kind == tree.Dir && entry.Name != tree.TerraformCache && entry.Name != ".git" && depth < 8 {
			if found := p.cachedState(name, depth+1); found != "" {
				return found
			}
		}
	}
	return ""
}
