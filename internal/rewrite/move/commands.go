package move

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
)

// checkCommands finds the commands whose words stay the same, and whose output may not:
//
//	locals { name = run_cmd("sh", "-c", "basename $(pwd)") }
//
// No pin can hold an output that is not known, so one that says where a state is refuses the move.
func checkCommands(m *mapping) diag.List {
	var problems diag.List
	// A shared file's command is reported once, and not for each unit.
	type report struct {
		call    *hclsyntax.FunctionCallExpr
		refusal bool
	}
	reported := map[report]bool{}
	for _, u := range m.graph.Roots {
		for _, need := range u.Needs {
			if need.Output == "" || m.SightOf(need.Output, need.In.Dir) == paths.Blind {
				continue
			}
			found := report{need.Call, locatesState(u, need.Output)}
			if !reported[found] {
				problems = append(problems, commandProblem(m, u, need, found.refusal))
			}
			reported[found] = true
		}
	}
	return problems
}

func commandProblem(m *mapping, u *graph.Unit, need unit.Need, refusal bool) diag.Diagnostic {
	if !refusal {
		return diag.Warnf("command", "A command may depend on the unit's directory",
			"%s was not run, so the move may change what it prints. Check with tfrewire verify.",
			need.What).At(need.Call.Range())
	}
	return diag.Errorf("command", "A command decides where a state is",
		"In %s, the place of a state comes from %s, which may print something else after the move. "+
			"Build it from path_relative_to_include() or get_repo_root() instead; or, if the command prints the same "+
			"in every directory, give that under values { unknowns } in the config; %s.",
		u.Dir, need.What, m.runAgain()).At(need.Call.Range())
}

// locatesState reports whether a command's output is part of the location of a unit's state, or of one that it reads.
func locatesState(u *graph.Unit, output string) bool {
	holds := func(at backend.Location) bool {
		return slices.Contains(eval.Leaves(at.Backend+at.Server.Address+at.Server.Name+at.Store+at.Key, eval.Command), output)
	}
	for lookup := range u.AllLookups() {
		if holds(lookup.Location) {
			return true
		}
	}
	return holds(u.Location)
}
