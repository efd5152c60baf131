package convert

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/bridge"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/module"
)

// readBridge takes the form and the slots of a bridged site from its code.
func (a *Analysis) readBridge(s *site) *graph.Problem {
	if s.bridged = slices.ContainsFunc(s.members, func(m *member) bool { return m.bridge != nil }); !s.bridged {
		return nil
	}
	for _, m := range s.members {
		if problem := editedProblem(m); problem != nil {
			s.slots = nil
			return problem
		}
		for _, found := range m.bridge.Slots {
			i := slices.IndexFunc(s.slots, func(known *slot) bool { return known.Slot == found })
			if s.form = m.bridge.Form; i < 0 {
				i, s.slots = len(s.slots), append(s.slots, &slot{Slot: found, site: s, kind: module.Type(m.module.Variables()[found.Variable])})
			}
			gates := slices.Contains(m.bridge.Gate, found.Variable)
			if gates && !slices.Contains(s.gate, s.slots[i]) {
				s.gate = append(s.gate, s.slots[i])
			}
			if m.used && (len(m.module.Uses("local", found.Local)) > 0 || len(s.members) == 1 || gates && len(m.bridge.Gate) == 1) {
				m.slots = append(m.slots, s.slots[i])
			}
		}
	}
	return nil
}

func editedProblem(m *member) *graph.Problem {
	where := m.block.Range()
	switch b := m.bridge; {
	case b == nil:
	case b.Newer:
		return graph.Problemf(graph.EditedBridge, "The marker of the bridge at %s has a version that this build does not know. Upgrade tfrewire.", position(where))
	case b.Edited != nil:
		where = *b.Edited
	case !slices.ContainsFunc(b.Slots, func(s bridge.Slot) bool { return m.module.Variables()[s.Variable] == nil }) &&
		(len(b.Slots) == 0 || slices.ContainsFunc(b.Slots, func(s bridge.Slot) bool { return slices.Contains(b.Gate, s.Variable) })):
		return nil
	}
	return graph.Problemf(graph.EditedBridge, "The bridge was changed at %s, and tfrewire does not overwrite that. Read the block only through the bridge's locals, "+
		"as they were written, or finish this lookup by hand.", position(where))
}
