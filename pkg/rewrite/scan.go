package rewrite

import (
	"context"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/pkg/graph"
)

// Status is what a conversion does with a lookup.
type Status string

// The statuses.
const (
	// StatusConvertible becomes a variable, a dependency block and an input.
	StatusConvertible Status = "convertible"
	// StatusUnused is removed, since nothing reads it.
	StatusUnused Status = "unused"
	// StatusConverted is fed by its unit already. The block stays for other units.
	StatusConverted Status = "converted"
	// StatusKept stays as it is.
	StatusKept Status = "kept"
)

// Verdict is a lookup, and what a conversion does with it.
type Verdict struct {
	graph.Lookup
	Status Status
	// Reason is one of those in docs/reasons.md, and Detail its cause and remedy. Only a kept lookup has them.
	Reason, Detail string
	// Config holds the lines of .tfrewire.hcl that would settle a kept lookup, and Accepted says that it is there.
	Config   string
	Accepted bool
	// Inexact says that a list, set or map may arrive as a tuple or an object.
	Inexact bool
	// Undeclared says that the unit reads the producer without naming it in a dependency or dependencies block.
	Undeclared bool
}

// ScanOptions are the flags of `tfrewire scan`.
type ScanOptions struct {
	// Environments are paths or names, and Only globs of units.
	Environments, Only []string
	// Strict keeps the lookups whose values could change type.
	Strict *bool
	// Schema names a file with the output of `providers schema -json`.
	Schema string
}

func (o ScanOptions) options() workspace.ScanOptions {
	return workspace.ScanOptions{
		Selection: workspace.Selection{Environments: o.Environments, Only: o.Only},
		Strict:    o.Strict,
		Schema:    workspace.Given(o.Schema),
	}
}

// Scan gives the verdict on each lookup in scope, by unit and address.
func Scan(ctx context.Context, g *graph.Graph, options ScanOptions) ([]Verdict, error) {
	found, err := (*workspace.Workspace)(g).Scan(ctx, options.options())
	return verdicts(found), workspace.Itemise(err)
}

// Forecast is what adopting the plain roots, and then converting, would do.
type Forecast struct {
	Adopted []Adopted
	Left    []LeftRoot
	// Lookups are those of the roots in scope. Unit is the one that an adoption would make, or a root that is left.
	Lookups []Verdict
}

// ScanRoots is Scan for the plain roots in scope. It changes nothing.
func ScanRoots(ctx context.Context, g *graph.Graph, options ScanOptions) (Forecast, error) {
	found, err := (*workspace.Workspace)(g).ScanRoots(ctx, options.options())
	if err != nil || found.Adoption == nil {
		return Forecast{}, workspace.Itemise(err)
	}
	return Forecast{
		Adopted: adoptedUnits(found.Adoption.Units),
		Left:    leftRoots(found.Adoption.Left),
		Lookups: verdicts(workspace.Scan{Lookups: found.Adoption.Lookups}),
	}, nil
}

func verdicts(found workspace.Scan) []Verdict {
	var all []Verdict
	for _, row := range found.Lookups {
		all = append(all, Verdict{
			Lookup: graph.Lookup{
				Unit:     row.Unit,
				Address:  row.Address,
				File:     row.File,
				Line:     row.Line,
				Producer: row.Producer,
			},
			Status:     Status(row.Status),
			Reason:     string(row.Reason),
			Detail:     row.Detail,
			Config:     row.Config,
			Accepted:   row.Accepted,
			Inexact:    row.Exact != nil && !*row.Exact,
			Undeclared: row.Undeclared,
		})
	}
	return all
}
