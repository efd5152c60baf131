// Package rewrite plans the conversion and the relocation of a repository. It writes nothing.
//
// A Plan is given only after the tree that it leaves has been evaluated and checked. Every unit
// plans as before after each of its steps, provided that the steps are applied in order.
package rewrite

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/convert"
	"github.com/tfrewire/tfrewire/internal/handle"
	"github.com/tfrewire/tfrewire/internal/plan"
	"github.com/tfrewire/tfrewire/internal/relocate"
	"github.com/tfrewire/tfrewire/internal/typefile"
	"github.com/tfrewire/tfrewire/pkg/graph"
)

// Plan is a series of steps, each fit to be one commit.
type Plan struct {
	Steps []Step
	// Copies are the files outside version control that must be copied with the steps. The originals stay.
	Copies []Copy
	// Kept are the lookups in scope that a conversion leaves as they are.
	Kept []Kept
}

// Step is a set of changes that are made at once.
type Step struct {
	Title   string
	Changes []Change
}

// Change writes, renames or deletes one file. Paths are relative to the repository's root.
type Change struct {
	Path string
	// From is the former path of a renamed file.
	From string
	// Content is the new content, and Link the new target of a symbolic link. A rename with neither keeps what it had.
	Content []byte
	Link    string
	Delete  bool
}

// Copy is a file to duplicate.
type Copy struct{ From, To string }

// Kept is a lookup that stays, with one of the reasons in docs/reasons.md and the remedy.
type Kept struct{ Unit, Address, Reason, Detail string }

// ConvertOptions narrows a conversion. The zero value converts everything that it can.
type ConvertOptions struct {
	// Environments are paths or names, and Only globs of units.
	Environments, Only []string
	// Strict keeps the lookups whose values could change type.
	Strict bool
}

// Convert plans to turn lookups into variables, dependency blocks and inputs.
func Convert(g *graph.Graph, options ConvertOptions) (*Plan, error) {
	inner := handle.Unwrap((*handle.Graph)(g))
	settings := convert.Options{Strict: options.Strict}
	var err error
	if settings.Scope, err = inner.Scope(".", options.Environments, options.Only); err != nil {
		return nil, err
	}
	if settings.Types.Recorded, err = typefile.Read(inner.Tree); err != nil {
		return nil, err
	}
	result, err := convert.Plan(inner, settings)
	if err != nil {
		return nil, err
	}
	exported := export(result.Plan)
	for _, row := range result.Rows {
		if row.Status == convert.Kept {
			exported.Kept = append(exported.Kept, Kept{row.Unit, row.Address, string(row.Reason), row.Detail})
		}
	}
	return exported, nil
}

// RelocateOptions say what goes where. The config's environment block gives what they leave out.
type RelocateOptions struct {
	// Environment is a path or a name.
	Environment string
	// Region may be empty where each unit's inputs or provider give one.
	Region string
	// Global are globs, relative to the environment, of the units that belong to no region.
	Global []string
}

// Relocate plans to move an environment's units into per-region directories, with their state keys pinned.
func Relocate(g *graph.Graph, options RelocateOptions) (*Plan, error) {
	result, err := relocate.Plan(handle.Unwrap((*handle.Graph)(g)), relocate.Options{Environment: options.Environment, Region: options.Region, Global: options.Global})
	if err != nil {
		return nil, err
	}
	return export(result.Plan), nil
}

func export(from plan.Plan) *Plan {
	exported := &Plan{}
	for _, step := range from.Steps {
		changes := make([]Change, len(step.Changes))
		for i, change := range step.Changes {
			// The graph shares these bytes.
			changes[i] = Change{Path: change.Path, From: change.From, Content: slices.Clone(change.Data), Link: change.Link, Delete: change.Delete}
		}
		exported.Steps = append(exported.Steps, Step{step.Title, changes})
	}
	for _, file := range from.Copies {
		exported.Copies = append(exported.Copies, Copy{file.From, file.To})
	}
	return exported
}
