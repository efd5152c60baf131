package graph

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/model/module"
)

// Dormant is a lookup that a switch turns off today, and whose state is in the repository all the same:
//
//	count = var.encrypted ? 1 : 0
type Dormant struct {
	*Lookup
	// Switch is the block whose count or for_each is empty: the lookup's own, or a call above it.
	Switch *module.Item
}

// DormantIn lists the dormant lookups of a unit. It evaluates more of the unit, so no one else may at the same time.
func (g *Graph) DormantIn(u *Unit) []Dormant {
	var found []Dormant
	for _, r := range u.Reaches {
		if len(r.Lookups) == 0 && r.Problem == nil {
			found = append(found, g.awaken(r, r.Block)...)
		}
	}
	for _, off := range u.emptyCalls {
		for _, child := range off.in.DormantChildren(off.call) {
			found = append(found, g.dormantBelow(u, child, off.call.Item)...)
		}
	}
	return slices.DeleteFunc(found, func(d Dormant) bool { return !g.findsOwner(d.Lookup) })
}

// emptyCall is a call that leads to lookups, and has no instances in one instance of its module.
type emptyCall struct {
	in   *module.Instance
	call *module.Call
}

func (g *Graph) dormantBelow(u *Unit, in *module.Instance, off *module.Item) []Dormant {
	awake := *u
	awake.Reaches, awake.TFEReaches, awake.Cut, awake.emptyCalls = nil, nil, nil, nil
	g.visit(&awake, in)
	var found []Dormant
	for _, r := range awake.Reaches {
		r.Unit = u
		found = append(found, g.awaken(r, off)...)
	}
	// The same switch often turns off the calls below as well.
	for _, below := range awake.emptyCalls {
		for _, child := range below.in.DormantChildren(below.call) {
			found = append(found, g.dormantBelow(u, child, off)...)
		}
	}
	return found
}

// awaken gives the lookups that a block has, or else those that it would have.
func (g *Graph) awaken(r *Reach, off *module.Item) []Dormant {
	if r.Converted {
		return nil
	}
	var found []Dormant
	for _, lookup := range r.Lookups {
		found = append(found, Dormant{lookup, off})
	}
	if len(found) > 0 {
		return found
	}
	for _, each := range r.Instance.Dormant(r.Repetition()) {
		found = append(found, Dormant{g.locate(r, each), off})
	}
	return found
}

// findsOwner gives a dormant lookup its producer, and reports whether any root of the repository has its state.
func (g *Graph) findsOwner(lookup *Lookup) bool {
	r := lookup.Reach
	if block, dir := g.Options.Config.ProducerFor(r.Site(), r.Unit.Dir, lookup.Address()); block != nil {
		lookup.Producer = g.byDir[dir]
		return lookup.Producer != nil
	}
	lookup.Producer, lookup.Problem = g.ownerIndex().find(lookup, g.Options.MatchByKey)
	if lookup.Producer != nil {
		// A module often reads a shared unit's state, except in that unit itself.
		return lookup.Producer != r.Unit
	}
	return lookup.Problem.Reason == UnmanagedProducer || lookup.Problem.Reason == AmbiguousProducer
}
