package verify

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/tfrewire/tfrewire/internal/base/memo"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/live/scratch"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/repo/clones"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

// side is the base or the work tree.
type side struct {
	// name completes "Cannot plan ...".
	name    string
	graph   *graph.Graph
	version *scratch.Version

	units   memo.Map[*graph.Unit, *inputs]
	edges   memo.Map[*graph.Unit, []unit.Edge]
	modules memo.Map[*module.Module, *inputs]
}

// show is not cut short by a unit's timeout, which would leave the workdir half made for the next unit.
func (s *side) show(ctx context.Context, workdir *scratch.Workdir) error {
	copying, stop := withoutDeadline(ctx)
	defer stop()
	return workdir.Show(copying, s.version)
}

// withoutDeadline gives a context that ends when ctx is cancelled, but not when it runs out of time.
func withoutDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	unwatch := context.AfterFunc(ctx, func() {
		if errors.Is(ctx.Err(), context.Canceled) {
			cancel()
		}
	})
	return lasting, func() {
		unwatch()
		cancel()
	}
}

// change is both sides, and the paths at which they differ.
type change struct {
	base, head *side
	paths      []string
	// uncommitted are the paths at which the base itself differs from its commit.
	uncommitted []string
	// files describes each of the paths.
	files []changedFile
}

func readChange(ctx context.Context, options scratch.Options, base git.Base, dir string) (*change, error) {
	names, err := options.Checkout.Export(ctx, base.Commit, dir)
	if err != nil {
		return nil, err
	}
	c := &change{
		base: &side{name: "at the base", version: &scratch.Version{Files: map[string]string{}}},
		head: &side{
			name:    "in the work tree",
			version: &scratch.Version{Files: map[string]string{}},
			graph:   options.Graph,
		},
	}
	var reverts []tree.Change
	for _, name := range names {
		exported := filepath.Join(dir, filepath.FromSlash(name))
		before, beforeErr := readEntry(exported)
		now, nowErr := readEntry(options.Checkout.Tree.Abs(name))
		if err := errors.Join(beforeErr, nowErr); err != nil {
			return nil, err
		}
		// Both sides share a state, even where git does not ignore it.
		if before.equal(now) || scratch.Omits(name) ||
			!now.Delete && (backend.IsLocalState(name) || before.Delete && isLeftByTools(options.Checkout, name)) {
			continue
		}
		if before.Delete {
			exported = ""
		}
		before.Path = name
		c.paths, reverts, c.base.version.Files[name] = append(c.paths, name), append(reverts, before.Change), exported
	}
	c.base.graph, err = load(ctx, options, options.Checkout.Tree.With(reverts))
	return c, err
}

// load evaluates the base, which may name other versions of modules than the work tree does.
func load(ctx context.Context, options scratch.Options, files *tree.Tree) (*graph.Graph, error) {
	mapped, err := clones.Open(ctx, options.SourceMap)
	if err != nil {
		return nil, err
	}
	view, err := mapped.Reload(ctx, options.Graph, files)
	return view.Graph, err
}

// isLeftByTools picks a lock file that nobody committed.
func isLeftByTools(checkout *git.Checkout, name string) bool {
	return path.Base(name) == ".terraform.lock.hcl" && !checkout.Tree.Writable(name)
}

// entry is a file, a link or neither.
type entry struct {
	tree.Change
	executable bool
}

func readEntry(name string) (found entry, err error) {
	info, err := os.Lstat(name)
	switch {
	case err == nil && info.Mode()&fs.ModeSymlink != 0:
		found.Link, err = os.Readlink(name)
		return found, err
	case err != nil || !info.Mode().IsRegular():
		return entry{Change: tree.Change{Delete: true}}, nil
	}
	found.executable = info.Mode()&0o100 != 0
	found.Data, err = os.ReadFile(name)
	return found, err
}

func (e entry) equal(other entry) bool {
	return e.Delete == other.Delete && e.Link == other.Link && e.executable == other.executable &&
		bytes.Equal(e.Data, other.Data)
}
