package graph

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
)

// owners indexes the roots that have a state.
type owners struct {
	// byGroup and byKey hold them by the Group and the Index of their locations. Few lookups need the second.
	byGroup map[[2]string][]*Unit
	byKey   func() map[string][]*Unit
	// vague are those whose key is not wholly known, and broken those whose files do not parse.
	vague, broken []*Unit
}

func (g *Graph) match() {
	var open []*Lookup
	for _, u := range g.Roots {
		for lookup := range u.AllLookups() {
			if !g.matchByConfig(lookup) && lookup.Problem == nil {
				open = append(open, lookup)
			}
		}
	}
	parallel.Each(open, func(lookup *Lookup) {
		lookup.Producer, lookup.Problem = g.ownerIndex().find(lookup, g.Options.MatchByKey)
	})
}

func (g *Graph) owners() owners { return ownersAmong(g.Roots) }

func ownersAmong(roots []*Unit) owners {
	index := owners{byGroup: make(map[[2]string][]*Unit, len(roots))}
	var stateful []*Unit
	for _, u := range roots {
		if u.Broken != nil && !u.Excluded {
			index.broken = append(index.broken, u)
		}
		if u.Stateless || u.Excluded || u.Stack != "" || source.Mounted(u.Dir) {
			continue
		}
		stateful = append(stateful, u)
		group := u.Location.Group()
		index.byGroup[group] = append(index.byGroup[group], u)
		if !eval.KnownText(u.Location.Key) {
			index.vague = append(index.vague, u)
		}
	}
	index.byKey = sync.OnceValue(func() map[string][]*Unit {
		byKey := map[string][]*Unit{}
		for _, u := range stateful {
			key := u.Location.Index()
			byKey[key] = append(byKey[key], u)
		}
		return byKey
	})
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
			"%s has no terragrunt.hcl that is run. "+
				"Give a unit's path from the repository's root, or from the consumer with ../.", dir).At(block.Range))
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
	matches := filter(o.byGroup[where.Group()], func(u *Unit) bool { return where.Same(u.Location) })
	var possible []*Unit
	if len(matches) == 0 {
		possible = filter(o.byKey()[where.Index()], func(u *Unit) bool { return where.CouldBe(u.Location) })
		if byKey {
			matches = possible
		}
	}
	units := filter(matches, func(u *Unit) bool { return u.Role == Terragrunt })
	switch {
	case len(units) == 1:
		return units[0], nil
	case len(units) > 1:
		return nil, Problemf(AmbiguousProducer,
			"Several units own %s: %s. Give each its own state, or name the producer in the config.",
			where, listDirs(units)).WithConfig(producerLines(lookup, firstOther(units, lookup)))
	case len(matches) > 0:
		problem := Problemf(UnmanagedProducer,
			"%s belongs to %s, which Terragrunt does not run. Make it a unit with tfrewire adopt, or keep the lookup.",
			where, listDirs(matches))
		if len(matches) == 1 {
			problem.owner = matches[0]
		}
		return nil, problem
	}
	return nil, o.explain(lookup, possible)
}

// explain says why nothing matched. possible are the owners of the same key in a store that may be the same.
func (o owners) explain(lookup *Lookup, possible []*Unit) *Problem {
	where := lookup.Location
	// A broken unit in stage/vpc is the likely owner of "stage/vpc.tfstate".
	keyParts := strings.FieldsFunc(where.Key, func(r rune) bool { return r == '/' || r == '.' })
	for _, u := range o.broken {
		if slices.Contains(keyParts, path.Base(u.Dir)) {
			return Unparsable(u.Broken)
		}
	}
	if len(possible) > 0 {
		return undecided(lookup, possible)
	}
	if !eval.KnownText(where.Key) {
		return unknown(lookup, "The location "+where.String()+" depends", where.Unknowns())
	}
	// A key of which nothing is known could be any, and is no evidence for this one. But a root that selects its
	// workspace by tags is the usual producer of a tfe_outputs block.
	byTags := lookup.Reach.dataSource() == module.TFEOutputs
	vague := filter(o.vague, func(u *Unit) bool {
		return (byTags || !eval.IsSymbol(cty.StringVal(u.Location.Key))) && where.CouldBe(u.Location)
	})
	if len(vague) > 0 {
		subject := "Whether " + where.String() + " belongs to " + listDirs(vague) + " depends"
		return unknown(lookup, subject, vague[0].Location.Unknowns())
	}
	return Problemf(NoProducer,
		"No unit in this repository owns %s. If another repository does, keep the lookup; "+
			"if the location is wrong, correct it.", where)
}

// undecided is the problem of a lookup whose key some units have, in a store that is not known to be the lookup's.
func undecided(lookup *Lookup, possible []*Unit) *Problem {
	where, theirs := lookup.Location, possible[0].Location
	subject := "Whether " + where.String() + " belongs to " + listDirs(possible) + " depends"
	differing := where.Server.Text() + theirs.Server.Text()
	if where.Store != theirs.Store {
		differing = where.Store + theirs.Store
	}
	problem := Problemf(UnknownLocation,
		"%s on whether two spellings name one server, which is not known offline. "+
			"Spell the backend's settings alike in both, or name the producer in the config.",
		subject).WithConfig(producerLines(lookup, ""))
	if origins := eval.Origins(cty.StringVal(differing)); len(origins) > 0 {
		problem = unknown(lookup, subject, origins)
	}
	// The unit's own key in another store is likelier than a unit that reads itself.
	if len(possible) == 1 && possible[0].Role == Terragrunt && possible[0] != lookup.Reach.Unit {
		problem.Detail += " Or pass --match-by-key, since only that unit has the key."
		problem.Config = producerLines(lookup, possible[0].Dir)
	}
	return problem
}

// firstOther gives the directory of the first of two or more units that is not the lookup's own.
func firstOther(units []*Unit, lookup *Lookup) string {
	if units[0] == lookup.Reach.Unit {
		return units[1].Dir
	}
	return units[0].Dir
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
	return words.Some(dirs, 4)
}
