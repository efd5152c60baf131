// Package graph finds the terraform_remote_state lookups of a repository, and the unit that produces each.
//
// Loading reads files and asks git which of them it tracks, and for those of a mapped clone.
// It runs nothing else, and writes nothing.
// Paths are relative to the repository's root, with forward slashes.
package graph

import (
	"context"
	"maps"
	"slices"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/pkg/terragrunt"
)

// Graph is an evaluated repository. It is for one goroutine at a time.
type Graph workspace.Workspace

// Diagnostic is one message about a repository. It has these fields:
//
//	Severity         "error", "warning" or "note"
//	Code             stable, and names the kind of message
//	Summary, Detail  one line, and then the cause and the remedy
//	File, Line       the place, where there is one
//
// Every refusal of these packages is a Diagnostic, or wraps several, and errors.As gives the first.
type Diagnostic = workspace.Diagnostic

// Options is what evaluation takes from outside the repository.
type Options struct {
	// Env is what get_env and TF_VAR_ variables are read from.
	Env map[string]string
	// MatchByKey accepts a unique key where the bucket cannot be known.
	MatchByKey bool
}

// LoadOptions are Options, and the rest of the flags that every command has. The config's defaults block gives what
// they leave out. Their paths start at the working directory.
type LoadOptions struct {
	// Env is what get_env and TF_VAR_ variables are read from.
	Env map[string]string
	// MatchByKey accepts a unique key where the bucket cannot be known.
	MatchByKey *bool
	// ConfigFile is read in place of .tfrewire.hcl.
	ConfigFile string
	// Vars and VarFiles are given to every unit's module, as by -var and -var-file. Vars win.
	Vars     map[string]string
	VarFiles []string
	// SourceMap gives, by its URL, the local clone of each repository that modules come from.
	SourceMap map[string]string
	// InPlace lets a plan change files that git does not track, as --no-commit does.
	InPlace bool
}

// Lookup is one instance of a terraform_remote_state block, as one unit reaches it.
type Lookup struct {
	Unit, Address string
	File          string
	Line          int
	// Producer is the unit whose state it reads, or "" when none is known.
	Producer string
}

// Load evaluates the whole git repository that holds dir, or else dir itself, with its .tfrewire.hcl.
func Load(ctx context.Context, dir string, options Options) (*Graph, error) {
	return LoadWith(ctx, dir, LoadOptions{Env: options.Env, MatchByKey: workspace.Given(options.MatchByKey)})
}

// LoadWith is Load with all the options.
func LoadWith(ctx context.Context, dir string, options LoadOptions) (*Graph, error) {
	w, err := workspace.Open(ctx, workspace.Options{
		Dir:        dir,
		InPlace:    options.InPlace,
		ConfigFile: workspace.Given(options.ConfigFile),
		Env:        options.Env,
		Vars:       assignments(options.Vars),
		VarFiles:   options.VarFiles,
		SourceMap:  assignments(options.SourceMap),
		MatchByKey: options.MatchByKey,
	})
	return (*Graph)(w), workspace.Itemise(err)
}

// assignments spells a map as KEY=VALUE, in order.
func assignments(values map[string]string) []string {
	var all []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		all = append(all, key+"="+values[key])
	}
	return all
}

func (g *Graph) workspace() *workspace.Workspace { return (*workspace.Workspace)(g) }

// Diagnostics gives the warnings and notes of loading, such as a file that does not parse.
func (g *Graph) Diagnostics() []Diagnostic {
	return slices.Concat(g.workspace().Warnings(), g.workspace().Messages())
}

// Unit gives the configuration of the unit in dir. The error is for a directory that is no unit, or does not parse.
func (g *Graph) Unit(dir string) (*terragrunt.Unit, error) {
	values, err := g.workspace().Unit(dir)
	return (*terragrunt.Unit)(values), err
}

// Dependencies gives, for each unit that has any, the units that Terragrunt evaluates or runs first, in order.
// A lookup is no dependency: Terragrunt does not know of it.
func (g *Graph) Dependencies() map[string][]string {
	edges := g.workspace().Graph().DeclaredEdges()
	for dir, others := range edges {
		slices.Sort(others)
		edges[dir] = slices.Compact(others)
	}
	return edges
}

// Cycles gives one cycle for each group of units that depend on one another. Each ends with the unit that starts it.
func (g *Graph) Cycles() [][]string { return g.workspace().Graph().DeclaredEdges().Cycles() }

// Units lists the directories of the Terragrunt units, in order.
func (g *Graph) Units() []string {
	var dirs []string
	for _, u := range g.workspace().Graph().Units {
		dirs = append(dirs, u.Dir)
	}
	return dirs
}

// Lookups lists the lookups of every unit, in order of unit.
func (g *Graph) Lookups() []Lookup {
	var all []Lookup
	for _, u := range g.workspace().Graph().Units {
		for lookup := range u.Lookups() {
			block := lookup.Reach.Block.Range()
			found := Lookup{Unit: u.Dir, Address: lookup.Address(), File: block.Filename, Line: block.Start.Line}
			if lookup.Producer != nil {
				found.Producer = lookup.Producer.Dir
			}
			all = append(all, found)
		}
	}
	return all
}
