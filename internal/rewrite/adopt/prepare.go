package adopt

import (
	"cmp"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/model/engine"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/roots"
	"github.com/tfrewire/tfrewire/internal/model/workcopy"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// adoption is what becomes of one root.
type adoption struct {
	dir      string
	units    []newUnit
	shields  []workcopy.Shield
	warnings diag.List
	// left is set once the root is known not to be adopted.
	left *Left
}

// newUnit is the unit of one run.
type newUnit struct {
	run roots.Run
	// plain is the run, evaluated as Terraform alone has it.
	plain *graph.Unit
	copy  workcopy.Copy
	file  emit.AdoptedUnit
}

// going lists the roots that are not left.
func going(all []*adoption) []*adoption {
	return slices.DeleteFunc(slices.Clone(all), func(a *adoption) bool { return a.left != nil })
}

// prepare decides on each root by itself.
func prepare(g *graph.Graph, chosen []roots.Root) []*adoption {
	surveyor := workcopy.NewSurveyor(g.Tree)
	usual := usualEngine(g)
	return parallel.Map(chosen, func(root roots.Root) *adoption {
		a := &adoption{dir: root.Dir, left: refuseRoot(g, root)}
		program := cmp.Or(engine.Of(g.Tree, g.Modules[root.Dir]), usual)
		for _, run := range root.Runs {
			if a.left == nil {
				a.left = a.addUnit(g, surveyor, run, program)
			}
		}
		return a
	})
}

// addUnit plans the unit of a run, or says why there can be none.
func (a *adoption) addUnit(g *graph.Graph, surveyor *workcopy.Surveyor, run roots.Run, program engine.Engine) *Left {
	u := newUnit{run: run, plain: g.Evaluate(run)}
	if left := refuseRun(g, u); left != nil {
		return left
	}
	survey := surveyor.Survey(u.plain)
	u.copy = survey.Smallest(run.Dir, addedFiles(u)...)
	for _, fault := range survey.Faults(u.copy) {
		if fault.Shield == nil {
			return leave(Reason(fault.Reason), fault.Where, "%s %s", fault.Cause, fault.Remedy)
		}
		if obstacle := shieldObstacle(g, *fault.Shield); obstacle != "" {
			return leave(Reason(fault.Reason), fault.Where, "%s %s %s", fault.Cause, obstacle, fault.Remedy)
		}
		a.shields = append(a.shields, *fault.Shield)
	}
	u.file = unitFile(g, u, program)
	a.units = append(a.units, u)
	a.warnings = append(a.warnings, survey.Warnings...)
	return nil
}

// usualEngine gives the engine of a repository in which all the roots that show one agree.
func usualEngine(g *graph.Graph) engine.Engine {
	var usual engine.Engine
	for _, u := range g.Roots {
		if u.Role != graph.Plain && !u.Adopted() || !u.Inspected() {
			continue
		}
		shown := engine.Of(g.Tree, u.Module)
		if usual != "" && shown != "" && shown != usual {
			return ""
		}
		usual = cmp.Or(usual, shown)
	}
	return usual
}
