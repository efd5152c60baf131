package rollout

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	"github.com/tfrewire/tfrewire/internal/model/region"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert"
	"github.com/tfrewire/tfrewire/internal/rewrite/relocate"
)

// Stage is how far an environment has come.
type Stage string

// The stages, in order.
const (
	// Plain has roots that a rollout would adopt, or has no unit at all.
	Plain Stage = "plain"
	// Pending has lookups that convert would take.
	Pending Stage = "pending"
	// Converted has none, and has units outside a region.
	Converted Stage = "converted"
	// Relocated has every unit in a region, and some on their old state keys.
	Relocated Stage = "relocated"
	// Regions lacks a region that the config lists, or has a unit that is not in the region of its directory.
	Regions Stage = "regions"
	// Blocked has only lookups and plain roots left that need a person.
	Blocked Stage = "blocked"
	Done    Stage = "done"
)

// Status is the JSON of `rollout status`.
type Status struct {
	Version int `json:"version"`
	// Next names the first listed environment that has roots to adopt, lookups to convert or units to move.
	Next         string     `json:"next,omitempty"`
	Environments []Progress `json:"environments"`
}

// Progress is where one environment stands.
type Progress struct {
	Environment
	// Listed is false for an environment that the config lacks, and that a rollout so leaves alone.
	Listed bool  `json:"listed"`
	Stage  Stage `json:"stage"`
	Units  int   `json:"units"`
	// ToAdopt counts the units that a rollout would make of plain roots. The other counts are as they would be then.
	ToAdopt int `json:"units_to_adopt"`
	// RootsLeft counts the plain roots that it would try to adopt, and leave.
	RootsLeft int `json:"roots_left"`
	// LookupsLeft are those that convert would take. Bridged ones are converted, and their block stays for other units.
	LookupsLeft int `json:"lookups_left"`
	Bridged     int `json:"bridged"`
	// Kept lookups need a person. Accepted ones are listed in the config.
	Kept         int `json:"kept"`
	Accepted     int `json:"accepted"`
	NotInspected int `json:"not_inspected"`
	UnitsToMove  int `json:"units_to_move"`
	// PinsLeft counts the units that are still on their old state keys.
	PinsLeft int `json:"pins_left"`
	// Regions are those that the config lists, and those that have units.
	Regions []region.Presence `json:"regions"`
	// Mismatched counts the units whose provider or input says another region than their directory.
	Mismatched int `json:"region_mismatches"`

	// plain says that it has no unit, and that a rollout would give it none.
	plain bool
}

// Survey reads each environment's stage from the repository: the listed ones in order, and then the others.
func Survey(w *workspace.Workspace, options Options) (*Status, error) {
	verdicts, err := w.ResolveScan(options.Convert.ScanOptions)
	if err != nil {
		return nil, err
	}
	whole, err := w.TryAdoption()
	if err != nil {
		return nil, err
	}
	ordered, err := listed(w.Graph(), whole, w.Dir())
	if err != nil {
		return nil, err
	}
	all := slices.Concat(ordered, unlisted(w.Graph(), whole, w.Dir(), ordered))
	g, err := options.adoptedFor(w.Graph(), whole, all)
	if err != nil {
		return nil, err
	}
	rows := convert.Analyse(g, verdicts).Rows()
	if verdicts.KeepBridges {
		// An unused block stays too, and so is no work that is left.
		rows = slices.DeleteFunc(rows, func(row convert.Row) bool { return row.Status == convert.Unused })
	}
	status := &Status{Version: 1, Environments: []Progress{}}
	for i, e := range all {
		p := Progress{Environment: e, Listed: i < len(ordered)}
		if options.adopts(w.Graph(), e) {
			p.ToAdopt, p.RootsLeft = plainIn(whole, e)
		}
		if err := p.count(w, g, options, verdicts.Scope, rows); err != nil {
			return nil, err
		}
		p.Stage = p.stage()
		if p.Listed && status.Next == "" && p.ToAdopt+p.LookupsLeft+p.UnitsToMove > 0 {
			status.Next = e.Name
		}
		status.Environments = append(status.Environments, p)
	}
	return status, nil
}

func (p *Progress) count(
	w *workspace.Workspace, g *graph.Graph, options Options, scope graph.Scope, rows []convert.Row,
) error {
	// An environment that is not listed may be a directory above others, and has only the units that they leave.
	owns := func(dir string) bool {
		u := g.Unit(dir)
		return u != nil && u.Environment == p.Dir && scope.Has(u)
	}
	own := slices.DeleteFunc(slices.Clone(rows), func(row convert.Row) bool { return !owns(row.Unit) })
	sum := workspace.Summarise(g, scope, own)
	p.LookupsLeft = sum.Convertible + sum.Unused
	p.Bridged = sum.Converted
	p.Kept = sum.Kept - sum.Accepted
	p.Accepted = sum.Accepted
	units := slices.DeleteFunc(slices.Clone(g.Units), func(u *graph.Unit) bool { return !owns(u.Dir) })
	if len(units) == 0 {
		p.Regions, p.plain = []region.Presence{}, len(unitsIn(g, p.Environment)) == 0
		return nil
	}
	for _, u := range units {
		if w.Graph().Unit(u.Dir) != nil {
			p.Units++
		}
		if !u.Inspected() {
			p.NotInspected++
		}
	}
	p.countRegions(g, units)
	if !options.NoRelocate && p.Dir != "." {
		moving := w.ResolveRelocate(workspace.RelocateOptions{Environment: p.Dir, GlobalDir: options.GlobalDir})
		pending, err := relocate.Pending(g, moving)
		if err != nil {
			return err
		}
		p.UnitsToMove = len(slices.DeleteFunc(pending, func(dir string) bool { return !owns(dir) }))
	}
	held, err := pins.Find(g, p.Dir)
	p.PinsLeft = len(slices.DeleteFunc(pins.Units(held), func(u *graph.Unit) bool { return !owns(u.Dir) }))
	return err
}

func (p *Progress) stage() Stage {
	switch {
	case p.ToAdopt > 0 || p.plain:
		return Plain
	case p.LookupsLeft > 0:
		return Pending
	case p.UnitsToMove > 0:
		return Converted
	case p.PinsLeft > 0:
		return Relocated
	case p.Mismatched > 0 || len(region.Missing(p.Regions)) > 0:
		return Regions
	case p.Kept+p.RootsLeft > 0:
		return Blocked
	}
	return Done
}
