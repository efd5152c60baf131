package compare

import (
	"path"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// files accounts for every file that the step touches. A script, a template or a lock file can change a plan in ways
// that no evaluation sees, so it may only move.
func (s *step) files(changes []tree.Change) []Difference {
	var found []Difference
	differ := func(what, name string) {
		found = append(found, Difference{Subject: OfFile, What: what, Where: hcl.Range{Filename: name}})
	}
	evaluated := sync.OnceValue(s.evaluatedFiles)
	for _, change := range changes {
		former := change.Path
		if change.From != "" {
			former = change.From
		}
		base := path.Base(change.Path)
		switch {
		case change.From != "" && s.move.Path(change.From) != change.Path:
			differ("the place of "+change.From, change.From)
		case change.KeepsContent() || slices.Contains(s.expect.Files, change.Path) || s.inNewUnit(change.Path):
		case change.Link != "":
			if !s.linkFollows(former) {
				differ("where the link "+former+" leads", former)
			}
		case !syntax.IsTerraform(base) && !slices.Contains(unit.FileNames, base) && !evaluated()[former]:
			differ("the file "+former, former)
		}
	}
	if s.moving() {
		for _, name := range s.before.Tree.Files(".") {
			lost := s.move.Moves(name) && s.before.Tree.Tracked(name) && s.after.Tree.Lstat(s.move.Path(name)) == tree.Missing
			if lost && !slices.Contains(s.expect.Files, name) {
				differ("whether "+name+" moves with its directory", name)
			}
		}
	}
	return found
}

func (s *step) inNewUnit(name string) bool {
	return s.before.Tree.Lstat(name) == tree.Missing && slices.ContainsFunc(s.expect.NewUnits, func(dir string) bool {
		return tree.Within(dir, name)
	})
}

// linkFollows reports whether a link still leads to the file that it led to.
func (s *step) linkFollows(name string) bool {
	moved := s.move.Path(name)
	was := s.before.Tree.Join(path.Dir(name), s.before.Tree.Readlink(name))
	now := s.after.Tree.Join(path.Dir(moved), s.after.Tree.Readlink(moved))
	return s.before.Tree.Lstat(name) == tree.Link && s.move.Path(was) == now
}

// evaluatedFiles holds the files, besides code and units' own, whose whole meaning is compared: includes, configs
// that are read, var files, and those that a generate block writes out as code. Links are resolved.
func (s *step) evaluatedFiles() map[string]bool {
	files := map[string]bool{}
	for _, u := range s.before.Roots {
		for _, config := range u.Configs() {
			files[config.File.Path] = true
		}
		for _, name := range u.Vars.Files {
			files[name] = true
		}
		if u.Role != graph.Caller {
			for _, file := range codeOf(s.before, u).Files {
				files[file.Path] = true
			}
		}
	}
	for _, m := range s.before.Modules {
		for _, file := range m.Files {
			files[file.Path] = true
		}
	}
	resolved := make(map[string]bool, len(files))
	for name := range files {
		target, _ := s.before.Tree.Resolve(name)
		resolved[target] = true
	}
	return resolved
}
