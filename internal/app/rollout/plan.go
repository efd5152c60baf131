package rollout

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfrewire/tfrewire/internal/app/release"
	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/types/typefile"
	"github.com/tfrewire/tfrewire/internal/repo/clones"
	"github.com/tfrewire/tfrewire/internal/repo/deliver"
	"github.com/tfrewire/tfrewire/internal/rewrite/adopt"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert"
	"github.com/tfrewire/tfrewire/internal/rewrite/relocate"
)

// planner carries the repository from one environment to the next, in memory.
type planner struct {
	Options
	view *clones.View
	// whole is the adoption of every plain root, which says where environments are that have no unit yet.
	whole      adopt.Result
	outsideGit bool
	// converting and moving are narrowed to each environment in turn. moving.Within narrows the whole rollout.
	converting convert.Options
	moving     relocate.Options
	releasing  deliver.ReleaseOptions
}

func newPlanner(
	ctx context.Context, w *workspace.Workspace, options Options, write workspace.WriteOptions,
) (*planner, error) {
	p := &planner{Options: options, view: w.View(), outsideGit: !w.Checkout().InGit()}
	p.moving = w.ResolveRelocate(workspace.RelocateOptions{GlobalDir: options.GlobalDir, WireRegion: options.WireRegion})
	var err error
	if p.whole, err = w.TryAdoption(); err != nil {
		return nil, err
	}
	p.converting, p.releasing, err = w.ResolveConvert(ctx, options.Convert, write)
	return p, err
}

// plan works out every environment on the way. Unless it is a dry run, it publishes the new versions of modules,
// which later environments and real plans fetch. Call unpublish on the result, for those that were not delivered.
func (p *planner) plan(ctx context.Context) (*Rollout, error) {
	environments, err := route(p.view.Graph, p.whole, p.moving.Within, p.Through)
	if err != nil {
		return nil, err
	}
	r := &Rollout{}
	for _, e := range environments {
		turn := &Turn{
			Environment: e,
			Outcome:     Unchanged,
			Commits:     []deliver.Commit{},
			Moves:       []relocate.Move{},
			Kept:        []convert.Row{},
			Diagnostics: diag.List{},
			before:      p.view.Graph,
		}
		r.Turns = append(r.Turns, turn)
		if err := p.fill(ctx, turn); err != nil {
			return nil, errors.Join(fmt.Errorf("%s: %w", e.Name, err), r.unpublish())
		}
		if !p.NoRelocate {
			turn.Diagnostics = append(turn.Diagnostics, missingRegions(p.view.Graph, e)...)
		}
		if p.Next && turn.HasWork() {
			break
		}
	}
	return r, nil
}

func (p *planner) fill(ctx context.Context, turn *Turn) error {
	turn.command = p.Command(turn.Name)
	adopted, err := p.adopt(ctx, turn)
	if err != nil {
		return err
	}
	if len(unitsIn(adopted.Graph, turn.Environment)) == 0 {
		turn.Diagnostics = append(turn.Diagnostics, diag.Warnf("still-plain", turn.Name+" has no unit",
			"Its roots are all still plain, so there is nothing to convert or to move.").With(diag.Note))
		turn.Summary.Reasons = map[graph.Reason]int{}
		return nil
	}
	converted, err := p.convert(ctx, adopted, turn)
	if err == nil && !p.NoRelocate {
		err = p.relocate(ctx, converted, turn)
	}
	if err != nil || !turn.HasWork() {
		return err
	}
	turn.Outcome = Unverified
	for i := range turn.plan.Steps {
		turn.plan.Steps[i].Body += "\n\nPart of the rollout of " + turn.Dir + "."
		turn.plan.Steps[i].Rollout = turn.Dir
	}
	if err := p.publish(ctx, turn); err != nil {
		return err
	}
	if err := p.advance(ctx, turn.plan); err != nil {
		return err
	}
	turn.after = p.view.Graph
	return nil
}

func (p *planner) convert(ctx context.Context, view *clones.View, turn *Turn) (converted *graph.Graph, err error) {
	options, releaseOptions := p.converting, p.releasing
	if options.Scope, err = view.Graph.Scope(p.moving.Within, []string{turn.Dir}, nil); err != nil {
		return nil, err
	}
	// An earlier environment's move has renamed its units in the record.
	if options.Types.Recorded, err = typefile.Read(view.Graph.Tree); err != nil {
		return nil, err
	}
	releaseOptions.Command = turn.command
	conversion, err := release.Convert(ctx, view, options, releaseOptions)
	if err != nil {
		return nil, err
	}
	turn.plan, turn.releases = plan.Join(turn.plan, conversion.Plan), conversion.Releases
	turn.noteConversion(view.Graph, options.Scope, conversion.Result)
	return conversion.After, nil
}

func (p *planner) relocate(ctx context.Context, converted *graph.Graph, turn *Turn) error {
	options := p.moving
	options.Environment = turn.Dir
	moved, err := parallel.Await(ctx, func() (relocate.Result, error) {
		return workspace.PlanRelocation(converted, options, p.FixReferences)
	})
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		return errors.Join(err, diag.Errorf("rollout", "The units of "+turn.Name+" cannot move yet",
			"A rollout takes region, global and place from the environment's block in %s. "+
				"To convert without moving, pass --no-relocate.", config.FileName).With(diag.Note))
	}
	turn.plan = plan.Join(turn.plan, moved.Plan)
	turn.Values, turn.FixedReferences = moved.Values, moved.FixedReferences
	turn.Moves, turn.IgnoredReads, turn.Mentions = moved.Moves, moved.Ignored, moved.Mentions
	turn.Diagnostics = append(turn.Diagnostics, moved.Diagnostics...).Sorted()
	return nil
}

func (p *planner) publish(ctx context.Context, turn *Turn) error {
	if p.releasing.DryRun {
		return nil
	}
	for _, release := range turn.releases {
		undo, err := release.Publish(ctx)
		if err != nil {
			return err
		}
		turn.unpublish = append(turn.unpublish, undo)
	}
	return nil
}

// advance evaluates the repository as a plan leaves it.
func (p *planner) advance(ctx context.Context, done plan.Plan) error {
	view, err := p.view.After(ctx, done)
	if err != nil {
		return err
	}
	p.view, err = view.Remount(ctx)
	return err
}
