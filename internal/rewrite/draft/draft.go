package draft

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// Draft is a repository with the steps so far, and the edits of the step under way.
// The session edits, writes and deletes files.
type Draft struct {
	*edit.Session
	graph *graph.Graph
	plan  plan.Plan

	// renames gives the new paths of tracked files, and links the targets of symbolic links.
	renames, links map[string]string
	// copies gives the further paths of files that git does not track.
	copies map[string][]string
	// executables holds the copies of tracked files that may be run.
	executables map[string]bool
}

// New starts a draft with no steps.
func New(g *graph.Graph) *Draft {
	d := &Draft{}
	d.begin(g)
	return d
}

// begin starts a step, with no edits.
func (d *Draft) begin(g *graph.Graph) {
	d.graph = g
	d.Session = edit.NewSession(g.Tree, g.Syntax)
	d.renames = map[string]string{}
	d.links = map[string]string{}
	d.copies = map[string][]string{}
	d.executables = map[string]bool{}
}

// Graph is the repository as the last step left it.
func (d *Draft) Graph() *graph.Graph { return d.graph }

// Plan holds the steps so far.
func (d *Draft) Plan() plan.Plan { return d.plan }

// Rename moves a file or a link that git tracks.
func (d *Draft) Rename(from, to string) { d.renames[from] = to }

// Link makes name a symbolic link, or points the one that is there at another target.
func (d *Draft) Link(name, target string) { d.links[name] = target }

// Copy makes a second file, or link, like one that the step began with. The copy of a tracked file is committed,
// and can be edited after the next Flush. That of any other is made beside the commit, and never enters it.
func (d *Draft) Copy(from, to string) error {
	files := d.graph.Tree
	switch {
	case !files.Tracked(from):
		d.copies[from] = append(d.copies[from], to)
	case files.Lstat(from) == tree.Link:
		d.Link(to, files.Readlink(from))
	default:
		data, err := files.Read(from)
		if err != nil {
			return err
		}
		d.Write(to, data)
		d.executables[to] = files.Executable(from)
	}
	return nil
}

// Planned gives the checkout as the step under way would leave it, and the changes that its commit would hold.
func (d *Draft) Planned() (*tree.Tree, []tree.Change, error) {
	edits, err := d.Changes()
	if err != nil {
		return nil, nil, err
	}
	byPath := make(map[string]tree.Change, len(edits)+len(d.renames))
	for _, change := range edits {
		change.Executable = d.executables[change.Path] && !change.Delete
		byPath[change.Path] = change
	}
	var copiedLinks []tree.Change
	for name, target := range d.links {
		for _, to := range d.copies[name] {
			copiedLinks = append(copiedLinks, tree.Change{Path: to, Link: target})
		}
		if len(d.copies[name]) == 0 {
			byPath[name] = tree.Change{Path: name, Link: target}
		}
	}
	for from, to := range d.renames {
		if change := byPath[from]; !change.Delete {
			change.Path, change.From = to, from
			byPath[from] = change
		}
	}
	changes := slices.SortedFunc(maps.Values(byPath), func(a, b tree.Change) int { return strings.Compare(a.Path, b.Path) })

	files := withCopies(d.graph.Tree, d.copies)
	return files.With(slices.Concat(changes, copiedLinks)), changes, nil
}

// withCopies makes each file's first copy, and then its second, as a split gives one to each half.
func withCopies(files *tree.Tree, copies map[string][]string) *tree.Tree {
	for i := 0; ; i++ {
		round := map[string]string{}
		for from, paths := range copies {
			if i < len(paths) {
				round[from] = paths[i]
			}
		}
		if len(round) == 0 {
			return files
		}
		files = files.WithCopies(round)
	}
}
