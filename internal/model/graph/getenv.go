package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/backend"
)

// ChosenByEnv names, for each of the reaches, the settings of a run that decide what it reads: environment variables,
// feature flags and the workspace. One that is on both sides of a match decides nothing.
func (g *Graph) ChosenByEnv(reaches []*Reach) map[*Reach][]string {
	chosen := map[*Reach][]string{}
	for _, r := range reaches {
		if r.Unit.Backend.Workspace == cmp.Or(g.Options.Env["TF_WORKSPACE"], backend.DefaultWorkspace) &&
			g.workspaceChooses(r) {
			chosen[r] = []string{"the workspace"}
		}
	}
	reaches = slices.DeleteFunc(slices.Clone(reaches), func(r *Reach) bool { return !r.Unit.readsEnv() })
	if len(reaches) == 0 {
		return chosen
	}
	open := g.InAnyEnv()
	for _, r := range reaches {
		if twin := open.Unit(r.Unit.Dir); twin != nil {
			if names := twin.envNeededBy(r); len(names) > 0 {
				chosen[r] = append(names, chosen[r]...)
			}
		}
	}
	return chosen
}

// readsEnv reports whether the unit's config, or a variable of its module, takes a value from outside the repository.
func (u *Unit) readsEnv() bool {
	for name, assignment := range u.Vars.Set {
		if strings.HasPrefix(assignment.Source, "TF_VAR_") && u.Module.Variables()[name] != nil {
			return true
		}
	}
	return u.CallsGetEnv
}

// envNeededBy compares blocks and not addresses, whose instance keys may come from the environment too.
func (u *Unit) envNeededBy(r *Reach) []string {
	var names []string
	for lookup := range u.Lookups() {
		if lookup.Problem == nil || lookup.Reach.Site() != r.Site() {
			continue
		}
		for _, origin := range lookup.Problem.unknowns {
			switch origin.Kind {
			case eval.EnvVariable:
				names = append(names, origin.Name)
			case eval.FeatureFlag:
				names = append(names, origin.String())
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// InAnyEnv evaluates the repository again, with every get_env unknown.
func (g *Graph) InAnyEnv() *Graph {
	options := g.Options
	options.anyEnv = true
	return g.ReloadWith(g.Tree, options)
}
