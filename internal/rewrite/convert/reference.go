package convert

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// reference is a use of a lookup, taken apart: block, instance, .outputs, output.
type reference struct {
	*syntax.Ref
	steps []syntax.Step
	// level is the plainest at which a local can stand in for the reference.
	level bridge.Level
	// output is set where the reference names one.
	output string
	// splat says that it reads every instance, and counts that it is the argument of length.
	splat, counts bool
	// at holds the positions in steps of the instance's selector, of .outputs and of the output.
	at struct{ selector, outputs, output int }
}

func parseRef(ref *syntax.Ref, repeat module.Repeat) reference {
	chain := ref.Chain(3)
	r := reference{Ref: ref, steps: chain.Steps, level: bridge.Instance}
	next := func(after int) (int, syntax.Step) {
		for i := after + 1; i < len(r.steps); i++ {
			if r.steps[i].Kind != syntax.Parens {
				return i, r.steps[i]
			}
		}
		return -1, syntax.Step{Kind: syntax.EndSplat}
	}
	var step syntax.Step
	r.at.selector = -1
	if repeat != module.Single {
		r.at.selector, step = next(-1)
		// length(data.terraform_remote_state.jobs)
		r.counts = r.at.selector < 0 && isArgumentOf("length", chain)
		if r.counts {
			r.level = bridge.Value
		}
		// A splat over a for_each block visits the map, not its instances.
		r.splat = step.Kind == syntax.Splat
		if r.at.selector < 0 || r.splat && repeat == module.ForEach {
			return r
		}
	}
	// data.terraform_remote_state.vpc.outputs
	r.at.outputs, step = next(r.at.selector)
	if step.Kind != syntax.Select || step.Name != "outputs" {
		return r
	}
	r.level = bridge.Outputs
	// data.terraform_remote_state.vpc.outputs.id
	r.at.output, step = next(r.at.outputs)
	if step.Kind == syntax.Select && step.Name != "" {
		r.level, r.output = bridge.Value, step.Name
	}
	return r
}

func isArgumentOf(function string, chain syntax.Chain) bool {
	call, ok := chain.Parents[len(chain.Parents)-1].(*hclsyntax.FunctionCallExpr)
	return ok && call.Name == function
}

// rewrite points the reference at a local, and drops the selections that the local has made already.
func (r reference) rewrite(doc *edit.Doc, level bridge.Level, local string) {
	r.rewriteTo(doc, level, "local."+local)
}

func (r reference) rewriteTo(doc *edit.Doc, level bridge.Level, value string) {
	doc.Replace(r.Head(3), value)
	if level == bridge.Instance || r.counts {
		return
	}
	dropped := []int{r.at.outputs}
	if level == bridge.Value {
		dropped = append(dropped, r.at.output)
	}
	last := dropped[len(dropped)-1]
	// local.job_arn is the list already, so data.terraform_remote_state.jobs[*].outputs.arn loses its [*] too.
	if r.splat && r.steps[last+1].Kind == syntax.EndSplat {
		dropped = append(dropped, r.at.selector)
	}
	for i, step := range r.steps[:last+1] {
		if slices.Contains(dropped, i) {
			doc.Replace(step.Range, "")
		} else if step.Kind == syntax.Parens && step.Range.Start.Line == step.Range.End.Line {
			// Parentheses over several lines may be what lets the expression span them.
			doc.Replace(byteAt(step.Range.Start.Byte), "")
			doc.Replace(byteAt(step.Range.End.Byte-1), "")
		}
	}
}

func byteAt(offset int) hcl.Range {
	return hcl.Range{Start: hcl.Pos{Byte: offset}, End: hcl.Pos{Byte: offset + 1}}
}
