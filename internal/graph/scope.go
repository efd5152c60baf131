package graph

import (
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfrewire/tfrewire/internal/config"
	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// Scope is the part of a repository that a command acts on. The zero Scope is all of it.
type Scope struct {
	dir          string
	environments []string
	only         []string
	// ofModules says that dir holds no unit, and so stands for the lookups in its modules.
	ofModules bool
}

// Scope narrows to the units that are in dir, in any of the environments, and matched by any of the globs.
func (g *Graph) Scope(dir string, environments, only []string) (Scope, error) {
	scope := Scope{dir: dir, only: only}
	scope.ofModules = dir != "" && !slices.ContainsFunc(g.Units, func(u *Unit) bool { return tree.Within(dir, u.Dir) })
	for _, name := range environments {
		resolved, err := g.EnvironmentIn(dir, name)
		if err != nil {
			return Scope{}, err
		}
		scope.environments = append(scope.environments, resolved)
	}
	for _, glob := range only {
		single := scope
		single.only = []string{glob}
		if !doublestar.ValidatePattern(glob) || !slices.ContainsFunc(g.Units, single.Has) {
			return Scope{}, diag.Errorf("scope", "No unit matches a glob", "%q matches no unit in scope. A glob is relative to the repository's root or to the environment, as in environments/*/app or **/app.", glob)
		}
	}
	return scope, nil
}

// Has reports whether a unit is in scope.
func (s Scope) Has(u *Unit) bool {
	if u.Excluded || s.dir != "" && !tree.Within(s.dir, u.Dir) && (!s.ofModules || !slices.ContainsFunc(u.Reaches, s.HasReach)) {
		return false
	}
	i := slices.IndexFunc(s.environments, func(dir string) bool { return tree.Within(dir, u.Dir) })
	if len(s.environments) > 0 && i < 0 {
		return false
	}
	return len(s.only) == 0 || config.MatchAny(s.only, u.Dir) || s.dir != "" && config.MatchAny(s.only, tree.Rel(s.dir, u.Dir)) ||
		i >= 0 && config.MatchAny(s.only, tree.Rel(s.environments[i], u.Dir))
}

// HasReach narrows a unit that is in scope to the lookups in a directory of modules.
func (s Scope) HasReach(r *Reach) bool {
	return !s.ofModules || tree.Within(s.dir, r.Instance.Module.Dir)
}

// HasFile reports whether code that no unit reaches is in scope.
func (s Scope) HasFile(name string) bool {
	return len(s.environments)+len(s.only) == 0 && (s.dir == "" || tree.Within(s.dir, name))
}
