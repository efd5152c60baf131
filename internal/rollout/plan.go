package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfrewire/tfrewire/internal/config"
	"github.com/tfrewire/tfrewire/internal/convert"
	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/git"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/parallel"
	"github.com/tfrewire/tfrewire/internal/pinned"
	"github.com/tfrewire/tfrewire/internal/plan"
	"github.com/tfrewire/tfrewire/internal/relocate"
	"github.com/tfrewire/tfrewire/internal/tree"
	"github.com/tfrewire/tfrewire/internal/typefile"
)

// Options say how far a rollout goes, and how each environment is converted and relocated.
type Options struct {
	// Through names the last environment. Empty means the last of the config.
	Through string
	// Next stops after the first environment that has work.
	Next       bool
	NoRelocate bool
	// Convert and Relocate are narrowed to each environment in turn. Relocate.Within narrows the whole rollout.
	Convert  convert.Options
	Relocate relocate.Options
	// Pinned is the map that loaded the graph, and Release says how its modules get new versions.
	Pinned  *pinned.Map
	Release git.ReleaseOptions
	// Command spells the command that takes a rollout through the named environment.
	Command func(environment string) string
}

// planner carries the repository from one environment to the next, in memory.
type planner struct {
	Options
	graph *graph.Graph
	// files is the graph's tree without the pinned modules that are laid over it.
	files *tree.Tree
}

// Plan works out every environment on the way. files is the checkout's tree, which g evaluates. Unless it is a
// dry run, it publishes the new versions of pinned modules, which later environments and real plans fetch. Call
// Close on the result, which takes back those that were not delivered.
func Plan(ctx context.Context, g *graph.Graph, files *tree.Tree, options Options) (*Rollout, error) {
	environments, err := route(g, options.Relocate.Within, options.Through)
	if err != nil {
		return nil, err
	}
	r, p := &Rollout{}, &planner{options, g, files}
	for _, e := range environments {
		leg := &Leg{Environment: e, Outcome: Unchanged, Commits: []git.Commit{}, Moves: []relocate.Move{}, before: p.graph}
		r.Legs = append(r.Legs, leg)
		if err := p.fill(ctx, leg); err != nil {
			return nil, errors.Join(fmt.Errorf("%s: %w", e.Name, err), r.Close())
		}
		if options.Next && leg.hasWork() {
			break
		}
	}
	return r, nil
}

func (p *planner) fill(ctx context.Context, leg *Leg) error {
	leg.command = p.Command(leg.Name)
	converted, err := p.convert(ctx, leg)
	if err == nil && !p.NoRelocate {
		err = p.relocate(ctx, converted, leg)
	}
	if err != nil || !leg.hasWork() {
		return err
	}
	leg.Outcome = Unverified
	for i := range leg.plan.Steps {
		leg.plan.Steps[i].Body += "\n\n" + mark(leg.Environment)
	}
	if err := p.publish(ctx, leg); err != nil {
		return err
	}
	err = p.advance(ctx, leg.plan)
	leg.after = p.graph
	return err
}

func (p *planner) convert(ctx context.Context, leg *Leg) (converted *graph.Graph, err error) {
	options, release := p.Convert, p.Release
	if options.Scope, err = p.graph.Scope(p.Relocate.Within, []string{leg.Dir}, nil); err != nil {
		return nil, err
	}
	// An earlier environment's move has renamed its units in the record.
	if options.Types.Recorded, err = typefile.Read(p.graph.Tree); err != nil {
		return nil, err
	}
	release.Command = leg.command
	conversion, err := p.Pinned.Convert(ctx, p.graph, options, release)
	if err != nil {
		return nil, err
	}
	leg.plan, leg.releases = conversion.Plan, conversion.Releases
	leg.noteConversion(p.graph, options.Scope, conversion.Result)
	return conversion.After, nil
}

func (p *planner) relocate(ctx context.Context, converted *graph.Graph, leg *Leg) error {
	options := p.Relocate
	options.Environment = leg.Dir
	moved, err := parallel.Await(ctx, func() (relocate.Result, error) { return relocate.Plan(converted, options) })
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		return errors.Join(err, diag.Errorf("rollout", "The units of "+leg.Name+" cannot move yet",
			"A rollout takes region, global and place from the environment's block in %s. To convert without moving, pass --no-relocate.", config.FileName).With(diag.Note))
	}
	leg.plan = join(leg.plan, moved.Plan)
	leg.Moves, leg.IgnoredReads, leg.Mentions = moved.Moves, moved.Ignored, moved.Mentions
	leg.Diagnostics = append(leg.Diagnostics, moved.Diagnostics...).Sorted()
	return nil
}

func (p *planner) publish(ctx context.Context, leg *Leg) error {
	if p.Release.DryRun {
		return nil
	}
	for _, release := range leg.releases {
		undo, err := release.Publish(ctx)
		if err != nil {
			return err
		}
		leg.unpublish = append(leg.unpublish, undo)
	}
	return nil
}

// advance evaluates the repository as a plan leaves it.
func (p *planner) advance(ctx context.Context, done plan.Plan) (err error) {
	copies := map[string]string{}
	for _, c := range done.Copies {
		copies[c.From] = c.To
	}
	p.files = p.files.WithCopies(copies)
	options, reconfigured := p.graph.Options, false
	for _, step := range done.Steps {
		p.files = p.files.With(step.Changes)
		// A move repairs the config's paths too.
		if i := slices.IndexFunc(step.Changes, func(change tree.Change) bool { return change.Path == p.Relocate.ConfigFile }); i >= 0 {
			if options.Config, err = config.Parse(p.Relocate.ConfigFile, step.Changes[i].Data); err != nil {
				return err
			}
			reconfigured = true
		}
	}
	switch {
	case options.Mounted != nil:
		p.graph, err = p.Pinned.Load(ctx, p.files, options)
	case reconfigured:
		p.graph = p.graph.ReloadWith(p.files, options)
	default:
		p.graph = p.graph.Reload(p.files)
	}
	return err
}

func join(first, second plan.Plan) plan.Plan {
	return plan.Plan{Steps: slices.Concat(first.Steps, second.Steps), Copies: slices.Concat(first.Copies, second.Copies)}
}
