package graph

import (
	"maps"
	"slices"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// otherWorkspace stands for any workspace but the one that a unit is evaluated in.
const otherWorkspace = "tfrewire-other"

// VariesWith reports whether a block could read other states if these variables of its unit had other values.
func (g *Graph) VariesWith(r *Reach, names []string) bool {
	run, changed := restarted(r.Unit), false
	run.Vars.Set = maps.Clone(run.Vars.Set)
	for _, name := range names {
		if r.Unit.Module.Variables()[name] != nil {
			run.Vars.Set[name] = unit.Assignment{Value: eval.Unknown(eval.Origin{Kind: eval.Variable, Name: name})}
			changed = true
		}
	}
	return changed && !slices.EqualFunc(r.Lookups, g.suppose(r, run), sameState)
}

// VariesWithWorkspace reports whether a block would read other states if its unit ran in another workspace.
func (g *Graph) VariesWithWorkspace(r *Reach) bool {
	return g.seesWorkspace(r) && !slices.EqualFunc(r.Lookups, g.inOtherWorkspace(r), sameState)
}

// workspaceChooses is VariesWithWorkspace, but for a lookup that only follows its producer into the workspace, as a
// dependency does:
//
//	workspace = terraform.workspace
func (g *Graph) workspaceChooses(r *Reach) bool {
	return g.seesWorkspace(r) && !slices.EqualFunc(r.Lookups, g.inOtherWorkspace(r), func(now, then *Lookup) bool {
		if sameState(now, then) || now.Producer == nil {
			return true
		}
		theirs := now.Producer.Backend
		theirs.Workspace = otherWorkspace
		location, _ := backend.Locate(g.Tree, theirs)
		return location.Same(then.Location)
	})
}

func (g *Graph) inOtherWorkspace(r *Reach) []*Lookup {
	run := restarted(r.Unit)
	run.Workspace = otherWorkspace
	return g.suppose(r, run)
}

func (g *Graph) seesWorkspace(r *Reach) bool {
	mentions := func(file *module.File) bool { return file.MayMention(".workspace") }
	for in := r.Instance; in != nil; in = in.Parent {
		if g.workspaceUsers.Get(in.Module, func() bool { return slices.ContainsFunc(in.Module.Files, mentions) }) {
			return true
		}
	}
	return false
}

// restarted gives a run like the unit's, with nothing evaluated yet.
func restarted(u *Unit) *module.Run {
	was := u.Root.Run
	return &module.Run{
		Loader: was.Loader, Dir: was.Dir, Start: was.Start,
		Workspace: was.Workspace, Vars: was.Vars, Values: was.Values,
	}
}

// suppose gives the lookups that a block would have in another run of its unit.
func (g *Graph) suppose(r *Reach, run *module.Run) []*Lookup {
	twin := *r.Unit
	twin.Reaches, twin.TFEReaches, twin.Cut, twin.emptyCalls = nil, nil, nil, nil
	g.visit(&twin, run.Root(twin.Module))
	for _, other := range twin.Reaches {
		if other.Address() == r.Address() {
			return other.Lookups
		}
	}
	return nil
}

func sameState(a, b *Lookup) bool { return a.Each.Key == b.Each.Key && a.Location == b.Location }
