package deliver

import (
	"context"
	"errors"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/repo/deliver/inplace"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

// Options say how a plan is delivered.
type Options struct {
	// DryRun changes nothing, and gives the diff instead.
	DryRun bool
	// NoCommit edits the files in place.
	NoCommit bool
	// NoSwitch leaves HEAD where it is, unless Branch is the current branch.
	NoSwitch bool
	Branch   BranchName
	// Command regenerates the commits, and goes in their messages.
	Command string
	// Below puts the plan's first steps on stacked branches of their own. NoCommit ignores it.
	Below []Layer
	// Releases are the new versions of modules that the plan points to. They are published after every check and
	// before the plan, so that a failure in one repository leaves all as they were.
	Releases []*Release
}

// Result says what a delivery did, or in a dry run what it would do.
type Result struct {
	DryRun bool `json:"dry_run"`
	// Branch is empty when there was no work, and for an edit in place.
	Branch string `json:"branch,omitempty"`
	// Reused is set when the branch held this result already.
	Reused bool `json:"reused,omitempty"`
	// Switched is set when HEAD moved to the branch from elsewhere.
	Switched bool         `json:"switched,omitempty"`
	Commits  []Commit     `json:"commits"`
	Files    []FileChange `json:"files"`
	// Below has an entry for each layer. Their commits are the first of Commits.
	Below []Stacked `json:"-"`
	// Copies are the files outside version control that were copied to a new place.
	Copies   []inplace.Copy `json:"copies,omitempty"`
	Warnings diag.List      `json:"warnings,omitempty"`
	// Diff is set in a dry run.
	Diff string `json:"diff,omitempty"`
}

// FileChange is the net change to one file. Action is "added", "modified", "renamed" or "deleted".
type FileChange struct {
	Path   string `json:"path"`
	From   string `json:"from,omitempty"`
	Action string `json:"action"`
}

func fileChanges(outcomes []outcome) []FileChange {
	changes := make([]FileChange, len(outcomes))
	for i, o := range outcomes {
		switch o.origin {
		case "":
			changes[i] = FileChange{Path: o.path, Action: "added"}
		case o.path:
			changes[i] = FileChange{Path: o.path, Action: "modified"}
		default:
			changes[i] = FileChange{Path: o.path, From: o.origin, Action: "renamed"}
		}
		if o.path == "" {
			changes[i] = FileChange{Path: o.origin, Action: "deleted"}
		}
	}
	return changes
}

// delivery is one plan on its way into one checkout.
type delivery struct {
	*git.Checkout
	Options
	plan   plan.Plan
	disk   *inplace.Dir
	result Result
}

// Run carries out a plan that was made from c.Tree. On an error, nothing has changed. Unless it is a dry run,
// call Lock before the checkout is opened.
func Run(ctx context.Context, c *git.Checkout, p plan.Plan, options Options) (Result, error) {
	if git.Exists(journalPath(c.Place)) {
		return Result{}, errUnfinished
	}
	disk, err := inplace.Open(c.Root)
	if err != nil {
		return Result{}, err
	}
	defer disk.Close()
	d := &delivery{Checkout: c, Options: options, plan: p, disk: disk}
	d.result = Result{DryRun: options.DryRun, Commits: []Commit{}, Files: []FileChange{}}
	if options.NoCommit {
		err = d.inPlace(ctx)
	} else {
		err = d.onBranch(ctx)
	}
	if err != nil {
		return Result{}, err
	}
	if !options.DryRun {
		d.result.Warnings = append(d.result.Warnings, staleCaches(c.Root, d.result.Files)...)
	}
	if !options.DryRun && len(d.result.Commits) > 0 && !d.result.Reused {
		d.result.Warnings = append(d.result.Warnings, skippedHooks(ctx, c)...)
	}
	return d.result, nil
}

// perform publishes the releases and makes the journal's writes, all or none.
func (d *delivery) perform(ctx context.Context, j *journal) (err error) {
	for _, release := range d.Releases {
		undo, failed := release.Publish(ctx)
		if failed != nil {
			return failed
		}
		defer func() {
			if err != nil {
				err = errors.Join(err, undo())
			}
		}()
	}
	return d.write(ctx, j)
}

func (d *delivery) write(ctx context.Context, j *journal) error {
	j.Head, j.Ignored = d.Head(), d.ignoredAmong(j.Edit.Copies)
	if err := j.begin(ctx, d.Place); err != nil {
		return err
	}
	err := d.disk.Apply(ctx, j.Edit)
	if err == nil && j.Move != nil {
		err = j.Move.apply(ctx, j.repo())
	}
	ctx = context.WithoutCancel(ctx)
	if err != nil && !j.Move.arrived(ctx, j.repo()) {
		return errors.Join(err, j.undo(ctx, false))
	}
	d.result.Warnings = append(d.result.Warnings, keepIgnored(ctx, d.Place, j.Ignored)...)
	if j.Move != nil && j.Move.Checkout {
		d.result.Warnings = append(d.result.Warnings, leftovers(d.disk, d.result.Files)...)
	}
	return j.end()
}
