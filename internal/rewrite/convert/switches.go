package convert

import (
	"fmt"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// findDormant lists, by block, the lookups that a switch turns off today and whose producers exist.
//
// An empty input would plan the same today, and fail or give nothing on the day that the switch is turned on. A
// dependency would need a producer that the unit does without, and that may never have been applied. So the unit
// stays on the block.
func findDormant(g *graph.Graph) map[*module.Item][]graph.Dormant {
	found := map[*module.Item][]graph.Dormant{}
	for _, u := range g.Units {
		for _, dormant := range g.DormantIn(u) {
			found[dormant.Reach.Block] = append(found[dormant.Reach.Block], dormant)
		}
	}
	return found
}

// switchProblem keeps a block that its own switch turns off.
func (x *index) switchProblem(r *reach) *graph.Problem {
	for _, dormant := range x.dormant[r.Block] {
		if dormant.Reach == r.Reach {
			return graph.Problemf(SwitchedOff,
				"The block has no instances here, and would read %s once it is turned on. "+
					"Turn it on and run again, or keep the lookup.", stateOf(dormant))
		}
	}
	return nil
}

func stateOf(dormant graph.Dormant) string {
	if dormant.Producer != nil {
		return dormant.Producer.Dir
	}
	return dormant.Location.String()
}

// dormantBelowCall gives a lookup of a site that the switch of a module call turns off, or nil.
func (x *index) dormantBelowCall(s *site) *graph.Dormant {
	for _, m := range s.members {
		for _, dormant := range x.dormant[m.block] {
			if m.used && dormant.Switch != m.block {
				return &dormant
			}
		}
	}
	return nil
}

// dormantBridge explains a bridge that stays for a call which is turned off.
func (x *index) dormantBridge(s *site) diag.List {
	dormant := x.dormantBelowCall(s)
	if dormant == nil {
		return nil
	}
	return diag.List{diag.Warnf("bridge-stays", "A bridge stays for a call that is turned off",
		"In %s, module.%s (%s) has no instances, and would read %s once it is turned on. Run again then.",
		dormant.Reach.Unit.Dir, dormant.Switch.Name, position(dormant.Switch.Range()), stateOf(*dormant),
	).At(s.members[0].block.Range())}
}

// whyEmpty is the comment of an input that holds nothing, because its block has no instances in this unit.
func whyEmpty(in input) string {
	if len(in.feed.reaches) == 0 {
		return ""
	}
	for _, r := range in.feed.reaches {
		if len(r.Lookups) > 0 {
			return ""
		}
	}
	name := strings.Join(strings.Fields(in.feed.reaches[0].Block.Name), " ")
	return fmt.Sprintf("# Empty: %s is turned off here, and has no unit to read. Add a dependency to turn it on.", name)
}
