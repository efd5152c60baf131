package clones

import (
	"context"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/source"
)

// View is an evaluated repository, and the versions that were mounted for it.
type View struct {
	// Files is the repository's own tree. The graph's tree has the mounts laid over it.
	Files *tree.Tree
	Graph *graph.Graph

	clones *Map
	mounts *mounts
}

// evaluate sets the graph, and mounts the versions that it names until it names no new one.
func (v *View) evaluate(ctx context.Context, load func() *graph.Graph) error {
	g, err := parallel.Await(ctx, func() (*graph.Graph, error) { return load(), nil })
	if err != nil {
		return err
	}
	for len(v.mounts.wanted) > 0 {
		files, err := v.mounts.readWanted(ctx)
		if err != nil {
			return err
		}
		g = g.Reload(g.Tree.With(files))
	}
	g.Diagnostics = append(g.Diagnostics, v.mounts.problems...).Sorted()
	v.Graph = g
	return nil
}

// After evaluates the repository as a plan leaves it, with the config that it then has. v stays as it is.
func (v *View) After(ctx context.Context, p plan.Plan) (*View, error) {
	settings, err := configAfter(v.Graph.Options, p)
	if err != nil {
		return nil, err
	}
	next := &View{Files: applied(v.Files, p), clones: v.clones, mounts: v.mounts.clone()}
	options := next.mounts.install(v.Graph.Options)
	if options.Mounted == nil && options.Config == settings {
		// Only files changed, so what does not depend on them need not be evaluated again.
		return next, next.evaluate(ctx, func() *graph.Graph { return v.Graph.Reload(next.Files) })
	}
	options.Config = settings
	return next, next.evaluate(ctx, func() *graph.Graph {
		return v.Graph.ReloadWith(applied(v.Graph.Tree, p), options)
	})
}

// configAfter reads the config again if the plan edits it, as a move does to repair its paths.
func configAfter(options graph.Options, p plan.Plan) (*config.Config, error) {
	for _, step := range slices.Backward(p.Steps) {
		for _, change := range step.Changes {
			if change.Path == options.ConfigPath() {
				return config.Parse(change.Path, change.Data)
			}
		}
	}
	return options.Config, nil
}

// Remount evaluates the same files with every version read from its clone again, as a later run would.
func (v *View) Remount(ctx context.Context) (*View, error) {
	if v.Graph.Options.Mounted == nil {
		return v, nil
	}
	return v.clones.Reload(ctx, v.Graph, v.Files)
}

func applied(files *tree.Tree, p plan.Plan) *tree.Tree {
	if len(p.Copies) > 0 {
		copies := map[string]string{}
		for _, c := range p.Copies {
			copies[c.From] = c.To
		}
		files = files.WithCopies(copies)
	}
	for _, step := range p.Steps {
		files = files.With(step.Changes)
	}
	return files
}

// Fork gives an equal view whose mounts can be changed, with Mount, MountCommit and Update, while v keeps its own.
func (v *View) Fork(ctx context.Context) (*View, error) {
	return v.After(ctx, plan.Plan{})
}

// Mounts lists the versions that were read, by directory.
func (v *View) Mounts() []*Mount { return v.mounts.all() }

// MountAt gives the version that a path of the graph's tree lies in, or nil.
func (v *View) MountAt(name string) *Mount {
	for _, mount := range v.mounts.byVersion {
		if mount.Dir() == source.MountOf(name) {
			return mount
		}
	}
	return nil
}

// Canonical gives the version under which a ref is mounted. That is another where two refs name one commit.
func (v *View) Canonical(version Version) Version { return v.mounts.canonical(version) }

// Mount makes a version stand for the given files of a commit. It gives them at their place in the tree, for Update.
func (v *View) Mount(version Version, commit string, files []tree.Change) []tree.Change {
	return v.mounts.add(version, commit, files)
}

// MountCommit is Mount for the files that the commit has in the clone.
func (v *View) MountCommit(ctx context.Context, version Version, commit string) ([]tree.Change, error) {
	return v.mounts.readCommit(ctx, version, commit)
}

// Update lays newly mounted files over the graph, and evaluates it again.
func (v *View) Update(ctx context.Context, mounted []tree.Change) error {
	if len(mounted) == 0 {
		return nil
	}
	g := v.Graph
	return v.evaluate(ctx, func() *graph.Graph { return g.Reload(g.Tree.With(mounted)) })
}
