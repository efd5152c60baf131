package mend

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// Path is one that was written for the places before a move.
type Path struct {
	// Owner is the unit or the module that evaluates it, and Subject what it is for, such as dependency.db.
	Owner, Subject string
	Where          hcl.Range
	// Old is where it leads, and New where that which it meant is.
	Old, New string
	Move     Move

	site site
	// writtenIn is the directory that its unit or module had then.
	writtenIn string
	// leftAt is the place of a file that must come to the path, which is then right as it stands.
	leftAt string
}

// namesVacated reports whether the path is a dependency on the place that a unit has left.
func (p Path) namesVacated() bool { return p.site.wants == aUnit && p.writtenIn == p.site.base }

func stalePaths(g *graph.Graph, known places) []Path {
	if len(known.moves) == 0 && known.wentTo == nil {
		return nil
	}
	var stale []Path
	for _, s := range sitesOf(g) {
		if s.isServedBy(g.Tree, s.target(g.Tree, s.base)) {
			continue
		}
		if found, ok := known.meaning(g.Tree, s); ok {
			stale = append(stale, found)
		}
	}
	return stale
}

// mendPaths mends one file at a time, and looks again after each: an include that is found brings more paths.
func (r *Result) mendPaths(known places, leaving string) error {
	waits := func(p Path) bool { return leaving != "" && tree.Within(leaving, p.Owner) && p.namesVacated() }
	refused := map[string]bool{}
	for {
		r.Left = stalePaths(r.After, known)
		next := slices.IndexFunc(r.Left, func(p Path) bool { return !refused[p.site.file.Path] && !waits(p) })
		if next < 0 {
			return nil
		}
		file := r.Left[next].site.file.Path
		inFile := slices.DeleteFunc(r.Left, func(p Path) bool { return p.site.file.Path != file || waits(p) })
		d := draft.New(r.After)
		edited := editPaths(d, inFile)
		trial, err := d.Try(compare.Expect{})
		if err != nil {
			return err
		}
		if len(trial.Changes) == 0 || !mendsOnly(r.After, trial, edited) {
			refused[file] = true
			continue
		}
		r.Paths = append(r.Paths, edited...)
		r.take(trial)
	}
}

// editPaths edits the paths of one file, and gives those for which it could.
func editPaths(d *draft.Draft, stale []Path) []Path {
	g := d.Graph()
	var edited []Path
	done := map[hcl.Range]bool{}
	for _, p := range stale {
		if p.leftAt != "" {
			d.Rename(p.leftAt, p.New)
			edited = append(edited, p)
			continue
		}
		change, ok := respell(g.Tree, p)
		file, err := g.Tree.Resolve(p.site.file.Path)
		if !ok || err != nil || !emit.MayEdit(g, file) {
			continue
		}
		// Each unit that includes the file asks for the same edit, or else the proof fails.
		if !done[change.where] {
			done[change.where] = true
			d.File(file).Replace(change.where, change.text)
		}
		edited = append(edited, p)
	}
	return edited
}

// mendsOnly reports whether each path now leads to its place, no state has changed its own, and no unit differs
// besides those that were broken.
func mendsOnly(before *graph.Graph, trial *draft.Trial, mended []Path) bool {
	after := trial.After
	sites := sitesOf(after)
	broken := map[string]bool{}
	for _, p := range mended {
		arrives := slices.ContainsFunc(sites, func(s site) bool {
			return s.owner == p.Owner && s.file.Path == p.site.file.Path && s.target(after.Tree, s.base) == p.New
		})
		if !arrives {
			return false
		}
		broken[p.Owner] = true
		for _, dir := range before.Above(p.Owner) {
			broken[dir] = broken[dir] || p.site.isCall
		}
		was, now := before.Unit(p.Owner), after.Unit(p.Owner)
		hadState := was != nil && !was.Stateless && len(was.Problems) == 0 && was.Inspected()
		if hadState && (now == nil || now.Location != was.Location) {
			return false
		}
	}
	return !slices.ContainsFunc(trial.Differences, func(d compare.Difference) bool {
		return d.Root != nil && d.Root.Role == graph.Terragrunt && !broken[d.Dir] && !broken[d.Root.ModuleDir()]
	})
}
