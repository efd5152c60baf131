package git

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/inplace"
	"github.com/tfrewire/tfrewire/internal/plan"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// record puts the files and copies in the result, after the checks that every way of delivery shares.
func (d *delivery) record(outcomes []outcome, book *ledger) error {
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
	for _, c := range copies {
		if _, planned := book.files[c.To]; planned || book.dirs[c.To] {
			return occupied(c.To)
		}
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
	if len(d.status.hidden) == 0 {
		return nil
	}
	affected := map[string]bool{}
	for _, o := range outcomes {
		affected[o.path] = true
		if o.origin != "" && o.path != "" && path.Dir(o.origin) != path.Dir(o.path) {
			affected[path.Dir(o.origin)] = true
		}
	}
	missed := slices.DeleteFunc(slices.Clone(d.status.hidden), func(name string) bool {
		for name != "." && !affected[name] {
			name = path.Dir(name)
		}
		return name == "."
	})
	if len(missed) > 0 {
		return sparse(missed, "The plan was made without them, and changes their place.")
	}
	return nil
}

// copies gives the plan's copies file by file, since one may name a directory.
func (d *delivery) copies() ([]inplace.Copy, error) {
	var copies []inplace.Copy
	for _, c := range d.plan.Copies {
		if err := cmp.Or(checkPath(c.From), checkPath(c.To)); err != nil {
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
	top := d.place.abs(c.From)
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
		if asWritten := path.Join(path.Dir(c.To), c.Link); d.Tree.Stat(asWritten) == tree.Missing && planned.Stat(asWritten) == tree.Dir {
			continue // The directory that it names moves along.
		}
		copies[i].Link = tree.Rel(path.Dir(c.To), cmp.Or(moved[target], target))
	}
}

// ignoredAmong gives both paths of each copy whose original git ignores.
func (d *delivery) ignoredAmong(copies []inplace.Copy) (names []string) {
	for _, c := range copies {
		if d.Tree.Ignored(c.From) {
			names = append(names, c.From, c.To)
		}
	}
	return names
}

// ignoredNow gives those of the names that git ignores as the work tree stands, or none if it cannot say.
func (d *delivery) ignoredNow(ctx context.Context, names []string) []string {
	if !d.InGit() || len(names) == 0 {
		return nil
	}
	out, _ := d.place.repo().feed(ctx, terminated(names), "check-ignore", "-z", "--stdin")
	return records(string(out))
}

var patternEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?", "\r", "?")

// keepIgnored stops a move from offering a secret to the next `git add`: a pattern may name the old
// path only, or sit in a .gitignore that has moved away from the original.
func (d *delivery) keepIgnored(ctx context.Context, names []string) {
	ignored := d.ignoredNow(ctx, names)
	slices.Sort(ignored)
	exposed := slices.DeleteFunc(names, func(name string) bool {
		_, found := slices.BinarySearch(ignored, name)
		return found
	})
	if len(exposed) == 0 {
		return
	}
	done := "They were added to .git/info/exclude, which protects this clone only."
	if err := d.exclude(exposed); err != nil {
		done = "Take care not to commit them: " + err.Error() + "."
	}
	d.result.Warnings = append(d.result.Warnings, diag.Warnf("no-longer-ignored", "No .gitignore covers these files after the move",
		"%s\n%s Add them to a .gitignore.", listed(exposed), done))
}

func (d *delivery) exclude(names []string) error {
	text := "\n# Added by tfrewire: ignored files whose directory moved.\n"
	for _, name := range names {
		text += "/" + patternEscaper.Replace(name) + "\n"
	}
	dir := filepath.Join(d.place.commonDir, "info")
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(dir, "exclude"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
