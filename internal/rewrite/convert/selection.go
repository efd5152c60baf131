package convert

import (
	"maps"
	"slices"

	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// selection is the part of a layout that this run writes.
type selection struct {
	index    *index
	verdicts *Verdicts
	layout   *layout

	needed map[*variable]bool
	// bridging marks the sites that get their bridge now.
	bridging map[*site]bool
	wirings  []*wiring
	// moving marks the sources that go to a new version of a pinned module.
	moving map[refSource]bool
}

// selected gives the variables that the units in scope need, and those that let a bridge go once they are wired.
func (l *layout) selected() *selection {
	s := &selection{
		index:    l.index,
		verdicts: l.verdicts,
		layout:   l,
		needed:   map[*variable]bool{},
		bridging: map[*site]bool{},
		moving:   l.verdicts.movingSources(),
	}
	for _, u := range l.index.graph.Units {
		w := &wiring{index: l.index, unit: u}
		for _, v := range l.variables[u.ModuleDir()] {
			value := l.feed(v, u.Root)
			if value.state == fed && slices.ContainsFunc(value.reaches, l.verdicts.convertsNow) {
				if !l.index.upToDate(u, v, value) {
					w.inputs = append(w.inputs, input{variable: v, feed: value})
				}
				s.need(v)
			}
		}
		if len(w.inputs) > 0 || s.moving[unitSource(u)] {
			s.wirings = append(s.wirings, w)
		}
	}
	// A caller that no unit runs must pass the variables too, before the block below it can go.
	leaves := func(r *reach) bool {
		passesThem := r.Unit.Role == graph.Caller || l.index.movesToExample(r)
		return l.verdicts.convertsNow(r) || passesThem && l.verdicts.problems[r] == nil
	}
	leaving := map[*site]bool{}
	for _, site := range l.index.sites {
		leaving[site] = l.index.canContract(site, leaves)
	}
	for _, v := range l.allVariables() {
		if slices.ContainsFunc(v.origins, func(origin *slot) bool { return leaving[origin.site] }) {
			s.need(v)
		}
	}
	return s
}

func (l *layout) allVariables() []*variable {
	var variables []*variable
	for _, dir := range slices.Sorted(maps.Keys(l.variables)) {
		variables = append(variables, l.variables[dir]...)
	}
	return variables
}

func (s *selection) need(v *variable) {
	if s.needed[v] {
		return
	}
	s.needed[v] = true
	for _, in := range v.targets {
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
		for _, v := range s.layout.variables[dir] {
			if own := v.targets[0].slot; own != nil && own.site == site {
				s.need(v)
			}
		}
	}
}

// newVariables lists the needed variables that the code lacks: those that a module's own bridge reads, or the others.
func (s *selection) newVariables(own bool) []*variable {
	return slices.DeleteFunc(s.layout.allVariables(), func(v *variable) bool {
		return !s.needed[v] || v.exists || (v.targets[0].slot != nil) != own
	})
}
