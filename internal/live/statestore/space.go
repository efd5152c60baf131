package statestore

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/tfrewire/tfrewire/internal/base/memo"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/live/scratch"
)

// Space holds the copies of the checkout in which states are reached.
type Space struct {
	options scratch.Options
	copies  *scratch.Space
	dir     privateDir
}

// NewSpace makes an empty space, and reports a missing Terragrunt. Close it when done.
func NewSpace(ctx context.Context, options scratch.Options) (*Space, error) {
	dir, err := newPrivateDir(options.Checkout.GitDir)
	if err != nil {
		return nil, fmt.Errorf("making a scratch directory: %w", err)
	}
	options.Parent = dir.path
	copies, err := scratch.Open(ctx, options)
	if err != nil {
		dir.remove()
		return nil, err
	}
	s := &Space{options: options, copies: copies, dir: dir}
	if _, err := copies.Tools.Legacy(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close deletes the space.
func (s *Space) Close() {
	s.copies.Close()
	s.dir.remove()
}

// Version is the work tree with some changes.
type Version struct {
	files  *tree.Tree
	onDisk *scratch.Version
}

// Version lays changes over the work tree. With none, it is the work tree itself.
func (s *Space) Version(changes []tree.Change) (*Version, error) {
	dir, err := os.MkdirTemp(s.copies.Path("."), "version-")
	if err != nil {
		return nil, err
	}
	v := &Version{files: s.options.Graph.Tree.With(changes), onDisk: &scratch.Version{Files: map[string]string{}}}
	for _, change := range changes {
		if change.From != "" {
			v.onDisk.Files[change.From] = ""
		}
	}
	for i, change := range changes {
		file := ""
		if !change.Delete {
			file = filepath.Join(dir, strconv.Itoa(i))
			err = errors.Join(err, v.export(change.Path, file))
		}
		v.onDisk.Files[change.Path] = file
	}
	return v, err
}

// export writes one file or link of the version to the disk.
func (v *Version) export(name, to string) error {
	if target := v.files.Readlink(name); target != "" {
		return os.Symlink(target, to)
	}
	data, err := v.files.Read(name)
	if err != nil {
		return err
	}
	mode := os.FileMode(0o600)
	if v.files.Executable(name) {
		mode = 0o700
	}
	return os.WriteFile(to, data, mode)
}

// Worker opens stores. Each has a copy of the checkout to itself, until the call that was given the worker returns.
type Worker struct {
	space    *Space
	workdirs []*scratch.Workdir
	// stores use the first of the workdirs.
	stores []*Store
}

// Each calls work for 0 to count-1, in parallel. It stops at the first error, and when ctx ends.
func (s *Space) Each(
	ctx context.Context, count int, work func(ctx context.Context, worker *Worker, i int) error,
) error {
	var workers memo.Map[*scratch.Workdir, *Worker]
	return s.copies.Each(ctx, count, func(ctx context.Context, first *scratch.Workdir, i int) error {
		worker := workers.Get(first, func() *Worker { return &Worker{space: s, workdirs: []*scratch.Workdir{first}} })
		err := work(ctx, worker, i)
		return errors.Join(err, worker.release())
	})
}

// nextWorkdir gives one that no store is using.
func (w *Worker) nextWorkdir() *scratch.Workdir {
	used := len(w.stores)
	if used == len(w.workdirs) {
		w.workdirs = append(w.workdirs, w.workdirs[0].Beside(strconv.Itoa(used)))
	}
	return w.workdirs[used]
}

// release makes the copies ready for another unit.
func (w *Worker) release() error {
	var err error
	for _, store := range w.stores {
		err = errors.Join(err, store.restore())
	}
	w.stores = nil
	return err
}
