package graph

import "slices"

// ChosenByEnv names, for each of the reaches, the environment variables whose values decide what it reads.
// One that is on both sides of a match decides nothing.
func (g *Graph) ChosenByEnv(reaches []*Reach) map[*Reach][]string {
	reaches = slices.DeleteFunc(slices.Clone(reaches), func(r *Reach) bool { return !r.Unit.CallsGetEnv })
	if len(reaches) == 0 {
		return nil
	}
	options := g.Options
	options.anyEnv = true
	open := g.ReloadWith(g.Tree, options)
	chosen := map[*Reach][]string{}
	for _, r := range reaches {
		if twin := open.Unit(r.Unit.Dir); twin != nil {
			if names := twin.envNeededBy(r); len(names) > 0 {
				chosen[r] = names
			}
		}
	}
	return chosen
}

// envNeededBy compares blocks and not addresses, whose instance keys may come from the environment too.
func (u *Unit) envNeededBy(r *Reach) []string {
	var names []string
	for lookup := range u.Lookups() {
		if lookup.Problem == nil || lookup.Reach.Site() != r.Site() {
			continue
		}
		for _, origin := range lookup.Problem.unknowns {
			if match := environmentOrigin.FindStringSubmatch(origin); match != nil {
				names = append(names, match[1])
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
