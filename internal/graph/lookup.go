package graph

import (
	"github.com/tfrewire/tfrewire/internal/backend"
	"github.com/tfrewire/tfrewire/internal/bridge"
	"github.com/tfrewire/tfrewire/internal/config"
	"github.com/tfrewire/tfrewire/internal/module"
)

// Reach is a terraform_remote_state block as one unit reaches it, in one instance of its module.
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
	// relative says that the block names a local state by a relative path.
	relative bool
}

// Address is the block's address in its unit, without an instance key.
func (r *Reach) Address() string {
	return r.Instance.Address() + "data." + module.RemoteState + "." + r.Block.Name
}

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

// Address is the instance's address in its unit.
func (l *Lookup) Address() string { return l.Reach.Address() + l.Each.Suffix() }
