package deliver

import (
	"cmp"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/repo/deliver/inplace"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

// record puts the files and copies in the result, after the checks that every way of delivery shares.
func (d *delivery) record(outcomes []outcome, tracker *fileTracker) error {
	if len(outcomes) == 0 {
		return nil
	}
	if err := d.checkHidden(outcomes); err != nil {
		return err
	}
	d.result.Files = fileChanges(outcomes)
	copies, err := d.copies()
	if err != nil {
		return err
	}
	sources := map[string]string{}
	for _, c := range copies {
		if sources[c.To] == c.From {
			continue
		}
		if _, planned := tracker.files[c.To]; planned || sources[c.To] != "" {
			return occupied(c.To)
		}
		if err := tracker.checkDirs(c.To); err != nil {
			return err
		}
		sources[c.To] = c.From
		if needed, err := d.disk.Needs(c); err != nil {
			return err
		} else if needed {
			d.result.Copies = append(d.result.Copies, c)
		}
	}
	return nil
}

// checkHidden refuses to write over a file that a sparse checkout hides, or to leave one behind in a move.
func (d *delivery) checkHidden(outcomes []outcome) error {
	if len(d.Hidden()) == 0 {
		return nil
	}
	affected := map[string]bool{}
	for _, o := range outcomes {
		affected[o.path] = true
		if o.origin != "" && o.path != "" && path.Dir(o.origin) != path.Dir(o.path) {
			affected[path.Dir(o.origin)] = true
		}
	}
	missed := slices.DeleteFunc(slices.Clone(d.Hidden()), func(name string) bool {
		for name != "." && !affected[name] {
			name = path.Dir(name)
		}
		return name == "."
	})
	if len(missed) > 0 {
		return git.Sparse(missed, "The plan was made without them, and changes their place.")
	}
	return nil
}

// copies gives the plan's copies file by file, since one may name a directory.
func (d *delivery) copies() ([]inplace.Copy, error) {
	var copies []inplace.Copy
	for _, c := range d.plan.Copies {
		if err := cmp.Or(git.CheckPath(c.From), git.CheckPath(c.To)); err != nil {
			return nil, err
		}
		found, err := d.expand(c)
		if err != nil {
			return nil, err
		}
		copies = append(copies, found...)
	}
	if slices.ContainsFunc(copies, func(c inplace.Copy) bool { return c.Link != "" }) {
		d.retarget(copies)
	}
	return copies, nil
}

func (d *delivery) expand(c plan.Copy) (copies []inplace.Copy, err error) {
	top := d.Abs(c.From)
	err = filepath.WalkDir(top, func(name string, found fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		below := filepath.ToSlash(strings.TrimPrefix(name, top))
		one := inplace.Copy{From: c.From + below, To: c.To + below}
		if found.Type()&fs.ModeSymlink != 0 {
			one.Link = d.Tree.Readlink(one.From)
		}
		if one.Link != "" || found.Type().IsRegular() {
			copies = append(copies, one)
		}
		return nil
	})
	return copies, err
}

// retarget keeps each copied link on the file that it named, wherever the plan puts that file.
func (d *delivery) retarget(copies []inplace.Copy) {
	moved := map[string]string{}
	for _, c := range copies {
		moved[c.From] = c.To
	}
	for _, file := range d.result.Files {
		if file.From != "" {
			moved[file.From] = file.Path
		}
	}
	planned := d.planned(d.plan.Steps)
	for i, c := range copies {
		if c.Link == "" || tree.IsAbs(c.Link) {
			continue
		}
		target := path.Join(path.Dir(c.From), c.Link)
		asWritten := path.Join(path.Dir(c.To), c.Link)
		if d.Tree.Stat(asWritten) == tree.Missing && planned.Stat(asWritten) == tree.Dir {
			continue // The directory that it names moves along.
		}
		copies[i].Link = tree.Rel(path.Dir(c.To), cmp.Or(moved[target], target))
	}
}
