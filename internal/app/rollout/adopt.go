package rollout

import (
	"context"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/repo/clones"
	"github.com/tfrewire/tfrewire/internal/rewrite/adopt"
)

// adopts reports whether a rollout adopts the plain roots of an environment. Unasked, it leaves alone those that lie
// among units which were never plain: a root that makes the state bucket is often kept apart on purpose.
func (o Options) adopts(g *graph.Graph, e Environment) bool {
	if o.Adopt != nil {
		return *o.Adopt
	}
	units := unitsIn(g, e)
	return len(units) == 0 || slices.ContainsFunc(units, func(u *graph.Unit) bool { return u.Adopted() })
}

func unitsIn(g *graph.Graph, e Environment) []*graph.Unit {
	return slices.DeleteFunc(slices.Clone(g.Units), func(u *graph.Unit) bool {
		return u.Excluded || !tree.Within(e.Dir, u.Dir)
	})
}

// plainIn counts the units that an adoption makes in an environment, and the roots that it leaves there.
func plainIn(whole adopt.Result, e Environment) (units, left int) {
	for _, u := range whole.Units {
		if tree.Within(e.Dir, u.Dir) {
			units++
		}
	}
	for _, root := range whole.Left {
		if tree.Within(e.Dir, root.Root) {
			left++
		}
	}
	return units, left
}

// adopt is the first step of a turn. It gives the repository that the conversion starts from.
func (p *planner) adopt(ctx context.Context, turn *Turn) (*clones.View, error) {
	units, left := plainIn(p.whole, turn.Environment)
	if units+left == 0 || !p.adopts(p.view.Graph, turn.Environment) {
		return p.view, nil
	}
	options := adopt.Options{Dir: turn.Dir, OutsideGit: p.outsideGit}
	if tree.Within(turn.Dir, p.moving.Within) {
		options.Dir = p.moving.Within
	}
	adopted, err := parallel.Await(ctx, func() (adopt.Result, error) { return adopt.Plan(p.view.Graph, options) })
	if err != nil {
		return nil, err
	}
	turn.plan, turn.Diagnostics = adopted.Plan, adopted.Diagnostics
	turn.Adopted, turn.Left = adopted.Units, adopted.Left
	return p.view.After(ctx, adopted.Plan)
}

// adoptedFor gives the repository once a rollout has adopted what it would of these environments.
func (o Options) adoptedFor(g *graph.Graph, whole adopt.Result, environments []Environment) (*graph.Graph, error) {
	var dirs []string
	taken := 0
	for _, e := range environments {
		if units, _ := plainIn(whole, e); units > 0 && o.adopts(g, e) {
			dirs = append(dirs, e.Dir)
			taken += units
		}
	}
	switch taken {
	case 0:
		return g, nil
	case len(whole.Units):
		return whole.After, nil
	}
	part, err := adopt.Plan(g, adopt.Options{Only: dirs})
	return part.After, err
}
