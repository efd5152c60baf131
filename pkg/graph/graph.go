// Package graph finds the terraform_remote_state lookups of a repository, and the unit that produces each.
//
// Loading reads files and asks git which of them it tracks. It runs nothing else, and writes nothing.
// Paths are relative to the repository's root, with forward slashes.
package graph

import (
	"context"

	"github.com/tfrewire/tfrewire/internal/config"
	"github.com/tfrewire/tfrewire/internal/git"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/handle"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// Graph is an evaluated repository. It is for one goroutine at a time.
type Graph handle.Graph

// Options is what evaluation takes from outside the repository.
type Options struct {
	// Env is what get_env and TF_VAR_ variables are read from.
	Env map[string]string
	// MatchByKey accepts a unique key where the bucket cannot be known.
	MatchByKey bool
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
	checkout, err := git.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	settings := &config.Config{}
	if checkout.Tree.Stat(config.FileName) != tree.Missing {
		src, err := checkout.Tree.Read(config.FileName)
		if err != nil {
			return nil, err
		}
		if settings, err = config.Parse(config.FileName, src); err != nil {
			return nil, err
		}
	}
	g := graph.Load(checkout.Tree, graph.Options{Config: settings, Env: options.Env, MatchByKey: options.MatchByKey})
	if err := g.Diagnostics.Err(); err != nil {
		return nil, err
	}
	return (*Graph)(handle.Wrap(g)), nil
}

func (g *Graph) inner() *graph.Graph { return handle.Unwrap((*handle.Graph)(g)) }

// Units lists the directories of the Terragrunt units, in order.
func (g *Graph) Units() []string {
	var dirs []string
	for _, u := range g.inner().Units {
		dirs = append(dirs, u.Dir)
	}
	return dirs
}

// Lookups lists the lookups of every unit, in order of unit.
func (g *Graph) Lookups() []Lookup {
	var all []Lookup
	for _, u := range g.inner().Units {
		for lookup := range u.Lookups() {
			found := Lookup{Unit: u.Dir, Address: lookup.Address(), File: lookup.Reach.Block.Range().Filename, Line: lookup.Reach.Block.Range().Start.Line}
			if lookup.Producer != nil {
				found.Producer = lookup.Producer.Dir
			}
			all = append(all, found)
		}
	}
	return all
}
