package region

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/source"
)

// Collisions reports what the given units share with a unit of another region, and cannot: global names, values that
// exist in one region, and ranges of addresses. It says what it could not evaluate. Every other unit of the graph is
// taken to be applied, so the change is always asked of a given one.
//
// It evaluates nothing in a repository that has fewer than two regions.
func Collisions(g *graph.Graph, units []*graph.Unit) Findings {
	c := comparison{asked: map[*graph.Unit]bool{}, regions: regionsByEnvironment(g)}
	all := map[string]bool{}
	for _, regions := range c.regions {
		for _, name := range regions {
			all[name] = true
		}
	}
	if len(all) < 2 {
		return nil
	}
	for _, u := range units {
		c.asked[u] = true
	}
	evaluator := newEvaluator(g)
	for _, u := range g.Units {
		if isLive(u) && PlaceOf(g, u).Dir != "" {
			e := evaluator.of(u)
			c.units = append(c.units, evaluated{e, e.contents()})
		}
	}
	return slices.Concat(c.names(), c.boundValues(), c.networks(), c.unread()).ordered()
}

// comparison holds the units that are in a region or in a global directory.
type comparison struct {
	units []evaluated
	// asked are those to report on.
	asked   map[*graph.Unit]bool
	regions map[string][]string
}

type evaluated struct {
	*evaluation
	contents
}

// regionsByEnvironment lists the regions in which each environment has a unit. Its keys are EnvironmentOf's.
func regionsByEnvironment(g *graph.Graph) map[string][]string {
	regions := map[string][]string{}
	for _, u := range g.Units {
		place := PlaceOf(g, u)
		if place.Region == "" || !isLive(u) {
			continue
		}
		if environment := EnvironmentOf(u, place); !slices.Contains(regions[environment], place.Region) {
			regions[environment] = append(regions[environment], place.Region)
		}
	}
	return regions
}

// inSeveralRegions gives the regional units of the environments that have more than one region.
func (c comparison) inSeveralRegions() []evaluated {
	return slices.DeleteFunc(slices.Clone(c.units), func(u evaluated) bool {
		return u.place.Global() || len(c.regions[u.environment]) < 2
	})
}

// unread reports each module that cannot be read, where another region of the environment runs it too.
func (c comparison) unread() Findings {
	type unreadModule struct {
		Finding
		by *evaluation
	}
	bySource := map[[2]string][]unreadModule{}
	for _, u := range c.inSeveralRegions() {
		add := func(text string, finding Finding) {
			parsed := source.Parse(text)
			key := [2]string{u.environment, parsed.Repository() + "//" + parsed.Dir()}
			bySource[key] = append(bySource[key], unreadModule{finding, u.evaluation})
		}
		switch text := u.unit.Source.Text; {
		case !u.unit.Inspected():
			add(text, u.unreadFinding("its module", notHere(text), u.unit.Source.Expr.Range()))
		case u.unit.Module.Broken != nil:
			broken := u.unit.Module.Broken
			at := hcl.Range{Filename: broken.File, Start: hcl.Pos{Line: broken.Line}}
			add("", u.unreadFinding("its module", broken.File+" does not parse", at))
		}
		for _, closed := range u.closed {
			address := closed.in.Address() + "module." + closed.call.Name
			add(closed.call.Source("source"), u.unreadFinding(address, closed.why, closed.call.Range()))
		}
	}
	var findings Findings
	for _, same := range bySource {
		for _, one := range same {
			elsewhere := func(other unreadModule) bool { return other.by.place.Region != one.by.place.Region }
			if c.asked[one.by.unit] && slices.ContainsFunc(same, elsewhere) {
				findings = append(findings, one.Finding)
			}
		}
	}
	return findings
}

func (e *evaluation) unreadFinding(what, why string, at hcl.Range) Finding {
	message := diag.Warnf(NameUnknown, "A module was not checked for global names",
		"In %s, %s cannot be read: %s. Another region runs it too. Look in it for buckets, roles, DNS records and "+
			"the like, or give its clone with --source-map.", e.unit.Dir, what, why)
	return Finding{Diagnostic: message.At(at), Unit: e.unit.Dir, Subject: what}
}
