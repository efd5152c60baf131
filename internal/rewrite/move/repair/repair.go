package repair

import (
	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
)

// BrokenPath is an expression that leads somewhere else after the move, and for which no repair holds.
type BrokenPath struct {
	Source string
	Where  hcl.Range
}

// Options are the choices that a repair leaves open.
type Options struct {
	// Accepted are the values that follow the move, and so get no permanent repair.
	Accepted compare.Accepted
	// PinAnyKey pins a state key whatever builds it, and not only one that changes as the path of its unit does.
	PinAnyKey bool
}

// Report is what a person should know of the repairs.
type Report struct {
	Broken    []BrokenPath
	Permanent []Permanent
	// Spared names the accepted values that would have had a permanent repair.
	Spared []string
}

// Repair edits, under their old paths, the files that the roots see.
func Repair(g *graph.Graph, move *paths.Move, session *edit.Session, options Options) Report {
	files := surveyFiles(g, move)
	// One file may decide the role of a local in another, so all roles come before any repair.
	for _, f := range files {
		f.options = options
		assignLocalRoles(f)
	}
	var report Report
	for _, f := range files {
		found := f.repair()
		write(session, f, found)
		for _, where := range f.broken {
			report.Broken = append(report.Broken, BrokenPath{Source: f.Text(where), Where: where})
		}
		report.Permanent = append(report.Permanent, f.permanent(found)...)
		report.Spared = append(report.Spared, f.spared...)
	}
	return report
}
