package convert

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/backend"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/syntax"
)

// judge gives each reach of a site its problem, if it has one, and the site its form.
func (a *Analysis) judge(s *site) {
	shared := cmp.Or(a.readBridge(s), a.siteProblem(s))
	for _, r := range s.reaches {
		if r.Converted {
			continue
		}
		r.problem = cmp.Or(configured(r), unreadable(r), legacy(r.member), a.refusal(r))
		switch {
		case r.problem != nil:
		case r.member.used:
			r.problem = cmp.Or(r.Problem, a.lookupProblem(r), shared, a.unitProblem(r))
		case !s.used():
			// The new version of a pinned module has lost the block already.
			if r.problem = a.repointProblem(r); r.problem == nil && !a.dropped(r) {
				r.problem = shared
			}
		}
	}
	if !s.bridged {
		a.chooseForm(s)
	}
	for _, r := range s.reaches {
		if r.wanted() {
			r.problem = a.typeProblem(r)
		}
	}
}

func configured(r *reach) *graph.Problem {
	switch {
	case r.Keep != nil:
		return graph.Problemf(graph.Configured, "The config keeps it: %s", r.Keep.Reason)
	case r.Unit.Excluded:
		return graph.Problemf(graph.Configured, "The config excludes %s.", r.Unit.Dir)
	case r.Unit.Stack != "":
		return graph.Problemf(graph.ExplicitStack, "%s is a template of %s, so its paths and state exist only once the stack is generated. Pass the value through the stack's values by hand.",
			r.Unit.Dir, r.Unit.Stack)
	}
	return nil
}

// unreadable finds a file that the verdict needs and that cannot be read.
func unreadable(r *reach) *graph.Problem {
	if r.Unit.Broken != nil {
		return graph.Unparsable(r.Unit.Broken)
	}
	if !r.Unit.Inspected() {
		return graph.Problemf(graph.PinnedSource, "The unit's module was not inspected, and may read the block too. Pass --source-map URL=DIR.")
	}
	for in := r.Instance; in != nil; in = in.Parent {
		if in.Module.Broken != nil {
			return cmp.Or(legacy(r.member), graph.Unparsable(in.Module.Broken))
		}
	}
	if len(r.Unit.Cut) > 0 {
		return graph.Problemf(graph.Limit, "In %s, %v. Repair the calls, or keep the lookup.", r.Unit.Dir, r.Unit.Cut[0].Err)
	}
	return nil
}

var legacyProblem = graph.Problem{Reason: graph.LegacySyntax,
	Detail: "The module is written for Terraform 0.11. Upgrade it with terraform 0.12upgrade, and run again."}

func legacy(m *member) *graph.Problem {
	old := slices.ContainsFunc(m.block.Decls, func(decl module.Decl) bool { return len(syntax.Blocks(decl.Block.Body, "config")) > 0 })
	if old || !m.block.Repeated() && slices.ContainsFunc(m.uses, func(use module.Use) bool {
		return !slices.Contains([]string{"", "outputs", "backend", "config", "defaults", "workspace"}, use.Name(3))
	}) {
		return &legacyProblem
	}
	return nil
}

func (a *Analysis) lookupProblem(r *reach) *graph.Problem {
	if r.Unit.Role != graph.Terragrunt {
		return nil
	}
	for _, lookup := range r.Lookups {
		if lookup.Problem != nil {
			return lookup.Problem
		}
	}
	for _, lookup := range r.Lookups {
		if problem := a.producerProblem(r, lookup.Producer); problem != nil {
			return problem
		}
	}
	return a.missingOutput(r)
}

// producerProblem says why a dependency block would not read what the lookup reads.
func (a *Analysis) producerProblem(r *reach, producer *graph.Unit) *graph.Problem {
	switch {
	case producer.Broken != nil:
		return graph.Unparsable(producer.Broken)
	case producer.Inspected() && producer.Module.Broken != nil:
		return graph.Unparsable(producer.Module.Broken)
	case a.graph.Tree.Untracked(producer.Own.File.Path):
		return graph.Problemf(graph.UnreadableProducer, "%s is not committed, so a dependency on it would dangle for everyone else. Commit it first.", producer.Dir)
	case producer.Skip:
		return graph.Problemf(graph.UnreadableProducer, "%s sets skip = true, so Terragrunt gives no outputs for it. Remove the skip, or keep the lookup.", producer.Dir)
	case !readsOwnWorkspace(producer, a.graph.Options.Env):
		return graph.Problemf(graph.UnreadableProducer, "%s selects the workspace %q in extra_arguments, which Terragrunt skips when it reads outputs. "+
			"Add \"output\" to that block's commands, and set disable_dependency_optimization = true in remote_state.", producer.Dir, producer.Backend.Workspace)
	case !requiresOutput(r) && a.types.MayBeEmpty(producer):
		return graph.Problemf(graph.UnreadableProducer, "%s has no output that is sure to be set, and a dependency block fails on a state with none. Give it one, apply it, and run again.", producer.Dir)
	}
	return nil
}

func readsOwnWorkspace(producer *graph.Unit, env map[string]string) bool {
	workspace := producer.Backend.Workspace
	if workspace == cmp.Or(env["TF_WORKSPACE"], backend.DefaultWorkspace) {
		return true
	}
	optimised := producer.RemoteState != nil && !producer.RemoteState.Unoptimised
	return !optimised && producer.Unit.Environment("output")["TF_WORKSPACE"] == workspace
}

func requiresOutput(r *reach) bool {
	for _, read := range r.member.usage.Reads {
		if read.Required != nil {
			return true
		}
	}
	return false
}

// missingOutputs lists the outputs that a reach must have and that none of its producers declares.
func (a *Analysis) missingOutputs(r *reach) []string {
	reads := r.member.usage.Reads
	return slices.DeleteFunc(slices.Sorted(maps.Keys(reads)), func(name string) bool {
		return reads[name].Required == nil || len(r.Lookups) == 0 ||
			slices.ContainsFunc(r.Lookups, func(lookup *graph.Lookup) bool { return a.types.Output(lookup.Producer, name).Declared })
	})
}

func (a *Analysis) missingOutput(r *reach) *graph.Problem {
	missing := a.missingOutputs(r)
	if len(missing) == 0 {
		return nil
	}
	producer, remedy := r.Lookups[0].Producer, "Declare it there and apply, or correct the name."
	if route, ok := a.nestedOutput(producer.Module, missing[0]); ok {
		remedy = "Only its module." + strings.Join(callNames(route), ".module.") + " does: pass --forward-outputs, and apply the producer first."
	}
	return graph.Problemf(graph.MissingOutput, "%s does not declare the output %q, which is read at %s. %s",
		producer.Dir, missing[0], position(*r.member.usage.Reads[missing[0]].Required), remedy)
}

func position(where hcl.Range) string {
	return where.Filename + ":" + strconv.Itoa(where.Start.Line)
}

// unitProblem says why the unit's own file cannot take a dependency block.
func (a *Analysis) unitProblem(r *reach) *graph.Problem {
	if r.Unit.Role != graph.Terragrunt {
		return nil
	}
	own := r.Unit.Own.File
	if own.JSON {
		return jsonProblem(own.Path)
	}
	if a.sharedUnitFiles()[own.Path] {
		return graph.Problemf(graph.NotEditable, "%s is shared with another unit by a symbolic link, and their dependencies may differ. Give each unit a file of its own.", own.Path)
	}
	return cmp.Or(a.cannotWrite(own.Path), a.repointProblem(r), a.sharedConfigProblem(r))
}

func (a *Analysis) sharedUnitFiles() map[string]bool {
	if a.sharedUnits == nil {
		a.sharedUnits = map[string]bool{}
		for _, u := range a.graph.Units {
			if resolved, _ := a.graph.Tree.Resolve(u.Own.File.Path); resolved != u.Own.File.Path {
				a.sharedUnits[resolved], a.sharedUnits[u.Own.File.Path] = true, true
			}
		}
	}
	return a.sharedUnits
}
