package convert

import (
	"maps"
	"slices"

	"github.com/tfrewire/tfrewire/internal/graph"
)

// selection is the part of a layout that this run writes.
type selection struct {
	*layout
	needed map[*port]bool
	// bridging marks the sites that get their bridge now.
	bridging map[*site]bool
	wirings  []*wiring
	// moving marks the sources that go to a new version of a pinned module.
	moving map[pin]bool
}

// selected gives the ports that the units in scope need, and those that let a bridge go once they are wired.
func (a *Analysis) selected() *selection {
	s := &selection{layout: a.layout, needed: map[*port]bool{}, bridging: map[*site]bool{}, moving: a.movingPins()}
	for _, u := range a.graph.Units {
		w := &wiring{selection: s, unit: u}
		for _, p := range s.ports[u.ModuleDir()] {
			if value := s.feed(p, u.Root); value.state == fed && slices.ContainsFunc(value.reaches, a.convertsNow) {
				w.inputs = append(w.inputs, input{p, value})
				s.need(p)
			}
		}
		if len(w.inputs) > 0 || s.moving[unitPin(u)] {
			s.wirings = append(s.wirings, w)
		}
	}
	leaving := map[*site]bool{}
	for _, site := range a.sites {
		leaving[site] = a.canContract(site, func(r *reach) bool { return a.convertsNow(r) || r.Unit.Role == graph.Caller && r.problem == nil })
	}
	for _, p := range s.allPorts() {
		if slices.ContainsFunc(p.origins, func(origin *slot) bool { return leaving[origin.site] }) {
			s.need(p)
		}
	}
	return s
}

func (a *Analysis) convertsNow(r *reach) bool { return r.wanted() && a.reachInScope(r) }

func (a *Analysis) reachInScope(r *reach) bool {
	return a.inScope(r.Unit) && (a.options.Scope.HasReach(r.Reach) || !a.options.Scope.Has(r.Unit))
}

// canContract reports whether nothing will need a site's block, given the reaches that are about to leave it.
func (a *Analysis) canContract(s *site, leaves func(*reach) bool) bool {
	return slices.ContainsFunc(s.reaches, a.reachInScope) && a.doubt(s) == nil && !slices.ContainsFunc(s.reaches, func(r *reach) bool {
		return r.Keep != nil && !r.Converted || r.member.used && !r.Converted && !leaves(r)
	})
}

func (l *layout) allPorts() []*port {
	var ports []*port
	for _, dir := range slices.Sorted(maps.Keys(l.ports)) {
		ports = append(ports, l.ports[dir]...)
	}
	return ports
}

func (s *selection) need(p *port) {
	if s.needed[p] {
		return
	}
	s.needed[p] = true
	for _, in := range p.inlets {
		if in.child != nil {
			s.need(in.child)
		} else if site := in.slot.site; !site.bridged && !s.bridging[site] {
			s.bridge(site)
		}
	}
}

// bridge selects a site. Its references all change at once, so each of its modules needs its variables.
func (s *selection) bridge(site *site) {
	s.bridging[site] = true
	for _, dir := range site.homes() {
		for _, p := range s.ports[dir] {
			if own := p.inlets[0].slot; own != nil && own.site == site {
				s.need(p)
			}
		}
	}
}

// newPorts lists the needed ports that the code lacks: those that a module's own bridge reads, or the others.
func (s *selection) newPorts(own bool) []*port {
	return slices.DeleteFunc(s.allPorts(), func(p *port) bool { return !s.needed[p] || p.exists || (p.inlets[0].slot != nil) != own })
}
