package graph

import (
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/config"
)

// Scope is the part of a repository that a command acts on. The zero Scope is all of it.
type Scope struct {
	dir          string
	environments []string
	// adopted are the units that adopt blocks put in those environments, wherever they lie.
	adopted []string
	only    []string
	// ofModules says that dir holds no unit, and so stands for the lookups in its modules.
	ofModules bool
}

// Scope narrows to the units that are in dir, in any of the environments, and matched by any of the globs.
func (g *Graph) Scope(dir string, environments, only []string) (Scope, error) {
	scope := Scope{dir: dir, only: only}
	scope.ofModules = dir != "" && !slices.ContainsFunc(g.Units, func(u *Unit) bool { return tree.Within(dir, u.Dir) })
	for _, name := range environments {
		adopted := g.unitsAdoptedIn(name)
		scope.adopted = append(scope.adopted, adopted...)
		resolved, err := g.EnvironmentIn(dir, name)
		if err == nil {
			scope.environments = append(scope.environments, resolved)
		} else if len(adopted) == 0 {
			return Scope{}, err
		}
	}
	for _, glob := range only {
		single := scope
		single.only = []string{glob}
		if !doublestar.ValidatePattern(glob) || !slices.ContainsFunc(g.Units, single.Has) {
			return Scope{}, diag.Errorf("scope", "No unit matches a glob",
				"%q matches no unit in scope. A glob is relative to the repository's root or to the environment, "+
					"as in environments/*/app or **/app.", glob)
		}
	}
	return scope, nil
}

// Has reports whether a unit is in scope.
func (s Scope) Has(u *Unit) bool {
	if u.Excluded {
		return false
	}
	inDir := s.dir == "" || tree.Within(s.dir, u.Dir) || s.ofModules && slices.ContainsFunc(u.Reaches, s.HasReach)
	if !inDir {
		return false
	}
	i := slices.IndexFunc(s.environments, func(dir string) bool { return tree.Within(dir, u.Dir) })
	if len(s.environments)+len(s.adopted) > 0 && i < 0 && !slices.Contains(s.adopted, u.Dir) {
		return false
	}
	// A glob may start at the root, at the directory, or at the environment.
	return len(s.only) == 0 || config.MatchAny(s.only, u.Dir) ||
		s.dir != "" && config.MatchAny(s.only, tree.Rel(s.dir, u.Dir)) ||
		i >= 0 && config.MatchAny(s.only, tree.Rel(s.environments[i], u.Dir))
}

// HasReach narrows a unit that is in scope to the lookups in a directory of modules.
func (s Scope) HasReach(r *Reach) bool {
	return !s.ofModules || tree.Within(s.dir, r.Instance.Module.Dir)
}

// HasFile reports whether code that no unit reaches is in scope.
func (s Scope) HasFile(name string) bool {
	return len(s.environments)+len(s.adopted)+len(s.only) == 0 && (s.dir == "" || tree.Within(s.dir, name))
}
