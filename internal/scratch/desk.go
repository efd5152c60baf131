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

	"github.com/tfrewire/tfrewire/internal/tool"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// Version is the work tree with some files replaced. The zero Version is the work tree itself.
type Version struct {
	// Files maps a path from the root to the file on disk that stands there, or to "" for none.
	Files map[string]string
}

// Desk is one worker's place. It shows one version at a time, always at Root.
type Desk struct {
	Root string

	space *Space
	dir   string
	shown *Version
	// shelves says where each version that was made waits while another is shown.
	shelves map[*Version]string
}

func (s *Space) newDesk(dir string) *Desk {
	original := s.options.Checkout.Root
	root := filepath.Join(dir, "fs", original[len(filepath.VolumeName(original)):])
	return &Desk{Root: root, space: s, dir: dir, shelves: map[*Version]string{}}
}

// Show puts a version at Root, without the caches of earlier runs.
func (d *Desk) Show(ctx context.Context, version *Version) error {
	if err := d.show(ctx, version); err != nil {
		return fmt.Errorf("copying the checkout to %s: %w", d.space.dir, err)
	}
	return nil
}

func (d *Desk) show(ctx context.Context, version *Version) error {
	if d.shown == nil {
		if err := surround(d.Root, d.space.options.Checkout.Root); err != nil {
			return err
		}
	} else if err := errors.Join(clearCaches(d.Root), os.Rename(d.Root, d.shelves[d.shown])); err != nil {
		return err
	}
	d.shown = version
	if shelf, made := d.shelves[version]; made {
		return os.Rename(shelf, d.Root)
	}
	d.shelves[version] = filepath.Join(d.dir, strconv.Itoa(len(d.shelves)))
	c := copier{checkout: d.space.options.Checkout, to: d.Root, version: version, space: d.space.dir}
	return errors.Join(c.run(ctx), d.space.repo.Write(filepath.Join(d.Root, ".git")))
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

// Path gives the place on the desk of a path from the root.
func (d *Desk) Path(name string) string { return filepath.Join(d.Root, filepath.FromSlash(name)) }

// File gives a place beside the copies, for a file of the worker's own.
func (d *Desk) File(name string) string { return filepath.Join(d.dir, name) }

// toolSettings start the names of the variables that say where the tools and their caches are.
var toolSettings = []string{"PATH=", "HOME=", "PWD=", "TMPDIR=", "XDG_", "GIT_", "TF_DATA_DIR=", "TF_PLUGIN_", "TG_", "TERRAGRUNT_"}

// Env points into the copy each variable that points into the checkout, as a CI job's workspace does.
func (d *Desk) Env() []string {
	var env []string
	for _, pair := range d.space.options.Env {
		name, value, _ := strings.Cut(pair, "=")
		rest, ok := strings.CutPrefix(value, d.space.options.Checkout.Root)
		if ok && (rest == "" || os.IsPathSeparator(rest[0])) && !slices.ContainsFunc(toolSettings, func(start string) bool { return strings.HasPrefix(pair, start) }) {
			env = append(env, name+"="+d.Root+rest)
		}
	}
	return env
}

// Terragrunt runs a Terraform command in a unit of the version that is shown. Its error names the real checkout.
func (d *Desk) Terragrunt(ctx context.Context, unit string, c tool.Command) (tool.Result, error) {
	c.Dir, c.Env = d.Path(unit), append(d.Env(), c.Env...)
	result, err := d.space.Tools.Terragrunt(ctx, c)
	if failed, ok := errors.AsType[*tool.Error](err); ok {
		failed.Dir, failed.Stderr = unit, d.Real(failed.Stderr)
	}
	return result, err
}

// Real rewrites the desk's paths in a text to those that they stand for.
func (d *Desk) Real(text string) string {
	top := filepath.Join(d.dir, "fs")
	return strings.NewReplacer(top, "", filepath.ToSlash(top), "").Replace(text)
}
