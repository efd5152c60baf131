package scratch

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/tfrewire/tfrewire/internal/live/tool"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

// Options say what to copy, and how to run the tools there.
type Options struct {
	Checkout *git.Checkout
	// Graph is the evaluated work tree.
	Graph *graph.Graph
	// Env is the process environment, as os.Environ gives it.
	Env []string
	// SourceMap holds URL=DIR pairs. Git fetches each URL from that clone instead.
	SourceMap []string
	// Parallelism is how many units run at once. Less than 1 means 1.
	Parallelism int
	// Parent is the directory in which the space is made. Empty means the temporary directory.
	Parent string
}

// Space is a temporary directory of copies.
type Space struct {
	Tools *tool.Tools
	// Clones holds the refs of the source map's clones.
	Clones string

	options Options
	dir     string
	repo    git.Mirror
}

// sharedDirs would make all copies use one working directory.
var sharedDirs = []string{"TG_DOWNLOAD_DIR", "TERRAGRUNT_DOWNLOAD", "TERRAGRUNT_DOWNLOAD_DIR", "TF_DATA_DIR"}

// Open makes an empty space. Close it when done.
func Open(ctx context.Context, options Options) (*Space, error) {
	dir, err := os.MkdirTemp(options.Parent, "tfrewire-")
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("making a scratch directory: %w", err)
	}
	s := &Space{options: options, dir: dir}
	if err := s.prepare(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Space) prepare(ctx context.Context) (err error) {
	if s.options.Checkout.InGit() {
		if s.repo, err = s.options.Checkout.Mirror(ctx); err != nil {
			return err
		}
	}
	// A hook's variables would make get_repo_root() in a copy name the real checkout.
	env := slices.DeleteFunc(slices.Clone(s.options.Env), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(sharedDirs, name) || slices.Contains(git.HookVariables, name)
	})
	redirects, err := s.redirects(ctx)
	s.Tools = tool.New(withGitConfig(env, redirects))
	return err
}

// Path gives a name inside the space, for the caller's own files.
func (s *Space) Path(name string) string { return filepath.Join(s.dir, name) }

// Close deletes the space.
func (s *Space) Close() { removeAll(s.dir) }

// removeAll also deletes what a tool left read-only.
func removeAll(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type()&fs.ModeSymlink == 0 {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}

// Each calls work for 0 to count-1, in parallel, giving each call a workdir that no other is using.
// It stops at the first error, and when ctx ends.
func (s *Space) Each(
	ctx context.Context, count int, work func(ctx context.Context, workdir *Workdir, i int) error,
) error {
	workers, inner := errgroup.WithContext(ctx)
	var next atomic.Int64
	for worker := range min(max(1, s.options.Parallelism), count) {
		workers.Go(func() error {
			workdir := s.newWorkdir(s.Path(strconv.Itoa(worker)))
			defer removeAll(workdir.dir)
			for i := int(next.Add(1)) - 1; i < count && inner.Err() == nil; i = int(next.Add(1)) - 1 {
				if err := work(inner, workdir, i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := workers.Wait(); ctx.Err() == nil {
		return err
	}
	return ctx.Err()
}
