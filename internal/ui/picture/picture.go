package picture

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert"
)

// Picture is what every format shows. Its JSON is a contract, and each list is in order of path.
type Picture struct {
	Version int      `json:"version"`
	Units   []Unit   `json:"units"`
	Modules []Module `json:"modules"`
	Edges   []Edge   `json:"edges"`
	// Cycles has one cycle for each group of units that read each other. A cycle ends where it starts.
	Cycles  [][]string        `json:"cycles"`
	Lookups []convert.Row     `json:"lookups"`
	Summary workspace.Summary `json:"summary"`
	Regions []Region          `json:"regions"`
	// Adoption has the lookups of the plain roots, if there are any.
	Adoption *workspace.Forecast `json:"adoption,omitempty"`
}

// State is how far a unit has come.
type State string

// The states. Only a unit in scope has one of the first five, and a plain root in scope one of the next two.
const (
	Done         State = "done"
	Ready        State = "ready"
	Blocked      State = "blocked"
	Accepted     State = "accepted"
	NotInspected State = "not-inspected"
	// Plain is a root, or one run of it, that adopt would make a unit of, and Left a root that it would leave.
	Plain      State = "plain"
	Left       State = "left"
	OutOfScope State = "out-of-scope"
	// NotAUnit is a plain Terraform root that a lookup reads, or a path that leads nowhere.
	NotAUnit State = "not-a-unit"
)

// Unit is one node.
type Unit struct {
	Dir         string `json:"dir"`
	Environment string `json:"environment,omitempty"`
	Module      string `json:"module,omitempty"`
	State       State  `json:"state"`
	// NotInspected says why the unit's code could not be read, and what to do.
	NotInspected string `json:"not_inspected,omitempty"`
	// Region is that of the unit's directory. RegionMismatch says that its provider or an input names another.
	Region         string `json:"region,omitempty"`
	RegionMismatch bool   `json:"region_mismatch,omitempty"`
}

func (u Unit) inScope() bool { return u.State != OutOfScope && u.State != NotAUnit }

// Module is code that a unit in scope runs or calls, or that holds a lookup.
type Module struct {
	Dir   string   `json:"dir"`
	Calls []string `json:"calls"`
}

// Edge is all that one unit reads of another.
type Edge struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Declared says that Terragrunt knows of the edge, and so runs To first.
	Declared bool `json:"declared"`
	// Lookups counts those that still read the state of To.
	Lookups int  `json:"lookups"`
	Cycle   bool `json:"cycle,omitempty"`
	// Plain says that From is a plain root, which has nowhere to declare an edge.
	Plain bool `json:"plain,omitempty"`
	// CrossRegion says that the two units are in different regions.
	CrossRegion bool `json:"cross_region,omitempty"`
}

// New draws the units in scope, and those one edge away from them.
func New(today *graph.Graph, scope graph.Scope, found workspace.Scan) *Picture {
	d := newDrawable(today, found.Adoption)
	p := &Picture{
		Version:  1,
		Units:    []Unit{},
		Edges:    []Edge{},
		Cycles:   [][]string{},
		Regions:  []Region{},
		Lookups:  found.Lookups,
		Summary:  found.Summary,
		Adoption: found.Adoption,
	}
	inScope := func(dir string) bool { return d.byDir[dir] != nil && scope.Has(d.byDir[dir]) }
	edges, order := allEdges(d)
	onCycle, shown := order.OnCycle(), map[string]bool{}
	for _, edge := range edges {
		edge.Cycle = onCycle(edge.From, edge.To)
		if inScope(edge.From) || inScope(edge.To) {
			p.Edges, shown[edge.From], shown[edge.To] = append(p.Edges, edge), true, true
		}
	}
	for _, cycle := range order.Cycles() {
		if slices.ContainsFunc(cycle, inScope) {
			p.Cycles = append(p.Cycles, cycle)
		}
	}
	for _, u := range d.nodes {
		if scope.Has(u) && (u.Runs() || len(u.Reaches) > 0) {
			shown[u.Dir] = true
		}
	}
	p.addUnits(d, scope, slices.Sorted(maps.Keys(shown)))
	p.addModules(d)
	p.addRegions(today, scope)
	return p
}

// allEdges joins what is declared and what is looked up, in the whole repository, since a cycle may leave any scope.
func allEdges(d drawable) ([]Edge, graph.Edges) {
	byEnds := map[[2]string]Edge{}
	for _, u := range d.nodes {
		if u.Excluded || u.Stack != "" {
			continue
		}
		for _, declared := range u.Edges() {
			byEnds[[2]string{u.Dir, declared.To}] = Edge{Declared: true}
		}
		for lookup := range u.AllLookups() {
			if owner := lookup.Owner(); lookup.Reach.Used && !lookup.Reach.Converted && owner != nil {
				ends := [2]string{u.Dir, owner.Dir}
				lookups := byEnds[ends].Lookups + 1
				byEnds[ends] = Edge{Declared: u.Declares(owner.Dir), Lookups: lookups, Plain: d.isPlain(u)}
			}
		}
	}
	edges, order := make([]Edge, 0, len(byEnds)), graph.Edges{}
	inOrder := func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }
	for _, ends := range slices.SortedFunc(maps.Keys(byEnds), inOrder) {
		edge := byEnds[ends]
		edge.From, edge.To = ends[0], ends[1]
		edges = append(edges, edge)
		order[edge.From] = append(order[edge.From], edge.To)
	}
	return edges, order
}

func (p *Picture) addUnits(d drawable, scope graph.Scope, dirs []string) {
	rows := map[string][]convert.Row{}
	for _, row := range p.Lookups {
		rows[row.Unit] = append(rows[row.Unit], row)
	}
	unread := unreadModules(d.today)
	for _, dir := range dirs {
		node := Unit{Dir: dir, State: NotAUnit}
		switch u := d.byDir[dir]; {
		case u == nil:
		case !d.isPlain(u):
			// An adoption may regroup the environments, and a unit's rows name today's.
			u = d.today.Unit(dir)
			node.Environment, node.State = u.Environment, OutOfScope
			if scope.Has(u) {
				node.Module, node.State = u.ModuleDir(), stateOf(u, rows[dir])
				node.NotInspected = whyNotInspected(u, unread)
			}
		case scope.Has(u):
			node.Environment, node.Module, node.State = u.Environment, u.ModuleDir(), p.plainState(dir)
		}
		p.Units = append(p.Units, node)
	}
}

func stateOf(u *graph.Unit, rows []convert.Row) State {
	has := func(status convert.Status) bool {
		return slices.ContainsFunc(rows, func(row convert.Row) bool { return row.Status == status })
	}
	switch {
	case slices.ContainsFunc(rows, convert.Row.NeedsPerson):
		return Blocked
	case has(convert.Convertible) || has(convert.Unused):
		return Ready
	case !u.Inspected() || u.Broken != nil || u.Module.Broken != nil:
		return NotInspected
	case has(convert.Kept):
		return Accepted
	}
	return Done
}

func (p *Picture) addModules(d drawable) {
	g := d.graph
	calls, seen := map[string][]string{}, map[*module.Module]bool{}
	var visit func(m *module.Module)
	visit = func(m *module.Module) {
		if m == nil || seen[m] {
			return
		}
		seen[m] = true
		calls[m.Dir] = append([]string{}, calls[m.Dir]...)
		for _, call := range m.Calls {
			if call.Dir != "" {
				calls[m.Dir] = append(calls[m.Dir], call.Dir)
				visit(g.Modules[call.Dir])
			}
		}
	}
	for _, node := range p.Units {
		if node.Module != "" {
			visit(d.byDir[node.Dir].Module)
		}
	}
	for _, row := range p.Lookups {
		visit(g.Modules[row.Module])
	}
	p.Modules = make([]Module, 0, len(calls))
	for dir, called := range calls {
		slices.Sort(called)
		p.Modules = append(p.Modules, Module{dir, slices.Compact(called)})
	}
	slices.SortFunc(p.Modules, inOrderOfDir)
}

func inOrderOfDir(a, b Module) int { return cmp.Compare(a.Dir, b.Dir) }
