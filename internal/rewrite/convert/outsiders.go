package convert

import (
	"maps"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// This file looks after those who run the code and set none of its new variables: other repositories, and people who
// still run an adopted root without Terragrunt.

// publicModule gives a module that other repositories call and that leads to any of these, or "".
func (x *index) publicModule(dirs ...string) string {
	settings := x.graph.Options.Config
	if len(settings.PublicModules) == 0 {
		return ""
	}
	above := x.graph.Above(dirs...)
	if i := slices.IndexFunc(above, settings.IsPublic); i >= 0 {
		return above[i]
	}
	return ""
}

// publicBridge explains a bridge that stays for other repositories.
func (x *index) publicBridge(s *site) diag.List {
	public := x.publicModule(s.homes()...)
	if public == "" {
		return nil
	}
	return diag.List{diag.Warnf("bridge-stays", "A bridge stays for other repositories",
		"They call %s. Once they all pass its variables, take it out of public_modules, and run again.",
		public).With(diag.Note).At(s.members[0].block.Range())}
}

// idlePublicGlobs warns of a glob that protects nothing, as a misspelt one does.
func (x *index) idlePublicGlobs() diag.List {
	var found diag.List
	dirs := slices.Collect(maps.Keys(x.graph.Modules))
	for _, glob := range x.graph.Options.Config.PublicModules {
		if !slices.ContainsFunc(dirs, func(dir string) bool { return config.Match(glob, dir) }) {
			found = append(found, diag.Warnf(config.Invalid, "No module matches a glob of public_modules",
				"%q keeps no bridge. Give a module's path from the repository's root.",
				glob).In(x.graph.Options.ConfigPath(), 0))
		}
	}
	return found
}

// lostBridgeProblem keeps a reach whose call would move to a version that has no block to fall back on.
func (x *index) lostBridgeProblem(r *reach) *graph.Problem {
	caller := entry(r).Parent
	if caller == nil || !x.dropped(r) || !r.member.site.used() {
		return nil
	}
	if !x.options.KeepBridges && x.publicModule(caller.Module.Dir) == "" {
		return nil
	}
	return graph.Problemf(PinnedSource,
		"The version %s has lost the block, and %s must go on working with its new variables unset. "+
			"Give --module-tag a new name.", x.options.Refs.Next[refSourceOf(r).mount].Ref, caller.Module.Dir)
}

// endedPlainRuns warns of each adopted root that needs Terragrunt once these blocks are gone.
func endedPlainRuns(removed []*site) diag.List {
	first := map[string]*reach{}
	for _, s := range removed {
		for _, r := range s.reaches {
			if root := r.Unit.ModuleDir(); r.Converted && r.member.used && r.Unit.Adopted() && first[root] == nil {
				first[root] = r
			}
		}
	}
	var found diag.List
	for root, r := range first {
		found = append(found, diag.Warnf("ends-plain-runs", "An adopted root will need Terragrunt",
			"%s loses %s, and requires a variable that only its unit sets. So terraform or tofu alone can no longer "+
				"plan it. If people or CI still run it that way, convert with --keep-bridges.",
			root, r.Address()).In(r.Unit.Own.File.Path, 0))
	}
	return found
}

// partlyAdopted gives an adopted root above a site that the config runs for more environments than it has units, or
// "". Terraform alone still runs it for the others.
func (x *index) partlyAdopted(s *site) string {
	if len(x.graph.Options.Config.Adopts) == 0 {
		return ""
	}
	for _, dir := range x.graph.Above(s.homes()...) {
		units := x.runners[dir]
		if !slices.ContainsFunc(units, func(u *graph.Unit) bool { return u.Adopted() }) {
			continue
		}
		if block := x.graph.AdoptBlock(dir); block != nil {
			// adopt reports a block that cannot be evaluated.
			if runs, _ := block.Evaluate(dir); len(runs) > len(units) {
				return dir
			}
		}
	}
	return ""
}

// plainBridge explains a bridge that stays for the runs of a root which have no unit yet.
func (x *index) plainBridge(s *site) diag.List {
	root := x.partlyAdopted(s)
	if root == "" {
		return nil
	}
	return diag.List{diag.Warnf("bridge-stays", "A bridge stays for an environment that is still plain",
		"The adopt block of %s lists an environment that has no unit. Run tfrewire adopt, and then convert again.",
		root).At(s.members[0].block.Range())}
}
