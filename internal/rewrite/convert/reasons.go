package convert

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

func configured(r *reach) *graph.Problem {
	switch {
	case r.Keep != nil:
		return graph.Problemf(Configured, "The config keeps it: %s", r.Keep.Reason)
	case r.Unit.Excluded:
		return graph.Problemf(Configured, "The config excludes %s.", r.Unit.Dir)
	case r.Unit.Stack != "":
		return graph.Problemf(ExplicitStack,
			"%s is a template of %s, so its paths and state exist only once the stack is generated. "+
				"Pass the value through the stack's values by hand.",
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
		return graph.Problemf(PinnedSource,
			"The unit's module was not inspected, and may read the block too. Pass --source-map URL=DIR.")
	}
	for in := r.Instance; in != nil; in = in.Parent {
		if in.Module.Broken != nil {
			return cmp.Or(legacy(r.member), graph.Unparsable(in.Module.Broken))
		}
	}
	if len(r.Unit.Cut) > 0 {
		return graph.Problemf(graph.Limit,
			"In %s, %v. Repair the calls, or keep the lookup.", r.Unit.Dir, r.Unit.Cut[0].Err)
	}
	return nil
}

var legacyProblem = graph.Problem{Reason: LegacySyntax,
	Detail: "The module is written for Terraform 0.11. Upgrade it with terraform 0.12upgrade, and run again."}

func legacy(m *member) *graph.Problem {
	// Terraform 0.11 wrote config { ... }, and read data.terraform_remote_state.vpc.id without .outputs.
	old := slices.ContainsFunc(m.block.Decls, func(decl module.Decl) bool {
		return len(syntax.Blocks(decl.Block.Body, "config")) > 0
	})
	if old || !m.block.Repeated() && slices.ContainsFunc(m.uses, func(use module.Use) bool {
		return !slices.Contains([]string{"", "outputs", "backend", "config", "defaults", "workspace"}, use.Name(3))
	}) {
		return &legacyProblem
	}
	return nil
}

func (x *index) lookupProblem(r *reach) *graph.Problem {
	if r.Unit.Role != graph.Terragrunt {
		return nil
	}
	for _, lookup := range r.Lookups {
		if lookup.Problem != nil {
			return lookup.Problem
		}
	}
	for _, lookup := range r.Lookups {
		if problem := x.producerProblem(r, lookup.Producer); problem != nil {
			return problem
		}
	}
	return x.missingOutput(r)
}

// producerProblem says why a dependency block would not read what the lookup reads.
func (x *index) producerProblem(r *reach, producer *graph.Unit) *graph.Problem {
	switch {
	case producer.Broken != nil:
		return graph.Unparsable(producer.Broken)
	case producer.Inspected() && producer.Module.Broken != nil:
		return graph.Unparsable(producer.Module.Broken)
	case x.graph.Tree.Untracked(producer.Own.File.Path):
		return graph.Problemf(UnreadableProducer,
			"%s is not committed, so a dependency on it would dangle for everyone else. Commit it first.",
			producer.Dir)
	}
	return x.fetchProblem(r, producer)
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
func (x *index) missingOutputs(r *reach) []string {
	reads := r.member.usage.Reads
	return slices.DeleteFunc(slices.Sorted(maps.Keys(reads)), func(name string) bool {
		return reads[name].Required == nil || len(r.Lookups) == 0 ||
			slices.ContainsFunc(r.Lookups, func(lookup *graph.Lookup) bool {
				return x.types.Output(lookup.Producer, name).Declared
			})
	})
}

func (x *index) missingOutput(r *reach) *graph.Problem {
	missing := x.missingOutputs(r)
	if len(missing) == 0 {
		return nil
	}
	producer, remedy := r.Lookups[0].Producer, "Declare it there and apply, or correct the name."
	if route, ok := x.nestedOutput(producer.Module, missing[0]); ok {
		remedy = "Only its module." + strings.Join(callNames(route), ".module.") +
			" does: pass --forward-outputs, and apply the producer first."
	}
	return graph.Problemf(MissingOutput, "%s does not declare the output %q, which is read at %s. %s",
		producer.Dir, missing[0], position(*r.member.usage.Reads[missing[0]].Required), remedy)
}

func position(where hcl.Range) string {
	return where.Filename + ":" + strconv.Itoa(where.Start.Line)
}

// unitProblem says why the unit's own file cannot take a dependency block.
func (x *index) unitProblem(r *reach) *graph.Problem {
	if r.Unit.Role != graph.Terragrunt {
		return nil
	}
	own := r.Unit.Own.File
	if own.JSON {
		return jsonProblem(own.Path)
	}
	if x.sharedUnits[own.Path] {
		return graph.Problemf(NotEditable,
			"%s is shared with another unit by a symbolic link, and their dependencies may differ. "+
				"Give each unit a file of its own.", own.Path)
	}
	return cmp.Or(x.cannotWrite(own.Path), x.repointProblem(r), x.sharedConfigProblem(r))
}

// refusal gives the failed check that a reach's unit, or one of the modules on its way, is blamed for.
func (x *index) refusal(r *reach) *graph.Problem {
	problem := x.options.refused[r.Unit.Dir]
	for in := r.Instance; in != nil && problem == nil; in = in.Parent {
		problem = x.options.refused[in.Module.Dir]
	}
	return problem
}
