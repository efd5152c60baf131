package roots

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// The words that stand in a proposed block for what no file tells. A block that still has one explains nothing.
const (
	valuePlaceholder     = "VALUE"
	workspacePlaceholder = "WORKSPACE"
)

// proposal is an adopt block for one root. It has only what the root's blocks lack.
type proposal struct {
	environments []string
	// elsewhere asks for `into`, and workspace for `workspace = env`.
	elsewhere, workspace   bool
	backendFiles, varFiles []*family
	// missing are the backend's settings that no file gives.
	missing []string
}

// guess proposes a block from the names of the files around the root, or gives nil.
func (s *study) guess() *proposal {
	p := &proposal{}
	if s.block.BackendConfig == nil {
		p.backendFiles, p.missing = s.guessBackend()
	}
	environments := s.guessEnvironments(p.backendFiles)
	if s.block.VarFiles == nil {
		p.varFiles, environments = s.guessVarFiles(environments, p.backendFiles)
	}
	if s.block.Environments == nil {
		p.environments = environments
	}
	backendVaries := len(p.missing) > 0 || s.block.BackendConfig != nil ||
		slices.ContainsFunc(p.backendFiles, (*family).perEnvironment)
	// Several var files and one backend can only be kept apart by workspaces.
	p.workspace = s.block.Workspace == nil && (s.workspaces.sign != "" || len(environments) > 1 && !backendVaries)
	p.elsewhere = s.block.Into == nil && len(environments) > 1

	oneRunDescribed := s.block.BackendConfig != nil && len(p.environments) > 1 && !p.workspace
	if oneRunDescribed || !p.workspace && len(p.backendFiles)+len(p.missing)+len(p.varFiles) == 0 {
		return nil
	}
	return p
}

// guessBackend takes the root's own backend files, and then the nearest others that give what is still missing.
func (s *study) guessBackend() (files []*family, missing []string) {
	missing = missingSettings(s.bare)
	for _, f := range s.families {
		rest := slices.DeleteFunc(slices.Clone(missing), f.sets)
		if f.backend && (len(rest) < len(missing) || f.own && len(files) == 0) {
			files, missing = append(files, f), rest
		}
	}
	slices.Reverse(files)
	return files, missing
}

// guessEnvironments gives the environments that the config, the backend files or the local states show, or nil.
func (s *study) guessEnvironments(backendFiles []*family) []string {
	if s.block.Environments != nil && s.runs[0].Env != "" {
		var listed []string
		for _, run := range s.runs {
			listed = append(listed, run.Env)
		}
		return listed
	}
	for _, f := range slices.Backward(backendFiles) {
		if f.perEnvironment() {
			return f.environments()
		}
	}
	return slices.Sorted(slices.Values(s.workspaces.stored))
}

// guessVarFiles gives the var files, weakest first, and those of the environments that have them all.
func (s *study) guessVarFiles(environments []string, backendFiles []*family) ([]*family, []string) {
	var chosen []*family
	var set []string
	setsNeeded := func(f *family) bool {
		stillNeeded := func(name string) bool { return s.needs(name) && !slices.Contains(set, name) }
		return slices.ContainsFunc(f.names(), stillNeeded)
	}
	nearest := ""
	for _, f := range s.varFamilies(environments) {
		// Of the files for each environment, those further up may be meant for other roots.
		further := f.perEnvironment() && nearest != "" && nearest != f.base
		if (further || f.example) && !setsNeeded(f) {
			continue
		}
		if f.perEnvironment() {
			both := slices.DeleteFunc(f.environments(), func(env string) bool {
				return len(environments) > 0 && !slices.Contains(environments, env)
			})
			if len(both) == 0 {
				continue
			}
			environments, nearest = both, f.base
		}
		chosen, set = append(chosen, f), append(set, f.names()...)
	}
	slices.Reverse(chosen)
	// variable "bucket" {}, for the lookups, is set by the backend's file.
	for _, f := range backendFiles {
		if setsNeeded(f) {
			chosen = append(chosen, f)
		}
	}
	return chosen, environments
}

// varFamilies lists the families of var files, strongest first. A file that seemed to be an environment's is shared
// by all if it sets nothing that the others of its family do, as tags.tfvars beside dev.tfvars and prod.tfvars.
func (s *study) varFamilies(environments []string) []*family {
	var found []*family
	for _, original := range s.families {
		if original.backend {
			continue
		}
		f := *original
		f.members = maps.Clone(f.members)
		for _, env := range f.environments() {
			isEnvironment := slices.Contains(environments, env) || slices.Contains(s.workspaces.named, env) ||
				isUsualEnvironment(env) || len(original.members[env].names) == 0
			// In vars/ENV/app.tfvars, a directory is no shared file.
			isEnvironment = isEnvironment || strings.Contains(path.Dir(f.pattern), envMark)
			if f.perEnvironment() && !isEnvironment && !original.overlaps(env) {
				found = append(found, f.share(env))
			}
		}
		if len(f.members) > 0 {
			found = append(found, &f)
		}
	}
	// The bases come nearest first, and each is above the last.
	slices.SortStableFunc(found, func(a, b *family) int {
		return cmp.Or(cmp.Compare(depth(b.base), depth(a.base)),
			cmp.Compare(strings.Count(b.pattern, envMark), strings.Count(a.pattern, envMark)),
			cmp.Compare(strings.Count(b.pattern, nameMark), strings.Count(a.pattern, nameMark)))
	})
	return found
}

var isUsualEnvironment = regexp.MustCompile(`^(dev|development|test|qa|uat|stage|staging|stg|prod|production|prd)$`).
	MatchString

func depth(dir string) int {
	if dir == "." {
		return 0
	}
	return strings.Count(dir, "/") + 1
}

// overlaps reports whether an environment's file sets something that another's does.
func (f *family) overlaps(env string) bool {
	for other, file := range f.members {
		setByBoth := func(name string) bool { return slices.Contains(f.members[env].names, name) }
		if other != env && slices.ContainsFunc(file.names, setByBoth) {
			return true
		}
	}
	return false
}
