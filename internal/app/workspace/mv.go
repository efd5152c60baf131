package workspace

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/memo"
	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	"github.com/tfrewire/tfrewire/internal/repo/deliver"
	"github.com/tfrewire/tfrewire/internal/rewrite/move"
	"github.com/tfrewire/tfrewire/internal/rewrite/mv"
)

// MoveOptions say what goes where.
type MoveOptions struct {
	// From and To start at the repository's root, or are absolute. If To is a directory, From goes into it.
	From, To string
	// Accept names the values that follow the move, such as inputs.unit.
	Accept []string
	// FixReferences also rewrites code owners and CI files.
	FixReferences bool
}

// MovedValues say what becomes of the values that are made of a moved directory's path.
type MovedValues = move.Values

// DirectoryMove is the planned move of one directory. Its JSON is a contract.
type DirectoryMove struct {
	mv.Result
	Change Change `json:"-"`
}

// Move plans to move a unit, a directory of units or a module, with the state keys pinned.
func (w *Workspace) Move(ctx context.Context, options MoveOptions) (DirectoryMove, error) {
	result, err := parallel.Await(ctx, func() (mv.Result, error) {
		return planMove(w.Graph(), options.FixReferences, mv.Options{
			From:        options.From,
			To:          options.To,
			Accept:      options.Accept,
			Destination: w.destinations(ctx),
			WentTo:      func(from, to string, hasUnits bool) bool { return w.wentTo(ctx, from, to, hasUnits) },
		})
	})
	if err != nil {
		return DirectoryMove{}, err
	}
	name := strings.Trim(notInBranch.ReplaceAllString(path.Base(result.To), "-"), "-")
	return DirectoryMove{Result: result, Change: w.NewChange(result.Plan, defaultBranch("mv", name))}, nil
}

// notInBranch matches what a directory's name may hold, and a branch's had better not.
var notInBranch = regexp.MustCompile(`[^\pL\pN_-]+`)

// wentTo reports whether the files that were last in from are in to. Where git cannot tell, they are not.
func (w *Workspace) wentTo(ctx context.Context, from, to string, hasUnits bool) bool {
	if !w.checkout.InGit() {
		// There is no history, and no record lists a module.
		return !hasUnits && w.Graph().Modules[to] != nil
	}
	last, err := w.checkout.Departure(ctx, from)
	if err != nil || len(last.Files) == 0 {
		return false
	}
	isLost := func(name string) bool {
		goesWhenIdle := path.Base(name) == pins.RecordFile || path.Base(name) == pins.OverrideFile
		return !goesWhenIdle && w.Graph().Tree.Lstat(path.Join(to, name)) == tree.Missing
	}
	if slices.ContainsFunc(last.Files, isLost) {
		return false
	}
	if !hasUnits {
		return true
	}
	// A unit that a plain `git mv` moved has no pin, and must not pass for done.
	if last.Commit == "" {
		return false
	}
	kind, err := deliver.KindOf(ctx, w.checkout, last.Commit)
	return err == nil && kind == plan.Move
}

// destinations gives a function that finds in history where a directory that is gone lies now, or else gives "".
func (w *Workspace) destinations(ctx context.Context) func(dir string) string {
	var known memo.Map[string, string]
	return func(dir string) string {
		return known.Get(dir, func() string { return w.destination(ctx, dir) })
	}
}

func (w *Workspace) destination(ctx context.Context, from string) string {
	files := w.Graph().Tree
	isGone := func(dir string) bool { return !slices.ContainsFunc(files.Files(dir), files.Tracked) }
	if !w.checkout.InGit() || !isGone(from) {
		return ""
	}
	to := from
	for seen := map[string]bool{}; isGone(to); {
		seen[to] = true
		next, err := w.checkout.Destination(ctx, to)
		if err != nil || next == "" || seen[next] {
			return ""
		}
		to = next
	}
	hasUnits := slices.ContainsFunc(w.Graph().Units, func(u *graph.Unit) bool { return tree.Within(to, u.Dir) })
	if !w.wentTo(ctx, from, to, hasUnits) {
		return ""
	}
	return to
}
