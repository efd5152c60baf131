// Package rewrite scans, converts and relocates a repository, as the commands of those names do.
//
// A plan is given only after the tree that it leaves has been evaluated and checked. Every unit plans as before
// after each of its steps, provided that the steps are applied in order.
//
// ConvertContext and RelocateContext give a Result, which can be diffed, applied, committed, or loaded for the next
// verb. Convert and Relocate give its file changes alone. Only Result.Apply and Result.Commit write anything.
//
// The config's defaults block gives the options that are left out: those that are nil, empty, or a false bool.
package rewrite

import (
	"context"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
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
// It keeps those in other repositories' modules, since a Plan cannot hold their new versions.
func Convert(g *graph.Graph, options ConvertOptions) (*Plan, error) {
	conversion := Conversion{
		Environments: options.Environments,
		Only:         options.Only,
		Strict:       workspace.Given(options.Strict),
	}
	resolved := conversion.options()
	resolved.NoReleases = true
	result, err := planConversion(context.Background(), g, resolved)
	if err != nil {
		return nil, err
	}
	return result.plan(), nil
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
	relocation := Relocation{Environment: options.Environment, Region: options.Region, Global: options.Global}
	result, err := RelocateContext(context.Background(), g, relocation)
	if err != nil {
		return nil, err
	}
	return result.plan(), nil
}

func (r *Result) plan() *Plan {
	p := &Plan{Copies: r.Copies, Kept: r.Kept}
	for _, step := range r.Steps {
		p.Steps = append(p.Steps, step.Step)
	}
	return p
}
