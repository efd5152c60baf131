package verify

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/live/scratch"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/repo/deliver/inplace"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

// Planned is a change that has not been written, so that it can be judged first.
type Planned struct {
	// Earlier leads from the work tree to Before, and Steps from there to After.
	Earlier, Steps []plan.Step
	Before, After  *graph.Graph
	// Copies are the files outside git that the delivery will make. As they will then, both sides see them.
	Copies []inplace.Copy
}

// change writes the planned files below dir, and gives the two sides.
func (p *Planned) change(checkout *git.Checkout, dir string) (*change, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	o := &overlay{disk: checkout.Tree, dir: dir, files: map[string]string{}}
	if err := o.apply(p.Earlier); err != nil {
		return nil, err
	}
	c := &change{uncommitted: append(checkout.Dirty(), slices.Sorted(maps.Keys(o.files))...)}
	if err := o.copy(p.Copies); err != nil {
		return nil, err
	}
	before := maps.Clone(o.files)
	if err := o.apply(p.Steps); err != nil {
		return nil, err
	}
	c.base = &side{name: "before the change", graph: p.Before, version: &scratch.Version{Files: before}}
	c.head = &side{name: "after the change", graph: p.After, version: &scratch.Version{Files: o.files}}
	for _, name := range slices.Sorted(maps.Keys(o.files)) {
		if from, ok := before[name]; !ok || from != o.files[name] {
			c.paths = append(c.paths, name)
		}
	}
	return c, nil
}

// overlay follows a plan's steps, in the form that scratch.Version takes.
type overlay struct {
	disk    *tree.Tree
	dir     string
	files   map[string]string
	written int
}

// source gives the file on disk that holds what name does now, or "".
func (o *overlay) source(name string) string {
	if from, ok := o.files[name]; ok {
		return from
	}
	return o.disk.Abs(name)
}

func (o *overlay) apply(steps []plan.Step) (err error) {
	for _, step := range steps {
		// A step's changes happen at once, so a path may be vacated and filled in either order.
		vacated, filled := map[string]string{}, map[string]string{}
		for _, change := range step.Changes {
			origin := cmp.Or(change.From, change.Path)
			vacated[origin] = ""
			switch {
			case change.Delete:
			case change.KeepsContent():
				filled[change.Path] = o.source(origin)
			default:
				if filled[change.Path], err = o.write(change, o.source(origin)); err != nil {
					return err
				}
			}
		}
		maps.Copy(o.files, vacated)
		maps.Copy(o.files, filled)
	}
	return nil
}

func (o *overlay) copy(copies []inplace.Copy) (err error) {
	for _, c := range copies {
		o.files[c.To] = o.disk.Abs(c.From)
		if c.Link == "" {
			continue
		}
		if o.files[c.To], err = o.write(tree.Change{Link: c.Link}, ""); err != nil {
			return err
		}
	}
	return nil
}

// write gives new content a file, with the permissions of the one that it replaces.
func (o *overlay) write(change tree.Change, replaced string) (string, error) {
	o.written++
	name := filepath.Join(o.dir, strconv.Itoa(o.written))
	if change.Link != "" {
		return name, os.Symlink(filepath.FromSlash(change.Link), name)
	}
	mode := os.FileMode(0o666)
	if info, err := os.Lstat(replaced); err == nil && info.Mode().IsRegular() {
		mode = info.Mode().Perm()
	}
	return name, os.WriteFile(name, change.Data, mode)
}
