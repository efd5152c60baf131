package deliver

import (
	"context"
	"errors"
	"slices"

	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/tfrewire/tfrewire/internal/repo/git"
)

// Layer is a run of a plan's steps that gets a branch of its own, below the branch of the rest.
type Layer struct {
	// Steps counts the steps after those of the layers before.
	Steps  int
	Branch BranchName
	// Command regenerates the layer's commits.
	Command string
}

// Stacked is what became of a Layer.
type Stacked struct {
	Branch  string
	Reused  bool
	Commits []Commit
}

func (s Stacked) tip() string { return s.Commits[len(s.Commits)-1].Hash }

// stack makes the commits of the layers, each on top of the one before, and gives the series that is left.
func (d *delivery) stack(ctx context.Context, whole *series, by authorship) (*series, error) {
	rest, end := *whole, 0
	for _, layer := range d.Below {
		end += layer.Steps
		cut := slices.IndexFunc(rest.steps, func(step builtStep) bool { return step.index >= end })
		if cut < 1 {
			return nil, badPlan("", "A branch of the stack would have no commit.")
		}
		own := rest
		own.steps, rest.steps, by.command = rest.steps[:cut], rest.steps[cut:], layer.Command
		made, err := d.layer(ctx, &own, layer.Branch, by)
		if err != nil {
			return nil, err
		}
		d.result.Below = append(d.result.Below, made)
		d.result.Commits = append(d.result.Commits, made.Commits...)
		rest.unborn = made.tip() == ""
		if !rest.unborn {
			rest.base = made.tip()
		}
	}
	return &rest, nil
}

func (d *delivery) layer(ctx context.Context, s *series, wanted BranchName, by authorship) (made Stacked, err error) {
	var tip string
	made.Branch, err = wanted.usable()
	if err == nil && !d.advances(made) {
		made.Branch, tip, err = s.chooseBranch(ctx, wanted, d.reserved(), func(ref) bool { return true })
	}
	made.Reused = tip != ""
	switch {
	case err != nil:
	case made.Reused:
		made.Commits, err = s.history(ctx, tip)
	case d.DryRun:
		made.Commits = s.titles()
	default:
		made.Commits, err = s.commit(ctx, by)
		// The next layer's pack need not repeat these objects.
		s.objects.storage = memory.NewStorage()
	}
	return made, err
}

// advances says that a layer goes onto the current branch, which can move once HEAD has left it.
func (d *delivery) advances(layer Stacked) bool {
	return layer.Branch == d.Checkout.Branch() && !d.NoSwitch
}

// reserved lists the branch names that this delivery has chosen and not yet created.
func (d *delivery) reserved() []string {
	names := reservedBy(d.Releases, d.CommonDir)
	for _, layer := range d.result.Below {
		names = append(names, layer.Branch)
	}
	return names
}

// performStacked is perform, with the branches of the layers: all are made, or none.
func (d *delivery) performStacked(ctx context.Context, j *journal) (err error) {
	// A git that is stopped while it moves a ref leaves the ref locked.
	repo, steady := d.Repo(), context.WithoutCancel(ctx)
	for _, layer := range d.result.Below {
		if layer.Reused || d.advances(layer) {
			continue
		}
		if err := repo.MoveRef(steady, git.Heads+layer.Branch, "", layer.tip()); err != nil {
			return err
		}
		defer func() {
			if err != nil {
				err = errors.Join(err, repo.DropRef(steady, git.Heads+layer.Branch, layer.tip()))
			}
		}()
	}
	if err := d.perform(ctx, j); err != nil {
		return err
	}
	if i := slices.IndexFunc(d.result.Below, d.advances); i >= 0 {
		return repo.MoveRef(steady, git.Heads+d.Checkout.Branch(), d.Head(), d.result.Below[i].tip())
	}
	return nil
}
