package region

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	regions "github.com/tfrewire/tfrewire/internal/model/region"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
)

// settled is what a change of the region's name in a copy's files must leave alone.
type settled struct {
	// state is the backend without its key, and the states that lookups read outside the region.
	state string
	// aliases are the regions of the aliased providers.
	aliases string
	// source is the address of a module that is fetched.
	source string
	// faults counts the expressions that fail, and the paths that lead nowhere.
	faults int
	// region is the one that the copy is in. A mention that decides it is rewritten, whatever else that changes.
	region string
}

// renaming decides by evaluation which mentions can be rewritten.
type renaming struct {
	*originals
	accepted []*mention
	// current has what is settled in each copy, with the accepted mentions.
	current []settled
}

// chooseMentions gives the mentions to rewrite, and marks the others with their reasons.
func chooseMentions(o *originals, mentions []mention) ([]*mention, error) {
	r := &renaming{originals: o}
	var candidates []*mention
	for i := range mentions {
		switch m := &mentions[i]; {
		case m.decides:
			r.accepted = append(r.accepted, m)
		case m.kept == "":
			candidates = append(candidates, m)
		}
	}
	if len(candidates) == 0 {
		return r.accepted, nil
	}
	var err error
	if r.current, err = r.settledWith(nil); err != nil {
		return nil, err
	}
	err = r.try(candidates)
	return r.accepted, err
}

// try accepts the candidates all at once, which is the usual case, or else halves them to find those that do harm.
func (r *renaming) try(candidates []*mention) error {
	next, err := r.settledWith(candidates)
	if err != nil {
		return err
	}
	harm, needed := harmOf(r.current, next)
	switch half := len(candidates) / 2; {
	case harm == "" || half == 0 && needed:
		r.accepted = append(r.accepted, candidates...)
		r.current = next
	case half == 0:
		candidates[0].kept = harm
	default:
		if err := r.try(candidates[:half]); err != nil {
			return err
		}
		return r.try(candidates[half:])
	}
	return nil
}

// harmOf says what an edit disturbs, and whether a copy needs it all the same.
func harmOf(before, after []settled) (harm Reason, needed bool) {
	for i, was := range before {
		now := after[i]
		needed = needed || now.region != was.region || now.faults < was.faults
		switch {
		case now.faults > was.faults || now.source != was.source:
			harm = HasNoTwin
		case now.state != was.state:
			harm = OfState
		case now.aliases != was.aliases:
			harm = OfAlias
		}
	}
	return harm, needed
}

func (r *renaming) settledWith(candidates []*mention) ([]settled, error) {
	g, err := r.preview(slices.Concat(r.accepted, candidates))
	if err != nil {
		return nil, err
	}
	all := make([]settled, len(r.pairs))
	for i, p := range r.pairs {
		if u := g.Unit(p.to); u != nil {
			all[i] = r.settledIn(g, u, r.graph.Unit(p.from))
		}
	}
	return all, nil
}

func (r *renaming) settledIn(g *graph.Graph, u, original *graph.Unit) settled {
	found := settled{faults: len(u.Problems) + deadEnds(g, u), region: regions.Rendered(g, u).Region()}
	if !u.Inspected() {
		found.source = u.Source.Text
	} else {
		found.aliases = eval.Fingerprint(aliasedRegions(u.Root)...)
	}
	state := []cty.Value{backendWithoutKey(u.Backend.Settings)}
	producers := producersByAddress(original)
	for _, lookup := range liveLookups(u) {
		config := lookup.Reach.Instance.Eval(lookup.Reach.Block.Expr("config"), lookup.Each)
		if r.layout.holds(producers[lookup.Address()]) {
			// Its key is to follow the region, to the new sibling's state.
			config = backendWithoutKey(config)
		}
		state = append(state, config)
	}
	found.state = eval.Fingerprint(state...)
	return found
}

// deadEnds counts the dependencies and the files that a unit names, and that are not there.
func deadEnds(g *graph.Graph, u *graph.Unit) int {
	names := readBy(g.Tree, u)
	for _, edge := range u.Edges() {
		names = append(names, edge.To)
	}
	return len(slices.DeleteFunc(names, func(name string) bool { return g.Tree.Stat(name) != tree.Missing }))
}

func backendWithoutKey(settings cty.Value) cty.Value {
	fields, _ := eval.Fields(settings)
	fields = maps.Clone(fields)
	maps.DeleteFunc(fields, func(name string, _ cty.Value) bool {
		return slices.Contains(paths.KeySettings, name) || name == "workspaces"
	})
	return cty.ObjectVal(fields)
}

// aliasedRegions evaluates the regions of the aliased providers in a module, and in those that it calls.
func aliasedRegions(in *module.Instance) []cty.Value {
	var values []cty.Value
	for _, file := range in.Module.Files {
		for _, block := range file.Blocks("provider") {
			if block.Body.Attributes["alias"] != nil {
				settings := in.Body(block.Body)
				values = append(values, eval.Field(settings, "region"), eval.Field(settings, "zone"))
			}
		}
	}
	for _, call := range in.Module.Calls {
		if call.Dir == "" {
			continue
		}
		for _, child := range in.Children(call).Instances {
			values = append(values, aliasedRegions(child)...)
		}
	}
	return values
}
