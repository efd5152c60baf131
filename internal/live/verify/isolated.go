package verify

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/live/scratch"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// checkIsolated refuses a base that may read a changed file from the real checkout, by an absolute path, and so
// pass falsely.
func (v *verifier) checkIsolated(workdir *scratch.Workdir, on *side, u *graph.Unit) error {
	if on != v.base {
		return nil
	}
	copied, err := tree.Open(workdir.Root)
	if err != nil {
		return err
	}
	loader := on.graph.UnitLoader(u.Dir).Over(copied)
	env := map[string]string{}
	maps.Copy(env, loader.Env)
	maps.Copy(env, graph.Environ(workdir.Env()))
	loader.Syntax, loader.Env = &syntax.Cache{}, env
	changed := v.reaching(on.inputsWithDependencies(u))
	for _, name := range namedBy(copied, loader.Load(u.Own.File.Path)) {
		escaped := v.Checkout.Tree.Join(".", copied.Abs(name))
		if !tree.Outside(name) || tree.Outside(escaped) || v.Checkout.Tree.Ignored(escaped) {
			continue
		}
		// A module or an include leads on to other files, so only a change in the unit's own directory is surely safe.
		mayBeRead := func(file string) bool { return tree.Within(escaped, file) || !tree.Within(u.Dir, file) }
		if slices.ContainsFunc(changed, mayBeRead) {
			return fmt.Errorf("the unit names %s by its absolute path, so the base would read the work tree's. "+
				"Build the path from get_repo_root()", escaped)
		}
	}
	return nil
}

// namedBy lists the paths that a unit's configuration names.
func namedBy(files *tree.Tree, u *unit.Unit) []string {
	moduleDir := files.Join(u.Dir, source.Parse(u.Source.Text).Path())
	named := slices.Concat(u.Paths(), u.Vars("", nil).Files, []string{moduleDir})
	for _, dependency := range u.Dependencies {
		named = append(named, dependency.Dir)
	}
	return named
}
