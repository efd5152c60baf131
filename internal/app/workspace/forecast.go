package workspace

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/roots"
	"github.com/tfrewire/tfrewire/internal/rewrite/adopt"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert"
)

// Forecast is what adopt, and then convert, would do with the plain roots in scope. Its JSON is a contract.
type Forecast struct {
	Units []adopt.Unit `json:"units"`
	Left  []adopt.Left `json:"left"`
	// Lookups are those of the new units, and those of the roots that are left.
	Lookups []convert.Row `json:"lookups"`
	Summary Summary       `json:"summary"`
	// Freed counts the lookups of today's units that convert once their producers are adopted.
	Freed int `json:"freed"`

	// After is the repository once it is adopted, and Plain the runs of the roots that are left.
	After *graph.Graph  `json:"-"`
	Plain []*graph.Unit `json:"-"`
}

// Roots counts the plain roots that would be adopted.
func (f *Forecast) Roots() int {
	dirs := map[string]bool{}
	for _, u := range f.Units {
		dirs[u.Root] = true
	}
	return len(dirs)
}

// LeftRoot says why the root in dir would be left, or gives nil.
func (f *Forecast) LeftRoot(dir string) *adopt.Left {
	if i := slices.IndexFunc(f.Left, func(left adopt.Left) bool { return left.Root == dir }); i >= 0 {
		return &f.Left[i]
	}
	return nil
}

// Gain counts the lookups that only an adoption lets convert take.
func (f *Forecast) Gain() int { return f.Summary.Convertible + f.Summary.Unused + f.Freed }

// TryAdoption plans to adopt the whole repository, whatever Dir is, since a producer may lie anywhere. It costs
// nothing where there is no sign of a plain root.
func (w *Workspace) TryAdoption() (adopt.Result, error) {
	if !mayHavePlainRoots(w.Graph()) {
		return adopt.Result{After: w.Graph()}, nil
	}
	return adopt.Plan(w.Graph(), adopt.Options{OutsideGit: !w.checkout.InGit()})
}

func mayHavePlainRoots(g *graph.Graph) bool {
	if len(g.Units) == 0 || len(g.Options.Config.Adopts) > 0 {
		return true
	}
	return slices.ContainsFunc(g.Roots, func(u *graph.Unit) bool {
		// In a fresh clone, a lookup is the only sign of a root with a local state.
		for lookup := range u.Lookups() {
			if lookup.Producer == nil && lookup.Location.Backend == "local" {
				return true
			}
		}
		return u.Role == graph.Plain || u.Role == graph.Caller && len(u.Reaches) > 0 && u.Module.HasProvider()
	})
}

// mayGainByAdoption reports whether any lookup may lack a unit, or a producer that is one.
func mayGainByAdoption(g *graph.Graph) bool {
	if len(g.Units) == 0 || len(g.Options.Config.Adopts) > 0 {
		return true
	}
	return slices.ContainsFunc(g.Roots, func(u *graph.Unit) bool {
		for lookup := range u.AllLookups() {
			if u.Role != graph.Terragrunt || lookup.Producer == nil {
				return true
			}
		}
		return false
	})
}

// adoptionFailed is the warning that takes the place of a forecast, since a scan ends well whatever it finds.
func adoptionFailed(err error) diag.Diagnostic {
	if problem, ok := errors.AsType[diag.Diagnostic](err); ok {
		return problem.With(diag.Warning)
	}
	return diag.Warnf("adopt", "It is not known what adopt would do", "%v", err)
}

// forecast judges the lookups as an adoption leaves them, and marks the rows of today that it accounts for. It gives
// nil where no plain root is in scope, and none is read.
func forecast(adoption adopt.Result, options convert.Options, today []convert.Row) *Forecast {
	if len(adoption.Units)+len(adoption.Left) == 0 {
		return nil
	}
	f := &Forecast{Units: []adopt.Unit{}, Left: []adopt.Left{}, Lookups: []convert.Row{}, After: adoption.After}
	f.addAdopted(adoption.Units, options, today)
	f.addLeft(adoption.Left, options.Scope)
	if len(f.Units)+len(f.Left)+f.Freed == 0 {
		return nil
	}
	f.takeOver(today)
	slices.SortStableFunc(f.Lookups, func(a, b convert.Row) int {
		return cmp.Or(cmp.Compare(a.Root, b.Root), cmp.Compare(a.Unit, b.Unit))
	})
	f.Summary = countRows(f.Lookups)
	f.Summary.Units = len(f.Units)
	return f
}

func (f *Forecast) addAdopted(units []adopt.Unit, options convert.Options, today []convert.Row) {
	if len(units) == 0 {
		return
	}
	rootOf := map[string]string{}
	for _, u := range units {
		rootOf[u.Dir] = u.Root
		if adopted := f.After.Unit(u.Dir); adopted != nil && options.Scope.Has(adopted) {
			f.Units = append(f.Units, u)
		}
	}
	wasKept := map[[2]string]bool{}
	for _, row := range today {
		wasKept[[2]string{row.Unit, row.Address}] = row.Status == convert.Kept
	}
	for _, row := range convert.Analyse(f.After, options).Rows() {
		if row.Root = rootOf[row.Unit]; row.Root != "" {
			// Nothing orders plain roots, so there is no declaration to miss.
			row.Undeclared = false
			f.Lookups = append(f.Lookups, row)
		} else if row.Status == convert.Convertible && wasKept[[2]string{row.Unit, row.Address}] {
			f.Freed++
		}
	}
}

func (f *Forecast) addLeft(left []adopt.Left, scope graph.Scope) {
	if len(left) == 0 {
		return
	}
	reasons := map[string]adopt.Left{}
	var dirs []string
	for _, root := range left {
		reasons[root.Root] = root
		dirs = append(dirs, root.Root)
	}
	plain := slices.DeleteFunc(f.After.PlainRoots(f.After.Options.Config, dirs...), func(root roots.Root) bool {
		return reasons[root.Dir].Root == ""
	})
	f.Plain = f.After.EvaluateAll(plain)
	inScope := map[string]bool{}
	listed := map[convert.Row]bool{}
	for _, u := range f.Plain {
		if !scope.Has(u) {
			continue
		}
		inScope[u.Dir] = true
		for _, row := range convert.PlainRows(u, scope, reasons[u.Dir].Detail) {
			row.Root, row.Undeclared = u.Dir, false
			if row.Reason == convert.PlainRoot && !row.Accepted {
				row.Config = cmp.Or(reasons[u.Dir].Config, row.Config)
			}
			// Several runs of a root may read one state.
			if !listed[row] {
				listed[row] = true
				f.Lookups = append(f.Lookups, row)
			}
		}
	}
	f.Left = slices.DeleteFunc(slices.Clone(left), func(root adopt.Left) bool { return !inScope[root.Root] })
}

// takeOver names a root in each row of today that has no unit, and whose block the forecast lists.
func (f *Forecast) takeOver(today []convert.Row) {
	rootOf := map[place]string{}
	for _, row := range slices.Backward(f.Lookups) {
		rootOf[placeOf(row)] = row.Root
	}
	for i, row := range today {
		if row.Unit == "" {
			today[i].Root = rootOf[placeOf(row)]
		}
	}
}
