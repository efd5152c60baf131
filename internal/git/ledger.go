package git

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/inplace"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// version is a file as a plan leaves it.
type version struct {
	// origin is the file's path before the plan, or "" for a new file.
	origin string
	mode   filemode.FileMode
	// data is the content or a link's target. It is nil while the file holds what its origin did.
	data []byte
}

// ledger follows files through the steps of a plan, and refuses a step that makes no sense.
type ledger struct {
	// before says what a path was at the start: filemode.Empty when nothing.
	before func(name string) filemode.FileMode
	// files holds the paths that a step touched. The zero version is a file that is gone.
	files map[string]version
	// dirs holds the directories above the files that were written.
	dirs map[string]bool
}

func newLedger(before func(string) filemode.FileMode) *ledger {
	return &ledger{before: before, files: map[string]version{}, dirs: map[string]bool{".": true}}
}

func (l *ledger) now(name string) version {
	if file, touched := l.files[name]; touched {
		return file
	}
	if mode := l.before(name); mode != filemode.Empty {
		return version{origin: name, mode: mode}
	}
	return version{}
}

// apply makes the changes at once, as tree.With does, and gives the new state of each path touched.
func (l *ledger) apply(changes []tree.Change) (map[string]version, error) {
	step := map[string]version{}
	for _, change := range changes {
		if err := cmp.Or(checkPath(change.Path), checkPath(cmp.Or(change.From, change.Path))); err != nil {
			return nil, err
		}
		if source := cmp.Or(change.From, change.Path); change.Delete || change.From != "" {
			if err := l.vacate(step, source); err != nil {
				return nil, err
			}
		}
	}
	for _, change := range changes {
		if !change.Delete {
			if err := l.write(step, change); err != nil {
				return nil, err
			}
		}
	}
	maps.Copy(l.files, step)
	for _, name := range slices.Sorted(maps.Keys(step)) {
		if err := l.checkDirs(name); err != nil {
			return nil, err
		}
	}
	return step, nil
}

func (l *ledger) vacate(step map[string]version, name string) error {
	if _, again := step[name]; again {
		return badPlan(name, "One step moves or deletes it twice.")
	}
	if !l.now(name).mode.IsFile() {
		return diag.Errorf("not-tracked", "Not a file of this repository",
			"The plan moves or deletes it, but it is missing, untracked, ignored or a submodule. Commit the file first, or move it away.").In(name, 0)
	}
	step[name] = version{}
	return nil
}

func (l *ledger) write(step map[string]version, change tree.Change) error {
	earlier, touched := step[change.Path]
	file := l.now(cmp.Or(change.From, change.Path))
	switch occupant := l.now(change.Path); {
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
		if file.data = change.Data; file.data == nil {
			file.data = []byte{}
		}
		if file.mode != filemode.Executable {
			file.mode = filemode.Regular
		}
	}
	step[change.Path] = file
	return nil
}

// checkDirs refuses a plan in which one path is a directory at one time, and a file or link at another.
func (l *ledger) checkDirs(name string) error {
	if l.dirs[name] {
		return occupied(name)
	}
	for dir := path.Dir(name); !l.dirs[dir]; dir = path.Dir(dir) {
		_, touched := l.files[dir]
		switch mode := l.before(dir); {
		case mode == filemode.Submodule:
			return diag.Errorf("other-repository", "The file belongs to another repository",
				"%s is a submodule or a nested repository. Run tfrewire there.", dir).In(name, 0)
		case touched || mode != filemode.Dir && mode != filemode.Empty:
			return inplace.Blocked(name, dir)
		}
		l.dirs[dir] = true
	}
	return nil
}

// outcome is the net change to one file over all steps. A deleted file has no path.
type outcome struct {
	path string
	version
}

// net gives what the steps amount to, in a fixed order.
func (l *ledger) net() []outcome {
	survives := map[string]bool{}
	for _, file := range l.files {
		survives[file.origin] = true
	}
	var net []outcome
	for _, name := range slices.Sorted(maps.Keys(l.files)) {
		file := l.files[name]
		if l.before(name) != filemode.Empty && !survives[name] {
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

// checkPath refuses a path that leaves the work tree or enters git's own directory.
func checkPath(name string) error {
	valid := fs.ValidPath(strings.ToValidUTF8(name, "_")) && name != "." && !strings.Contains(name, "\x00")
	for part := range strings.SplitSeq(strings.ReplaceAll(name, `\`, "/"), "/") {
		valid = valid && part != ".." && !strings.EqualFold(strings.TrimRight(part, ". "), ".git") && !strings.EqualFold(part, "git~1")
	}
	if valid {
		return nil
	}
	return diag.Errorf("outside-repository", "The path is outside the repository",
		"tfrewire writes only below the repository's root, and never in .git. Run it in the repository that owns the file.").In(name, 0)
}

func occupied(name string) error {
	return diag.Errorf("path-taken", "Something is in the way",
		"The plan puts a file here, and would overwrite what is there now. Move that away, or commit it if git does not track it yet.").In(name, 0)
}

func badPlan(name, cause string) error {
	return diag.Errorf("bad-plan", "The plan contradicts itself", "%s This is a bug in tfrewire.", cause).In(name, 0)
}
