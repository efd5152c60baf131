package convert

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/module"
)

// layout is every variable that conversion needs, whether or not this run writes it.
type layout struct {
	*Analysis
	ports map[string][]*port
	// slots lists the slots that each module declares, and instances the instances of it that lead to a lookup.
	slots     map[string][]*slot
	instances map[string][]*module.Instance
	feeds     map[feedKey]feed
	names     map[string]map[string]bool
	// demoted says that laying out found a reach that cannot be fed, so the layout must be made again.
	demoted bool
}

// port is a variable of one module, and what it feeds.
type port struct {
	dir, name string
	kind      cty.Type
	// exists says that the code declares it already.
	exists bool
	inlets []*inlet
	// origins are the slots that it leads to, and depends the variables that decide their producers.
	origins []*slot
	depends []string
}

// inlet is one thing that a port feeds: a slot of its own module, or a port of a module that it calls.
type inlet struct {
	slot  *slot
	call  *module.Call
	child *port
	// spread is how the port holds a value for each instance of the call. It is Single where they share one.
	spread module.Repeat
	// exists says that the call passes the argument already.
	exists bool
}

func newLayout(a *Analysis) *layout {
	l := &layout{Analysis: a, ports: map[string][]*port{}, slots: map[string][]*slot{},
		instances: map[string][]*module.Instance{}, feeds: map[feedKey]feed{}, names: map[string]map[string]bool{}}
	seen := map[*module.Instance]bool{}
	var homes []string
	for _, s := range a.sites {
		if !s.bridged && !slices.ContainsFunc(s.reaches, (*reach).wanted) {
			continue
		}
		if !s.bridged {
			l.nameSlots(s)
		}
		for _, dir := range s.homes() {
			l.slots[dir], homes = append(l.slots[dir], a.slotsDeclared(s, dir)...), append(homes, dir)
		}
		for _, r := range s.reaches {
			for in := r.Instance; in != nil && !seen[in]; in = in.Parent {
				l.instances[in.Module.Dir], seen[in] = append(l.instances[in.Module.Dir], in), true
			}
		}
	}
	relevant := map[string]bool{}
	for _, dir := range a.above(homes...) {
		relevant[dir] = true
	}
	for _, dir := range slices.Sorted(maps.Keys(relevant)) {
		l.portsOf(dir, relevant)
	}
	l.checkUnits()
	l.checkPins()
	return l
}

// portsOf lays out a module, after the modules that it calls.
func (l *layout) portsOf(dir string, relevant map[string]bool) []*port {
	if ports, done := l.ports[dir]; done || !relevant[dir] {
		return ports
	}
	l.ports[dir] = nil
	var ports []*port
	for _, s := range l.slots[dir] {
		ports = append(ports, &port{dir: dir, name: s.Variable, kind: s.kind, exists: s.site.bridged, inlets: []*inlet{{slot: s}},
			origins: []*slot{s}, depends: l.slotDepends(s, dir)})
	}
	for _, site := range l.callsOf(dir) {
		for _, child := range l.portsOf(site.Call.Dir, relevant) {
			if own := child.inlets[0].slot; own == nil || len(child.inlets) > 1 || slices.Contains(own.site.slotsRead(child.dir), own) {
				ports = l.connect(ports, site, child)
			}
		}
	}
	l.namePorts(ports)
	for _, p := range ports {
		l.checkUses(p)
	}
	l.ports[dir] = ports
	return ports
}

// callsOf lists the calls that any variant of a module makes, each once.
func (l *layout) callsOf(dir string) []graph.CallSite {
	var sites []graph.CallSite
	for _, m := range l.variants[dir] {
		for _, call := range m.Calls {
			if !slices.ContainsFunc(sites, func(site graph.CallSite) bool { return site.Call.Name == call.Name && site.Call.Dir == call.Dir }) {
				sites = append(sites, graph.CallSite{Module: m, Call: call})
			}
		}
	}
	return sites
}

// connect gives a child's port a port of the caller to be fed from.
func (l *layout) connect(ports []*port, site graph.CallSite, child *port) []*port {
	in := &inlet{call: site.Call, child: child}
	fresh := &port{dir: site.Module.Dir, inlets: []*inlet{in}, origins: child.origins}
	var varies bool
	fresh.depends, varies = callDepends(site, child.depends)
	if argument := site.Call.Expr(child.name); argument != nil && child.exists {
		return l.connectExisting(ports, site, fresh, argument)
	}
	if problem := l.threadProblem(site); problem != nil {
		l.keepBelow(fresh, problem)
		return ports
	}
	in.spread = l.spread(fresh, varies)
	fresh.kind = collectionOf(in.spread, child.kind)
	for _, p := range ports {
		if !p.exists && p.kind.Equals(fresh.kind) && l.sameValue(p, fresh) {
			l.absorb(p, fresh)
			return ports
		}
	}
	return append(ports, fresh)
}

func (l *layout) connectExisting(ports []*port, site graph.CallSite, fresh *port, argument hclsyntax.Expression) []*port {
	in := fresh.inlets[0]
	fresh.name, in.spread = passedVariable(argument)
	fresh.kind, fresh.exists, in.exists = collectionOf(in.spread, in.child.kind), true, true
	if variable := site.Module.Variables()[fresh.name]; variable == nil || !module.Type(variable).Equals(fresh.kind) || variable.Attr("type") == nil {
		l.keepBelow(fresh, graph.Problemf(graph.EditedBridge, "%s passes %s in a way that tfrewire did not write, or with another type. Feed it by hand, or pass a variable of the type %s.",
			position(argument.Range()), in.child.name, typeLine(fresh.kind)))
		return ports
	}
	if i := slices.IndexFunc(ports, func(p *port) bool { return p.exists && p.name == fresh.name }); i >= 0 {
		l.absorb(ports[i], fresh)
		return ports
	}
	return append(ports, fresh)
}

func (l *layout) absorb(p, other *port) {
	p.inlets = append(p.inlets, other.inlets...)
	p.origins, p.depends = union(p.origins, other.origins), union(p.depends, other.depends)
	for _, in := range l.instances[p.dir] {
		delete(l.feeds, feedKey{p, in})
	}
}

func union[T comparable](a, b []T) []T {
	a = slices.Clip(a)
	for _, item := range b {
		if !slices.Contains(a, item) {
			a = append(a, item)
		}
	}
	return a
}
