package rollout

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/tfrewire/tfrewire/internal/config"
	"github.com/tfrewire/tfrewire/internal/convert"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/pins"
	"github.com/tfrewire/tfrewire/internal/relocate"
	"github.com/tfrewire/tfrewire/internal/report"
	"github.com/tfrewire/tfrewire/internal/term"
)

// Stage is how far an environment has come.
type Stage string

// The stages, in order.
const (
	// Pending has lookups that convert would take.
	Pending Stage = "pending"
	// Converted has none, and has units outside a region.
	Converted Stage = "converted"
	// Relocated has every unit in a region, and some on their old state keys.
	Relocated Stage = "relocated"
	// Blocked has only lookups left that need a person.
	Blocked Stage = "blocked"
	Done    Stage = "done"
)

// Status is the JSON of `rollout status`.
type Status struct {
	Version int `json:"version"`
	// Next names the first listed environment that has lookups to convert or units to move.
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
}

// Survey reads each environment's stage from the repository: the listed ones in order, and then the others.
func Survey(g *graph.Graph, options Options) (*Status, error) {
	ordered, err := listed(g, options.Relocate.Within)
	if err != nil {
		return nil, err
	}
	rows := convert.Analyse(g, options.Convert).Rows()
	status := &Status{Version: 1, Environments: []Progress{}}
	for i, e := range slices.Concat(ordered, unlisted(g, options.Relocate.Within, ordered)) {
		p := Progress{Environment: e, Listed: i < len(ordered)}
		if err := p.count(g, options, rows); err != nil {
			return nil, err
		}
		if p.Stage = p.stage(); p.Listed && status.Next == "" && p.LookupsLeft+p.UnitsToMove > 0 {
			status.Next = e.Name
		}
		status.Environments = append(status.Environments, p)
	}
	return status, nil
}

func (p *Progress) count(g *graph.Graph, options Options, rows []convert.Row) error {
	// An environment that is not listed may be a directory above others, and has only the units that they leave.
	owns := func(dir string) bool {
		u := g.Unit(dir)
		return u != nil && u.Environment == p.Dir && options.Convert.Scope.Has(u)
	}
	sum := report.Summarise(g, options.Convert.Scope, slices.DeleteFunc(slices.Clone(rows), func(row convert.Row) bool { return !owns(row.Unit) }))
	p.LookupsLeft, p.Bridged, p.Kept, p.Accepted = sum.Convertible+sum.Unused, sum.Converted, sum.Kept-sum.Accepted, sum.Accepted
	for _, u := range g.Units {
		if !owns(u.Dir) {
			continue
		}
		if p.Units++; !u.Inspected() {
			p.NotInspected++
		}
	}
	if !options.NoRelocate && p.Dir != "." {
		options.Relocate.Environment = p.Dir
		pending, err := relocate.Pending(g, options.Relocate)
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
	case p.LookupsLeft > 0:
		return Pending
	case p.UnitsToMove > 0:
		return Converted
	case p.PinsLeft > 0:
		return Relocated
	case p.Kept > 0:
		return Blocked
	}
	return Done
}

// Text renders the status as a table, with what to do next. again spells a command with this run's flags.
func (s *Status) Text(again func(words ...string) string) string {
	if len(s.Environments) == 0 {
		return "There is no Terragrunt unit here.\n"
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "environment\tstage\tunits\tlookups left\tbridged\tkept\taccepted\tto move\tpins left")
	for _, p := range s.Environments {
		fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\t%d\t%d\t%d\t%d\n", term.Safe(p.Name), p.Stage, p.Units, p.LookupsLeft, p.Bridged, p.Kept, p.Accepted, p.UnitsToMove, p.PinsLeft)
	}
	_ = table.Flush()
	return text.String() + term.SafeText(term.Paragraph(s.advice(again)))
}

func (s *Status) advice(again func(words ...string) string) []string {
	var lines []string
	if names := s.names(func(p Progress) bool { return !p.Listed }); len(names) > 0 {
		lines = append(lines, fmt.Sprintf("A rollout leaves out %s: %s has no environment block for them.", term.Some(names, mostNamed), config.FileName))
	}
	if names := s.names(func(p Progress) bool { return p.NotInspected > 0 }); len(names) > 0 {
		lines = append(lines, fmt.Sprintf("Units of %s run modules that cannot be read, and may hold more lookups. See --source-map.", term.Some(names, mostNamed)))
	}
	if names := s.names(func(p Progress) bool { return p.Kept > 0 }); len(names) > 0 {
		lines = append(lines, fmt.Sprintf("Kept lookups in %s need a person: %s", term.Some(names, mostNamed), again("scan", "--details")))
	}
	if names := s.names(func(p Progress) bool { return p.Stage == Relocated }); len(names) > 0 {
		lines = append(lines, fmt.Sprintf("Once the move of %s is merged: %s", names[0], again("state", "move", "--env", names[0])))
	}
	if s.Next != "" {
		lines = append(lines, fmt.Sprintf("Next is %s: %s", s.Next, again("rollout", "next")))
	}
	return lines
}

func (s *Status) names(wanted func(Progress) bool) []string {
	var names []string
	for _, p := range s.Environments {
		if wanted(p) {
			names = append(names, p.Name)
		}
	}
	return names
}
