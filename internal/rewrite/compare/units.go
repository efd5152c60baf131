package compare

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// layers compares which files make up the unit.
func (r *root) layers() {
	if r.was.Excluded != r.now.Excluded {
		r.differ(OfUnit, "whether the config excludes it", hcl.Range{})
	}
	if r.was.Own == nil {
		return
	}
	if r.was.Broken == nil && r.now.Broken != nil {
		r.rejected(*r.now.Broken)
		return
	}
	same := func(was, now *unit.Include) bool {
		return r.move.Path(was.Config.File.Path) == now.Config.File.Path && was.Strategy == now.Strategy
	}
	if !slices.EqualFunc(r.was.Own.Includes, r.now.Own.Includes, same) ||
		len(r.was.Own.Layers()) != len(r.now.Own.Layers()) {
		r.differ(OfUnit, "the files that it includes", hcl.Range{})
	}
}

// troubles are what Terragrunt would fail on or run although no value depends on it, as with an unused local.
type troubles struct {
	problems diag.List
	needs    []string
}

func troublesOf(u *graph.Unit) troubles { return troubles{u.Problems, needsOf(u)} }

// validity refuses a new trouble.
func (r *root) validity(was, now troubles) {
	if len(now.problems) > 0 && len(now.problems.Sorted()) > len(was.problems.Sorted()) {
		r.rejected(now.problems[len(now.problems)-1])
	} else if len(now.needs) > len(was.needs) {
		added := slices.DeleteFunc(now.needs, func(need string) bool { return slices.Contains(was.needs, need) })
		r.differ(OfValidity, "what Terragrunt needs, to include "+added[0], hcl.Range{})
	}
}

// needsOf lists the commands and the environment variables that a unit cannot be evaluated without, each once.
func needsOf(u *graph.Unit) []string {
	var needs []string
	for _, need := range u.Needs {
		if !slices.Contains(needs, need.What) {
			needs = append(needs, need.What)
		}
	}
	return needs
}

func (r *root) rejected(problem diag.Diagnostic) {
	what := fmt.Sprintf("an expression on %s line %d, which would fail (%s)", problem.File, problem.Line, problem.Detail)
	r.differ(OfValidity, what, hcl.Range{})
}
