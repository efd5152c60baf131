package workspace

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"

	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/repo/clones"
	"github.com/tfrewire/tfrewire/internal/repo/deliver"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

// WriteOptions say where a change goes.
type WriteOptions struct {
	// DryRun changes nothing, and gives the diff instead.
	DryRun bool
	// NoCommit edits the files in place.
	NoCommit bool
	// NoSwitch commits on the branch, and stays on the current one.
	NoSwitch bool
	// Branch replaces the change's own name for it.
	Branch string
	// Command makes the commits again, and goes in their messages.
	Command string
}

// Hold keeps other runs out of a checkout.
type Hold struct {
	// Recovered is set when a run had been killed, and what it left was cleared away.
	Recovered bool
	Release   func()
}

// Lock takes the checkout that holds dir, unless this is a dry run. Call it before Open, so that the plan is made
// from files that no other run is changing.
func Lock(ctx context.Context, dir string, write WriteOptions) (Hold, error) {
	if write.DryRun {
		return Hold{Release: func() {}}, nil
	}
	hold, err := deliver.Lock(ctx, dir)
	if err != nil {
		return Hold{}, err
	}
	return Hold{Recovered: hold.Recovered, Release: hold.Release}, nil
}

// RequireClean gives the reason why the checkout could take no commit, if write asks for one. A verb calls it
// before a part that takes long, or that uncommitted changes would shape.
func (w *Workspace) RequireClean(write WriteOptions) error {
	if write.NoCommit {
		return nil
	}
	return w.checkout.RequireClean()
}

// Change is a plan, and the checkout that it is for. It lets go of the graph, whose memory the delivery can use.
type Change struct {
	Plan plan.Plan
	// Branch is the name that is used where the caller gives none.
	Branch string
	// Below stacks branches under Branch, for the plan's first steps.
	Below []deliver.Layer
	// Releases are the new versions of modules that the plan points to. They are published with it, or not at all.
	Releases []*deliver.Release

	checkout *git.Checkout
	// released has the Releases mounted, which their clones cannot give yet. It is nil where there are none.
	released *clones.View
}

// NewChange makes a plan ready for delivery, by default on the given branch.
func (w *Workspace) NewChange(p plan.Plan, branch string) Change {
	return Change{Plan: p, Branch: branch, checkout: w.checkout}
}

// defaultBranch is tfrewire/VERB, followed by the names of the environments.
func defaultBranch(verb string, environments ...string) string {
	name := "tfrewire/" + verb
	for _, environment := range environments {
		name += "-" + path.Base(environment)
	}
	return name
}

// Delivered is what a delivery did, or in a dry run would do. Its JSON is a contract.
type Delivered struct {
	deliver.Result
	Releases []*deliver.Release `json:"releases,omitempty"`
	// From is the branch that was checked out before, or "" for none.
	From string `json:"-"`
}

// Deliver carries the change out, all of it or none. A dry run gives the diff of every repository.
func (c Change) Deliver(ctx context.Context, write WriteOptions) (Delivered, error) {
	result, err := c.run(ctx, write)
	if err != nil {
		return Delivered{}, err
	}
	done := Delivered{Result: result, From: c.checkout.Branch()}
	if len(result.Files) == 0 {
		// No unit points to the releases, so they were not published.
		return done, nil
	}
	done.Releases = c.Releases
	if !write.DryRun {
		return done, nil
	}
	for _, release := range c.Releases {
		patch, err := release.Diff(ctx, c.prefixOf(release))
		if err != nil {
			return Delivered{}, err
		}
		done.Diff += patch
	}
	return done, nil
}

// Rehearse meets whatever would refuse the delivery, and changes nothing. It gives no diff.
func (c Change) Rehearse(ctx context.Context, write WriteOptions) (deliver.Result, error) {
	write.DryRun = true
	result, err := c.run(ctx, write)
	result.Diff = ""
	return result, err
}

func (c Change) run(ctx context.Context, write WriteOptions) (deliver.Result, error) {
	return deliver.Run(ctx, c.checkout, c.Plan, deliver.Options{
		DryRun:   write.DryRun,
		NoCommit: write.NoCommit,
		NoSwitch: write.NoSwitch,
		Branch:   deliver.BranchName{Name: cmp.Or(write.Branch, c.Branch), Given: write.Branch != ""},
		Command:  write.Command,
		Below:    c.Below,
		Releases: c.Releases,
	})
}

// prefixOf gives the directory under which a diff shows a release: its clone, as seen from the checkout's root.
func (c Change) prefixOf(release *deliver.Release) string {
	if release.Dir == c.checkout.Root {
		// A module of this repository, at a ref. The files of that commit must not pass for those of the work tree.
		return fmt.Sprintf("@%.12s", release.Base)
	}
	return tree.Rel(filepath.ToSlash(c.checkout.Root), filepath.ToSlash(release.Dir))
}
