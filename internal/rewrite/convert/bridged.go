package convert

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// readBridge takes the form and the slots of a bridged site from its code, or says how that was edited.
func (s *site) readBridge() *graph.Problem {
	s.bridged = slices.ContainsFunc(s.members, func(m *member) bool { return m.bridge != nil })
	if !s.bridged {
		return nil
	}
	for _, m := range s.members {
		if problem := editedProblem(m); problem != nil {
			s.slots = nil
			return problem
		}
		for _, found := range m.bridge.Slots {
			s.form = m.bridge.Form
			read := s.slotOf(found, m.module)
			gates := slices.Contains(m.bridge.Gate, found.Variable)
			if gates && !slices.Contains(s.gate, read) {
				s.gate = append(s.gate, read)
			}
			// A module that does not read the gate's only variable must still set it, to switch the block off.
			soleGate := gates && len(m.bridge.Gate) == 1
			if m.used && (len(m.module.Uses("local", found.Local)) > 0 || len(s.members) == 1 || soleGate) {
				m.slots = append(m.slots, read)
			}
		}
	}
	return nil
}

// slotOf gives the site's slot for one that a module's bridge has, adding it if it is new.
func (s *site) slotOf(found bridge.Slot, m *module.Module) *slot {
	for _, known := range s.slots {
		if known.Slot == found {
			return known
		}
	}
	added := &slot{Slot: found, site: s, kind: module.Type(m.Variables()[found.Variable])}
	s.slots = append(s.slots, added)
	return added
}

func editedProblem(m *member) *graph.Problem {
	where := m.block.Range()
	switch b := m.bridge; {
	case b == nil:
	case b.Newer:
		return graph.Problemf(EditedBridge,
			"The marker of the bridge at %s has a version that this build does not know. Upgrade tfrewire.",
			position(where))
	case b.Edited != nil:
		where = *b.Edited
	case !slices.ContainsFunc(b.Slots, func(s bridge.Slot) bool { return m.module.Variables()[s.Variable] == nil }) &&
		(len(b.Slots) == 0 || slices.ContainsFunc(b.Slots, func(s bridge.Slot) bool {
			return slices.Contains(b.Gate, s.Variable)
		})):
		return nil
	}
	return graph.Problemf(EditedBridge,
		"The bridge was changed at %s, and tfrewire does not overwrite that. "+
			"Read the block only through the bridge's locals, "+
			"as they were written, or finish this lookup by hand.", position(where))
}

// silentProblem keeps a reach that a bridge of version 1 may be giving null: an input of the missing output would fail.
func (x *index) silentProblem(r *reach) *graph.Problem {
	if r.member.bridge == nil || r.Unit.Role != graph.Terragrunt {
		return nil
	}
	for _, silent := range r.member.bridge.Silent {
		if r.member.usage.Reads[silent.Output] != nil && x.reliesOnNull(r, silent.Output) {
			return graph.Problemf(BridgeMismatch,
				"The output %q may be null for this unit. The bridge at %s lets that pass, but an input would fail "+
					"on it. Have the producer always set the output, or finish this lookup by hand.",
				silent.Output, position(r.Block.Range()))
		}
	}
	return nil
}

// reliesOnNull reports whether a reach may plan only because its bridge turns a missing output into null. Where
// the module is sure to read the output, only one that is known to be missing counts: the block alone would have failed.
func (x *index) reliesOnNull(r *reach, output string) bool {
	read := r.member.usage.Reads[output]
	if read == nil || read.Required == nil || !surelyRuns(r.Instance) {
		return x.mayLack(r, output)
	}
	return slices.ContainsFunc(r.Lookups, func(lookup *graph.Lookup) bool {
		return lookup.Producer != nil && x.lacks(lookup.Producer, output)
	})
}

// lacks reports whether a producer is known to store no such output.
func (x *index) lacks(producer *graph.Unit, output string) bool {
	if !x.types.Output(producer, output).Declared {
		return true
	}
	if !producer.Inspected() || producer.Module.Outputs()[output] == nil {
		return false
	}
	value, err := producer.Root.Output(output)
	return err == nil && value.IsNull()
}
