package roots

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/config"
)

// idleBlocks warns of the adopt blocks that match no code, or that later blocks override in full.
func (r *repository) idleBlocks(settings *config.Config) diag.List {
	var problems diag.List
	for _, block := range settings.Adopts {
		matched := slices.DeleteFunc(slices.Clone(r.dirs), func(dir string) bool {
			return !config.MatchRoot(block.Roots, dir, r.loader.HasBackend)
		})
		counts := func(dir string) bool {
			inForce := settings.AdoptFor(dir, r.loader.HasBackend).Attributes()
			return slices.ContainsFunc(block.Attributes(), func(attr *hcl.Attribute) bool {
				return slices.Contains(inForce, attr)
			})
		}
		switch {
		case len(matched) == 0 && !r.matchesCode(block.Roots):
			problems = append(problems, diag.Warnf(config.Invalid, "The adopt block matches no root",
				"No directory of Terraform code matches %q. Give a glob from the repository's root.",
				block.Roots).At(block.Range))
		case len(matched) > 0 && len(block.Attributes()) > 0 && !slices.ContainsFunc(matched, counts):
			problems = append(problems, diag.Warnf(config.Invalid, "The adopt block has no effect",
				"Later blocks set all that this one does, for each root that %q matches. Move it below them.",
				block.Roots).At(block.Range))
		}
	}
	return problems
}

func (r *repository) matchesCode(glob string) bool {
	return slices.ContainsFunc(r.files.Files("."), func(file string) bool {
		return syntax.IsTerraform(path.Base(file)) && config.Match(glob, path.Dir(file))
	})
}

// environmentsLeftOut warns of an environment that the root seems to be run in, and that its block does not list.
// A conversion would end those runs.
func (s *study) environmentsLeftOut() diag.List {
	if s.block.Environments == nil {
		return nil
	}
	var used, listed []string
	for _, run := range s.runs {
		used, listed = append(used, run.VarFiles...), append(listed, run.Env, run.Workspace)
	}
	seen := slices.Clone(s.workspaces.stored)
	for _, f := range s.varFamilies(listed) {
		if f.own && slices.ContainsFunc(f.paths(), func(file string) bool { return slices.Contains(used, file) }) {
			seen = append(seen, slices.DeleteFunc(f.environments(), func(env string) bool {
				return slices.Contains(used, f.members[env].path)
			})...)
		}
	}
	seen = slices.DeleteFunc(seen, func(env string) bool { return slices.Contains(listed, env) })
	if len(seen) == 0 {
		return nil
	}
	slices.Sort(seen)
	return diag.List{diag.Warnf(config.Invalid, "An environment is not listed",
		"%s has a var file or a state for %s, which gets no unit. If it is still run, list it, or else convert with "+
			"--keep-bridges.", s.dir, strings.Join(slices.Compact(seen), ", ")).At(s.block.Environments.Range)}
}
