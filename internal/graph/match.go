package graph

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/config"
	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/parallel"
	"github.com/tfrewire/tfrewire/internal/term"
)

// owners indexes the roots that have a state.
type owners struct {
	byKey map[string][]*Unit
	// vague are those whose key is not wholly known, and broken those whose files do not parse.
	vague, broken []*Unit
}

func (g *Graph) match() {
	var open []*Lookup
	for _, u := range g.Roots {
		for lookup := range u.Lookups() {
			if !g.matchByConfig(lookup) && lookup.Problem == nil {
				open = append(open, lookup)
			}
		}
	}
	index := sync.OnceValue(g.owners)
	parallel.Each(open, func(lookup *Lookup) { lookup.Producer, lookup.Problem = index().find(lookup, g.Options.MatchByKey) })
}

func (g *Graph) owners() owners {
	index := owners{byKey: map[string][]*Unit{}}
	for _, u := range g.Roots {
		if u.Broken != nil && !u.Excluded {
			index.broken = append(index.broken, u)
		}
		if u.Stateless || u.Excluded || u.Stack != "" || Pinned(u.Dir) {
			continue
		}
		index.byKey[u.Location.Key] = append(index.byKey[u.Location.Key], u)
		if !eval.KnownText(u.Location.Key) {
			index.vague = append(index.vague, u)
		}
	}
	return index
}

func (g *Graph) matchByConfig(lookup *Lookup) bool {
	r := lookup.Reach
	block, dir := g.Options.Config.ProducerFor(r.Site(), r.Unit.Dir, lookup.Address())
	if block == nil || r.Unit.Role != Terragrunt || !eval.KnownText(lookup.Each.Key) {
		return false
	}
	producer := g.byDir[dir]
	switch {
	case producer == nil:
		g.Diagnostics = append(g.Diagnostics, diag.Errorf(config.Invalid, "The producer is not a unit",
			"%s has no terragrunt.hcl that is run. Give a unit's path from the repository's root, or from the consumer with ../.", dir).At(block.Range))
		return false
	case !lookup.Location.CouldBe(producer.Location):
		g.Diagnostics = append(g.Diagnostics, diag.Warnf(config.Invalid, "The configured producer has another state",
			"%s reads %s, but the state of %s is %s. The config is followed: check it, and run tfrewire verify.",
			r.Unit.Dir, lookup.Location, dir, producer.Location).At(block.Range))
	}
	lookup.Producer, lookup.Problem = producer, nil
	return true
}

func (o owners) find(lookup *Lookup, byKey bool) (*Unit, *Problem) {
	where := lookup.Location
	sameKey := o.byKey[where.Key]
	matches := filter(sameKey, func(u *Unit) bool { return where.Same(u.Location) })
	var possible []*Unit
	if len(matches) == 0 {
		if possible = filter(sameKey, func(u *Unit) bool { return where.CouldBe(u.Location) }); byKey {
			matches = possible
		}
	}
	units := filter(matches, func(u *Unit) bool { return u.Role == Terragrunt })
	switch {
	case len(units) == 1:
		return units[0], nil
	case len(units) > 1:
		return nil, Problemf(AmbiguousProducer, "Several units own %s: %s. Give each its own state, or name the producer in the config.",
			where, listDirs(units)).Settled(producerLines(lookup, units[0].Dir))
	case len(matches) > 0:
		return nil, Problemf(UnmanagedProducer, "%s belongs to %s, which Terragrunt does not run. Add a terragrunt.hcl there, or keep the lookup.", where, listDirs(matches))
	}
	return nil, o.explain(lookup, possible)
}

// explain says why nothing matched. possible are the owners of the same key in a store that may be the same.
func (o owners) explain(lookup *Lookup, possible []*Unit) *Problem {
	where := lookup.Location
	for _, u := range o.broken {
		if slices.Contains(strings.FieldsFunc(where.Key, func(r rune) bool { return r == '/' || r == '.' }), path.Base(u.Dir)) {
			return Unparsable(u.Broken)
		}
	}
	if len(possible) > 0 {
		origins := eval.Origins(cty.StringVal(where.Store + possible[0].Location.Store))
		problem := unknown(lookup, "Whether "+where.String()+" belongs to "+listDirs(possible)+" depends", origins)
		if len(possible) == 1 && possible[0].Role == Terragrunt {
			problem.Detail += " Or pass --match-by-key, since only that unit has the key."
			problem.Config = producerLines(lookup, possible[0].Dir)
		}
		return problem
	}
	if !eval.KnownText(where.Key) {
		return unknown(lookup, "The location "+where.String()+" depends", where.Unknowns())
	}
	// A key of which nothing is known could be any, and is no evidence for this one.
	vague := filter(o.vague, func(u *Unit) bool { return !eval.IsSymbol(cty.StringVal(u.Location.Key)) && where.CouldBe(u.Location) })
	if len(vague) > 0 {
		return unknown(lookup, "Whether "+where.String()+" belongs to "+listDirs(vague)+" depends", vague[0].Location.Unknowns())
	}
	return Problemf(NoProducer, "No unit in this repository owns %s. If another repository does, keep the lookup; if the location is wrong, correct it.", where)
}

func filter(units []*Unit, keep func(*Unit) bool) []*Unit {
	var kept []*Unit
	for _, u := range units {
		if keep(u) {
			kept = append(kept, u)
		}
	}
	return kept
}

func listDirs(units []*Unit) string {
	dirs := make([]string, len(units))
	for i, u := range units {
		dirs[i] = u.Dir
	}
	return term.Some(dirs, 4)
}
