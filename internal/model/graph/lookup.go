package graph

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// Reach is a terraform_remote_state or tfe_outputs block as one unit reaches it, in one instance of its module.
type Reach struct {
	Unit     *Unit
	Instance *module.Instance
	Block    *module.Item
	// Bridge is nil for a block that has none.
	Bridge *bridge.Bridge
	// Converted says that the unit feeds the bridge.
	Converted bool
	// Used says that something in the module reads the block.
	Used bool
	// Keep is the config's block that keeps it, or nil.
	Keep *config.Keep
	// Lookups are the block's instances, as they would be without a bridge.
	Lookups []*Lookup
	// Problem is set when the instances cannot be listed.
	Problem *Problem
}

// Lookup is one instance of a block.
type Lookup struct {
	Reach    *Reach
	Each     module.Each
	Location backend.Location
	// Producer is set whenever it is known, even if there is a problem too.
	Producer *Unit
	Problem  *Problem
	// Recalled says that the producer's state is not at the location. See Graph.Recalling.
	Recalled bool
	// relative says that the block names a local state by a relative path.
	relative bool
}

// Address is the block's address in its unit, without an instance key.
func (r *Reach) Address() string {
	return r.Instance.Address() + "data." + r.dataSource() + "." + r.Block.Name
}

func (r *Reach) dataSource() string { return r.Block.Decls[0].Block.Labels[0] }

// Site names the block as the config does.
func (r *Reach) Site() config.Site { return SiteOf(r.Instance.Module, r.Block) }

// SiteOf names a block of a module as the config does.
func SiteOf(m *module.Module, block *module.Item) config.Site {
	return config.Site{Module: m.Dir, File: block.Range().Filename, Block: block.Name}
}

// Repetition is the block's own count or for_each, without a bridge's gate.
func (r *Reach) Repetition() module.Repetition {
	if r.Bridge != nil {
		return r.Bridge.Original
	}
	return r.Block.Repetition()
}

// Owner gives the producer, or else the one plain root whose state the lookup reads, or nil.
func (l *Lookup) Owner() *Unit {
	if l.Producer == nil && l.Problem != nil {
		return l.Problem.owner
	}
	return l.Producer
}

// Address is the instance's address in its unit.
func (l *Lookup) Address() string { return l.Reach.Address() + l.Each.Suffix() }

// Read reports whether the module uses the block's values. Behind a bridge, that is whether it uses the locals.
func (r *Reach) Read() bool {
	if r.dataSource() == module.TFEOutputs {
		return r.Used
	}
	if r.Bridge == nil || r.Bridge.Edited != nil {
		return len(r.Instance.Module.LookupUses(r.Block.Name)) > 0
	}
	return slices.ContainsFunc(r.Bridge.Slots, func(slot bridge.Slot) bool {
		return len(r.Instance.Module.Uses("local", slot.Local)) > 0
	})
}
