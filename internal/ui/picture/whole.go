package picture

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/roots"
)

// Whole draws all the units, edges and modules of a repository, and judges no lookup. forecast is that of any scope.
func Whole(w *workspace.Workspace, forecast *workspace.Forecast) *Picture {
	// A scope that holds no plain root has no forecast, though a plain root elsewhere may read one of its units.
	if forecast == nil {
		forecast = plainRootsOf(w)
	}
	return New(w.Graph(), graph.Scope{}, workspace.Scan{Adoption: forecast})
}

// plainRootsOf gives as much of a forecast as a drawing needs. It is nil if adopt fails, of which the scan has warned.
func plainRootsOf(w *workspace.Workspace) *workspace.Forecast {
	adoption, err := w.TryAdoption()
	if err != nil || len(adoption.Units)+len(adoption.Left) == 0 {
		return nil
	}
	after := adoption.After
	var dirs []string
	for _, left := range adoption.Left {
		dirs = append(dirs, left.Root)
	}
	left := slices.DeleteFunc(after.PlainRoots(after.Options.Config, dirs...), func(root roots.Root) bool {
		return !slices.Contains(dirs, root.Dir)
	})
	return &workspace.Forecast{After: after, Left: adoption.Left, Plain: after.EvaluateAll(left)}
}

// within gives the picture with the rest of the repository around it, as units that are out of scope.
func (p *Picture) within(whole *Picture) *Picture {
	inScope := map[string]Unit{}
	for _, u := range p.Units {
		if u.inScope() {
			inScope[u.Dir] = u
		}
	}
	wide := *p
	wide.Edges = whole.Edges
	wide.Units = make([]Unit, len(whole.Units))
	for i, u := range whole.Units {
		if judged, ok := inScope[u.Dir]; ok {
			u = judged
		} else if u.inScope() {
			u = Unit{Dir: u.Dir, Environment: u.Environment, Module: u.Module, Region: u.Region, State: OutOfScope}
		}
		wide.Units[i] = u
	}
	// Only the lookups bring in a module that no unit reaches, and the whole picture has none.
	wide.Modules = slices.Concat(whole.Modules, p.Modules)
	slices.SortStableFunc(wide.Modules, inOrderOfDir)
	wide.Modules = slices.CompactFunc(wide.Modules, func(a, b Module) bool { return a.Dir == b.Dir })
	return &wide
}
