package wireregion

import (
	"fmt"
	"slices"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/region"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// need is a carrier that does not follow its directory.
type need struct {
	member  member
	carrier carrier
	// ways are in order of preference.
	ways []way
	// cause says why it may stay as it is, and what to do then.
	cause string
	// override is the environment variable that will still beat the directory, or "".
	override string
	// keepsState marks the opposite need, which has no carrier: the region of the state follows, and must not.
	keepsState bool
}

const byHand = `Have it read read_terragrunt_config(find_in_parent_folders("region.hcl")) by hand.`

func (s *survey) needs() []*need {
	var needs []*need
	for _, m := range s.members {
		if !s.isInhabited(m.home) {
			continue
		}
		if s.before.stateStrays(m) {
			needs = append(needs, s.stateNeed(m))
		}
		following := s.before.following(m)
		for _, c := range m.carriers {
			if slices.Contains(following, c.title) || m.choosesZone(c) || m.doesWithout(c) || m.takesFromSibling(c) {
				continue
			}
			n := &need{member: m, carrier: c}
			n.cause = s.obstacle(n)
			if n.cause == "" {
				s.findWays(n)
			}
			needs = append(needs, n)
		}
	}
	return needs
}

// choosesZone reports whether a carrier is a zone that the unit chooses for itself, and that its copy may choose anew.
func (m member) choosesZone(c carrier) bool {
	if !slices.Contains(zoneInputs, c.variable) {
		return false
	}
	return knownText(c.value) == "" || c.where.Filename == m.Own.File.Path
}

// takesFromSibling reports whether a carrier is an output of a unit in the same region, whose own carriers decide it:
//
//	location = dependency.resource_group.outputs.location
func (m member) takesFromSibling(c carrier) bool {
	origins := eval.Origins(c.value)
	return len(origins) > 0 && !slices.ContainsFunc(origins, func(origin eval.Origin) bool {
		return origin.Kind != eval.DependencyOutputs || !tree.Within(m.home.dir, origin.Path)
	})
}

// doesWithout reports whether a carrier gives the unit nothing that it uses.
func (m member) doesWithout(c carrier) bool {
	if c.variable != "" {
		unused := m.Inspected() && m.Module.Variables()[c.variable] == nil
		return unused && regionIn(knownText(c.value)) != m.home.region
	}
	// Google's resources commonly take their region from a variable, and not from the provider.
	hasVariable := slices.ContainsFunc(m.carriers, func(other carrier) bool { return other.variable != "" })
	return c.value.IsNull() && region.CloudOf(m.home.region) == region.Google && hasVariable
}

// obstacle says why no edit could be shown to keep a carrier's value, or gives "".
func (s *survey) obstacle(n *need) string {
	m, value := n.member, n.carrier.value
	text := knownText(value)
	switch {
	case value.IsNull():
		return "It is not set, so whoever runs Terragrunt decides it. Set it to the region that the units " +
			"run in today, and run this again."
	case !eval.Known(value):
		return fmt.Sprintf("It comes from %s, which is not known offline. If that is always the same, give it "+
			"under values { unknowns } in the config, and run this again.", eval.Origins(value))
	}
	if cause := s.environmentObstacle(n); cause != "" {
		return cause
	}
	if regionIn(text) != m.home.region {
		return fmt.Sprintf("It is %q, and the directory says %s. Move the units with `tfrewire mv`, or correct "+
			"the value.", text, m.home.region)
	}
	return ""
}

// environmentObstacle finds a value that is only what it is in this run's environment. The default of a get_env
// can follow the directory, and every run then gets what it did.
func (s *survey) environmentObstacle(n *need) string {
	if !n.member.CallsGetEnv {
		return ""
	}
	anyEnv := s.inAnyEnv()
	value := valueOf(carriersOf(anyEnv, anyEnv.Unit(n.member.Dir)), n.carrier.title)
	if eval.Known(value) {
		return ""
	}
	origin, _, isLeaf := eval.Leaf(eval.Text(value))
	_, isSet := s.graph.Options.Env[origin.Name]
	if isLeaf && origin.Kind == eval.EnvVariable && !isSet && knownText(n.carrier.value) != "" {
		n.override = origin.Name
		return ""
	}
	return fmt.Sprintf("It depends on %s, so another run may have another region. If that is always the same, "+
		"give it under values { unknowns } in the config, and run this again.", eval.Origins(value))
}

// findWays keeps the ways whose files can be edited.
func (s *survey) findWays(n *need) {
	f := formOf(knownText(n.carrier.value), n.member.home)
	f.env = n.override
	ways := s.variableWays(n.member, n.carrier.variable, f)
	if n.carrier.provider != "" {
		ways = s.providerWays(n.member, n.carrier, f)
	}
	n.cause = "No edit is known for the way in which it is set. " + byHand
	for _, w := range ways {
		i := slices.IndexFunc(w, func(st site) bool { return !emit.MayEdit(s.graph, st.file) || s.parse(st.file).JSON })
		if i < 0 {
			n.ways = append(n.ways, w)
			continue
		}
		n.cause = fmt.Sprintf("That needs an edit of %s, which is JSON, excluded or not in this repository. %s",
			w[i].file, byHand)
	}
}
