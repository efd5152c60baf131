package clones

import (
	"context"
	"path"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

// Map knows the local clone of each mapped repository.
type Map struct {
	byRepository map[string]*Clone
}

// Clone is one mapped repository, however many URLs lead to it.
type Clone struct {
	*git.Clone
	// name starts the names of its mounts.
	name string
}

// Open opens the clones that URL=DIR pairs name. There may be none.
func Open(ctx context.Context, pairs []string) (*Map, error) {
	m := &Map{byRepository: map[string]*Clone{}}
	byDir := map[string]*Clone{}
	taken := map[string]bool{}
	for _, pair := range pairs {
		url, dir, err := source.ParsePair(pair)
		if err != nil {
			return nil, err
		}
		opened, err := git.OpenClone(ctx, dir)
		if err != nil {
			return nil, err
		}
		repository := source.Parse(url).Repository()
		if byDir[opened.CommonDir] == nil {
			// acme/modules and other/modules become modules and modules_.
			name := path.Base(repository)
			for taken[name] {
				name += "_"
			}
			taken[name] = true
			byDir[opened.CommonDir] = &Clone{Clone: opened, name: name}
		}
		m.byRepository[repository] = byDir[opened.CommonDir]
	}
	return m, nil
}

// Load evaluates a repository with the versions that it reaches, through any number of repositories.
func (m *Map) Load(ctx context.Context, files *tree.Tree, options graph.Options) (*View, error) {
	view := &View{Files: files, clones: m, mounts: newMounts(m)}
	options = view.mounts.install(options)
	return view, view.evaluate(ctx, func() *graph.Graph { return graph.Load(files, options) })
}

// Reload is Load for other files of the repository that earlier evaluated, with its options and its parsed files.
// Every version is read from its clone again.
func (m *Map) Reload(ctx context.Context, earlier *graph.Graph, files *tree.Tree) (*View, error) {
	view := &View{Files: files, clones: m, mounts: newMounts(m)}
	options := view.mounts.install(earlier.Options)
	return view, view.evaluate(ctx, func() *graph.Graph { return earlier.ReloadWith(files, options) })
}
