package module

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// Dormant gives the instances that a block which has none would get first, if its switch were turned on. There are
// none where no variable can do that, as with count = 0.
func (in *Instance) Dormant(repetition Repetition) []Each {
	if repetition.Repeat == Single || len(repetition.Expr.Variables()) == 0 {
		return nil
	}
	expr := syntax.Bare(repetition.Expr)
	if name, ok := syntax.NameUnder("local", expr); ok && in.Module.Locals[name].Attribute != nil {
		expr = syntax.Bare(in.Module.Locals[name].Expr)
	}
	if call, ok := expr.(*hclsyntax.FunctionCallExpr); ok && call.Name == "toset" && len(call.Args) == 1 {
		expr = syntax.Bare(call.Args[0])
	}
	// for_each = var.peered ? toset(["east", "west"]) : []
	if choice, ok := expr.(*hclsyntax.ConditionalExpr); ok {
		for _, branch := range []hclsyntax.Expression{choice.TrueResult, choice.FalseResult} {
			if instances, _ := in.Expand(Repetition{repetition.Repeat, branch}); len(instances) > 0 {
				return instances
			}
		}
	}
	if repetition.Repeat == Count {
		return []Each{counted(cty.Zero)}
	}
	return []Each{keyed(eval.Derive("each.key"), eval.Derive("each.value"))}
}

// DormantChildren gives the instances that a call which has none would get, if its switch were turned on.
func (in *Instance) DormantChildren(call *Call) []*Instance {
	if in.mayCall(call) != nil {
		return nil
	}
	var children []*Instance
	for _, each := range in.Dormant(call.Repetition()) {
		in.Run.instances++
		child := in.Run.Root(in.Run.Loader.Load(call.Dir))
		child.Parent, child.Call, child.Each = in, call, each
		children = append(children, child)
	}
	return children
}
