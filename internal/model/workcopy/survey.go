package workcopy

import (
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/memo"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// Surveyor surveys the roots of one tree. It is safe for concurrent use.
type Surveyor struct {
	files *tree.Tree
	sites memo.Map[*syntax.File, []site]
	// brokenLinks holds the answers of brokenLink, by directory.
	brokenLinks memo.Map[string, *Fault]
}

// NewSurveyor starts on a tree.
func NewSurveyor(files *tree.Tree) *Surveyor { return &Surveyor{files: files} }

// Survey is what one run of a root reads. It is for one goroutine.
type Survey struct {
	// Warnings are about what may differ in any copy, and cannot be seen.
	Warnings diag.List

	*Surveyor
	unit *graph.Unit
	// root is the directory of the code, where relative paths start.
	root     string
	reads    []read
	listings []listing
	archives []archive
	// faults are those of any copy.
	faults []Fault
	// seesPlace says that some code may compute a value from where it runs.
	seesPlace bool
	// planned holds what reaches a plan in the checkout. It is nil until it is needed.
	planned []argument
}

// read is a path that the copy must hold.
type read struct {
	path string
	// top is the highest directory that the way to it passes.
	top string
	// whole marks a directory whose hidden files count too, those that a build may add included.
	whole bool
	where hcl.Range
}

// Survey looks at the code that a root or a unit runs, with the variables that it is given.
func (s *Surveyor) Survey(u *graph.Unit) *Survey {
	survey := &Survey{Surveyor: s, unit: u, root: u.ModuleDir()}
	survey.readRoot()
	eachInstance(survey.start(nil), survey.readInstance)
	survey.Warnings = survey.Warnings.Sorted()
	return survey
}

// start begins an evaluation of its own, in a copy or with nil in the checkout.
func (s *Survey) start(place *module.Copy) *module.Instance {
	own := s.unit.Root.Run
	run := &module.Run{
		Loader:    own.Loader,
		Dir:       s.root,
		Workspace: own.Workspace,
		Vars:      own.Vars,
		Values:    own.Values,
		Copy:      place,
	}
	return run.Root(s.unit.Module)
}

// Smallest gives the least that a unit in dir must copy. Where no copy serves, it gives one that has Faults.
func (s *Survey) Smallest(dir string, added ...string) Copy {
	return s.Widened(Copy{Top: s.root, Root: s.root, Unit: dir, Added: added}, nil)
}

// Widened gives the least copy that serves the run, holds what c does, and includes some globs of the tree.
func (s *Survey) Widened(c Copy, globs []string) Copy {
	for _, glob := range globs {
		base, _ := doublestar.SplitPattern(glob)
		c.Top = above(c.Top, base)
	}
	for _, r := range s.reads {
		c.Top = above(c.Top, r.top)
	}
	c = s.placed(c)
	for _, glob := range globs {
		c.include(glob)
	}
	// Directories come first, since each may make the entries for its files needless.
	for _, r := range s.reads {
		if r.whole && !c.holdsAll(r) {
			c.include(r.glob(c))
		}
	}
	for _, r := range s.reads {
		if !c.holdsAll(r) {
			c.include(r.glob(c))
		}
	}
	slices.Sort(c.Include)
	c.Include = slices.Compact(c.Include)
	return c
}

// placed raises the top until the code cannot tell the copy's place from its own. It gives c if no top will do.
func (s *Survey) placed(c Copy) Copy {
	for _, cacheAtTop := range []bool{false, true} {
		// basename(dirname(path.cwd)) needs two names of the checkout below the top.
		for higher := c; ; higher.Top = path.Dir(higher.Top) {
			// split("eu-west-1", path.cwd)[1] needs a path that has the name once. The unit's own cache repeats it.
			if cacheAtTop {
				higher.Cache = path.Join(higher.Top, tree.TerragruntCache)
			}
			if s.tellsPlace(higher) == nil {
				return higher
			}
			if higher.Top == "." {
				break
			}
		}
	}
	return c
}

func (c Copy) holdsAll(r read) bool {
	if !r.whole {
		return c.Holds(r.path)
	}
	return c.Holds(path.Join(r.path, ".hidden")) && c.Holds(path.Join(r.path, "any", ".hidden"))
}

func (r read) glob(c Copy) string {
	if r.whole && c.Holds(r.path) {
		return path.Join(r.path, "**", ".*")
	}
	return r.path
}
