package deliver

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/repo/deliver/inplace"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

// version is a file as a plan leaves it.
type version struct {
	// origin is the file's path before the plan, or "" for a new file.
	origin string
	mode   filemode.FileMode
	// data is the content or a link's target. It is nil while the file holds what its origin did.
	data []byte
}

// fileTracker follows files through the steps of a plan, and refuses a step that makes no sense.
type fileTracker struct {
	// before says what a path was at the start: filemode.Empty when nothing.
	before func(name string) filemode.FileMode
	// files holds the paths that a step touched. The zero version is a file that is gone.
	files map[string]version
	// dirs holds the directories above the files that were written.
	dirs map[string]bool
}

func newFileTracker(before func(string) filemode.FileMode) *fileTracker {
	return &fileTracker{before: before, files: map[string]version{}, dirs: map[string]bool{".": true}}
}

func (t *fileTracker) now(name string) version {
	if file, touched := t.files[name]; touched {
		return file
	}
	if mode := t.before(name); mode != filemode.Empty {
		return version{origin: name, mode: mode}
	}
	return version{}
}

// apply makes the changes at once, as tree.With does, and gives the new state of each path touched.
func (t *fileTracker) apply(changes []tree.Change) (map[string]version, error) {
	step := map[string]version{}
	for _, change := range changes {
		if err := cmp.Or(git.CheckPath(change.Path), git.CheckPath(cmp.Or(change.From, change.Path))); err != nil {
			return nil, err
		}
		if source := cmp.Or(change.From, change.Path); change.Delete || change.From != "" {
			if err := t.vacate(step, source); err != nil {
				return nil, err
			}
		}
	}
	for _, change := range changes {
		if !change.Delete {
			if err := t.write(step, change); err != nil {
				return nil, err
			}
		}
	}
	maps.Copy(t.files, step)
	for _, name := range slices.Sorted(maps.Keys(step)) {
		if err := t.checkDirs(name); err != nil {
			return nil, err
		}
	}
	return step, nil
}

func (t *fileTracker) vacate(step map[string]version, name string) error {
	if _, again := step[name]; again {
		return badPlan(name, "One step moves or deletes it twice.")
	}
	if !t.now(name).mode.IsFile() {
		return diag.Errorf("not-tracked", "Not a file of this repository",
			"The plan moves or deletes it, but it is missing, untracked, ignored or a submodule. "+
				"Commit the file first, or move it away.").In(name, 0)
	}
	step[name] = version{}
	return nil
}

func (t *fileTracker) write(step map[string]version, change tree.Change) error {
	earlier, touched := step[change.Path]
	file := t.now(cmp.Or(change.From, change.Path))
	switch occupant := t.now(change.Path); {
	case earlier.mode != filemode.Empty:
		return badPlan(change.Path, "One step writes it twice.")
	case touched && change.From == "":
		file = version{}
	case !touched && occupant.mode != filemode.Empty && (change.From != "" || !occupant.mode.IsFile()):
		return occupied(change.Path)
	}
	if change.Link != "" {
		file.mode, file.data = filemode.Symlink, []byte(change.Link)
	} else if !change.KeepsContent() {
		file.data = change.Data
		if file.data == nil {
			file.data = []byte{}
		}
		if change.Executable {
			file.mode = filemode.Executable
		} else if file.mode != filemode.Executable {
			file.mode = filemode.Regular
		}
	}
	step[change.Path] = file
	return nil
}

// checkDirs refuses a plan in which one path is a directory at one time, and a file or link at another.
func (t *fileTracker) checkDirs(name string) error {
	if t.dirs[name] {
		return occupied(name)
	}
	for dir := path.Dir(name); !t.dirs[dir]; dir = path.Dir(dir) {
		_, touched := t.files[dir]
		switch mode := t.before(dir); {
		case mode == filemode.Submodule:
			return diag.Errorf("other-repository", "The file belongs to another repository",
				"%s is a submodule or a nested repository. Run tfrewire there.", dir).In(name, 0)
		case touched || mode != filemode.Dir && mode != filemode.Empty:
			return inplace.Blocked(name, dir)
		}
		t.dirs[dir] = true
	}
	return nil
}

// outcome is the net change to one file over all steps. A deleted file has no path.
type outcome struct {
	path string
	version
}

// net gives what the steps amount to, in a fixed order.
func (t *fileTracker) net() []outcome {
	survives := map[string]bool{}
	for _, file := range t.files {
		survives[file.origin] = true
	}
	var net []outcome
	for _, name := range slices.Sorted(maps.Keys(t.files)) {
		file := t.files[name]
		if t.before(name) != filemode.Empty && !survives[name] {
			if file.mode != filemode.Empty && file.origin == "" {
				file.origin = name
			} else {
				net = append(net, outcome{version: version{origin: name}})
			}
		}
		if file.mode != filemode.Empty && (file.origin != name || file.data != nil) {
			net = append(net, outcome{name, file})
		}
	}
	return net
}

func occupied(name string) error {
	return diag.Errorf("path-taken", "Something is in the way",
		"The plan puts a file here, and would overwrite what is there now. "+
			"Move that away, or commit it if git does not track it yet.").In(name, 0)
}

func badPlan(name, cause string) error {
	return diag.Errorf("bad-plan", "The plan contradicts itself", "%s This is a bug in tfrewire.", cause).In(name, 0)
}
