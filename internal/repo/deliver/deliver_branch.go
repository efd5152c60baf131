package deliver

import (
	"cmp"
	"context"
	"path"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/repo/deliver/inplace"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

func (d *delivery) onBranch(ctx context.Context) error {
	if _, err := d.Options.Branch.usable(); err != nil {
		return err
	}
	if err := d.RequireClean(); err != nil || d.plan.Empty() {
		return err
	}
	authorship := parallel.Start(func() (authorship, error) { return readAuthorship(ctx, d.Repo(), d.Command) })
	s, err := d.series(ctx)
	by, unknown := authorship()
	if err != nil || len(s.steps) == 0 {
		return err
	}
	if unknown != nil {
		return unknown
	}
	top, err := d.stack(ctx, s, by)
	if err != nil {
		return err
	}
	m, err := d.move(ctx, top)
	if err != nil {
		return err
	}
	d.result.Branch, d.result.Reused, d.result.Switched = m.Branch, m.Tip != "", m.Checkout && m.Branch != m.FromBranch
	var commits []Commit
	switch {
	case d.DryRun:
		commits = top.titles()
		d.result.Diff, err = s.diff(ctx, "")
	case d.result.Reused:
		commits, err = top.history(ctx, m.Tip)
	default:
		commits, err = top.commit(ctx, by)
	}
	d.result.Commits = append(d.result.Commits, commits...)
	if err != nil || d.DryRun {
		return err
	}
	m.Tip = commits[len(commits)-1].Hash
	return d.performStacked(ctx, &journal{Edit: inplace.Edit{Copies: d.result.Copies}, Move: m})
}

// series builds the plan's trees, and refuses what a commit or the switch to it would harm.
func (d *delivery) series(ctx context.Context) (*series, error) {
	s, err := newSeries(d.Snapshot(ctx))
	if err != nil {
		return nil, err
	}
	conv, err := d.converter(ctx, s.config, s.objects.base, d.plan.Steps)
	if err != nil {
		return nil, err
	}
	s.stored, s.onDisk = conv.stored, d.Tree.Read
	if err := s.build(d.plan.Steps); err != nil {
		return nil, err
	}
	outcomes := s.outcomes()
	for _, o := range outcomes {
		if err := cmp.Or(conv.check(o), d.checkUnwatched(o, conv), d.checkVacant(o, s.objects.base)); err != nil {
			return nil, err
		}
	}
	return s, d.record(outcomes, s.files)
}

// checkUnwatched keeps out of a commit the local changes that `git status` was told not to show.
func (d *delivery) checkUnwatched(o outcome, conv *converter) error {
	if !d.Unwatched(o.origin) {
		return nil
	}
	committed := conv.base.At(o.origin)
	content, err := d.disk.Read(o.origin)
	if err != nil {
		return err
	}
	if content == nil ||
		blobHash(conv.stored(o.origin, version{o.origin, committed.Mode, content.Data})) != committed.Hash {
		return git.Uncommitted([]string{o.origin})
	}
	return nil
}

// checkVacant refuses to put a file where an untracked or ignored one is, or behind one.
func (d *delivery) checkVacant(o outcome, base git.Listing) error {
	if o.path == "" || base.Mode(o.path) != filemode.Empty {
		return nil
	}
	if blocker := d.disk.Blocker(o.path); blocker != "" {
		return inplace.Blocked(o.path, blocker)
	}
	if d.disk.Lstat(o.path) != nil {
		return occupied(o.path)
	}
	for dir := path.Dir(o.path); dir != "."; dir = path.Dir(dir) {
		if d.IsOtherRepository(dir) {
			return occupied(o.path)
		}
	}
	return nil
}

// move decides where the commits go. Its tip is set when they are there already.
func (d *delivery) move(ctx context.Context, s *series) (*move, error) {
	m := &move{Base: d.Head(), FromBranch: d.Checkout.Branch(), Checkout: true}
	var err error
	m.Branch, err = d.Options.Branch.usable()
	if err == nil && m.Branch != m.FromBranch {
		m.Branch, m.Tip, err = s.chooseBranch(ctx, d.Options.Branch, d.reserved(), func(r ref) bool {
			return d.NoSwitch || !r.checkedOut
		})
		m.Create, m.Checkout = m.Tip == "", !d.NoSwitch
	}
	if err != nil {
		return nil, err
	}
	if lock := filepath.Join(d.GitDir, "index.lock"); m.Checkout && !vanishes(ctx, lock) {
		return nil, diag.Errorf("git-busy", "Another git process is at work",
			"%s exists. Wait for that process to end; if there is none, delete the file.", lock)
	}
	return m, nil
}
