package scratch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/live/tool"
)

// Version is the work tree with some files replaced. The zero Version is the work tree itself.
type Version struct {
	// Files maps a path from the root to the file on disk that stands there, or to "" for none.
	Files map[string]string
}

// Workdir is one worker's directory. It shows one version at a time, always at Root.
type Workdir struct {
	Root string

	space *Space
	dir   string
	shown *Version
	// hidden says where each version that was made waits while another is shown.
	hidden map[*Version]string
	// kept marks the versions that still have their caches while they wait.
	kept map[*Version]bool
}

func (s *Space) newWorkdir(dir string) *Workdir {
	original := s.options.Checkout.Root
	root := filepath.Join(dir, "fs", original[len(filepath.VolumeName(original)):])
	return &Workdir{Root: root, space: s, dir: dir, hidden: map[*Version]string{}, kept: map[*Version]bool{}}
}

// Show puts a version at Root, without the caches of earlier runs.
func (w *Workdir) Show(ctx context.Context, version *Version) error {
	if err := w.show(ctx, version); err != nil {
		return fmt.Errorf("copying the checkout to %s: %w", w.space.dir, err)
	}
	return nil
}

func (w *Workdir) show(ctx context.Context, version *Version) error {
	if w.shown == nil {
		if err := surround(w.Root, w.space.options.Checkout.Root); err != nil {
			return err
		}
	} else if err := w.hide(); err != nil {
		return err
	}
	w.shown = version
	if dir, made := w.hidden[version]; made {
		if w.kept[version] {
			delete(w.kept, version)
			if err := clearCaches(dir); err != nil {
				return err
			}
		}
		return os.Rename(dir, w.Root)
	}
	w.hidden[version] = filepath.Join(w.dir, strconv.Itoa(len(w.hidden)))
	c := copier{checkout: w.space.options.Checkout, to: w.Root, version: version, space: w.space.dir}
	return errors.Join(c.run(ctx), w.space.repo.Write(filepath.Join(w.Root, ".git")))
}

// hide takes the version that is shown away from Root.
func (w *Workdir) hide() error {
	if !w.kept[w.shown] {
		if err := clearCaches(w.Root); err != nil {
			return err
		}
	}
	return os.Rename(w.Root, w.hidden[w.shown])
}

// KeepCaches lets the version that is shown keep its caches for Resume, until Show is next given that version.
// They lie in its own copy, so no other version sees them.
func (w *Workdir) KeepCaches() { w.kept[w.shown] = true }

// Resume puts a version back at Root, with the caches that KeepCaches left it.
func (w *Workdir) Resume(version *Version) error {
	if !w.kept[version] {
		return errors.New("resuming a copy of the checkout whose caches are gone")
	}
	if err := w.hide(); err != nil {
		return err
	}
	w.shown = version
	return os.Rename(w.hidden[version], w.Root)
}

// surround makes the directories above a copy, with a link to every neighbour of those above the original.
func surround(copied, original string) error {
	if err := os.MkdirAll(filepath.Dir(copied), 0o700); err != nil {
		return err
	}
	for ; original != filepath.Dir(original); copied, original = filepath.Dir(copied), filepath.Dir(original) {
		neighbours, _ := os.ReadDir(filepath.Dir(original))
		for _, neighbour := range neighbours {
			if name := neighbour.Name(); name != filepath.Base(original) && name != ".git" {
				// Where links are not allowed, only a unit that reads outside the checkout is the worse for it.
				_ = os.Symlink(filepath.Join(filepath.Dir(original), name), filepath.Join(filepath.Dir(copied), name))
			}
		}
	}
	return nil
}

// clearCaches keeps the disk from filling with a set of providers for each unit.
func clearCaches(root string) error {
	return filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || !tree.IsCache(entry.Name()) {
			return err
		}
		inside, _ := os.ReadDir(name)
		for _, cached := range inside {
			if cached.Name() != workspaceFile {
				removeAll(filepath.Join(name, cached.Name()))
			}
		}
		return filepath.SkipDir
	})
}

// Path gives the place in the workdir of a path from the root.
func (w *Workdir) Path(name string) string { return filepath.Join(w.Root, filepath.FromSlash(name)) }

// File gives a place beside the copies, for a file of the worker's own.
func (w *Workdir) File(name string) string { return filepath.Join(w.dir, name) }

// toolSettings start the names of the variables that say where the tools and their caches are.
var toolSettings = []string{
	"PATH=", "HOME=", "PWD=", "TMPDIR=", "XDG_", "GIT_", "TF_DATA_DIR=", "TF_PLUGIN_", "TG_", "TERRAGRUNT_",
}

// Env points into the copy each variable that points into the checkout, as a CI job's workspace does.
func (w *Workdir) Env() []string {
	var env []string
	for _, pair := range w.space.options.Env {
		name, value, _ := strings.Cut(pair, "=")
		rest, ok := strings.CutPrefix(value, w.space.options.Checkout.Root)
		isInside := ok && (rest == "" || os.IsPathSeparator(rest[0]))
		isForTools := slices.ContainsFunc(toolSettings, func(start string) bool {
			return strings.HasPrefix(pair, start)
		})
		if isInside && !isForTools {
			env = append(env, name+"="+w.Root+rest)
		}
	}
	return env
}

// Terragrunt runs a Terraform command in a unit of the version that is shown. Its error names the real checkout.
func (w *Workdir) Terragrunt(ctx context.Context, unit string, c tool.Command) (tool.Result, error) {
	return w.run(ctx, w.space.Tools.Terragrunt, unit, c)
}

// Terraform is Terragrunt for a plain root: it runs the engine alone.
func (w *Workdir) Terraform(ctx context.Context, root string, c tool.Command) (tool.Result, error) {
	return w.run(ctx, w.space.Tools.Terraform, root, c)
}

func (w *Workdir) run(
	ctx context.Context, program func(context.Context, tool.Command) (tool.Result, error), dir string, c tool.Command,
) (tool.Result, error) {
	c.Dir, c.Env = w.Path(dir), append(w.Env(), c.Env...)
	result, err := program(ctx, c)
	if failed, ok := errors.AsType[*tool.Error](err); ok {
		failed.Dir, failed.Stderr = dir, w.Real(failed.Stderr)
	}
	return result, err
}

// Real rewrites the workdir's paths in a text to those that they stand for.
func (w *Workdir) Real(text string) string {
	top := filepath.Join(w.dir, "fs")
	return strings.NewReplacer(top, "", filepath.ToSlash(top), "").Replace(text)
}
