package usage

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/model/types"
)

// holdsInstances reports whether the expression is made of whole instances, of which no output is selected yet.
func (f flow) holdsInstances() bool { return f.stage <= instance && !f.blurred }

// unfolded spells all the instances as one instance in a collection, so that wraps counts every level.
func (f flow) unfolded() flow {
	if f.stage == instances {
		f.stage, f.wraps = instance, append([]string{types.AnyKey}, f.wraps...)
	}
	return f
}

// overInstances follows the functions that rearrange instances and never look inside one. It reports whether the
// call is one.
func (t *tracer) overInstances(at place, call *hclsyntax.FunctionCallExpr, f flow) bool {
	f = f.unfolded()
	first, depth := at.expr == call.Args[0], len(f.wraps)
	expanded := call.ExpandFinal && at.expr == call.Args[len(call.Args)-1]
	switch name := call.Name; {
	case name == "coalesce" && !call.ExpandFinal:
		t.chooseInstance(at, call.Args, f)
	case depth == 0:
		return false
	case (name == "concat" || name == "merge") && expanded && depth > 1:
		// merge([data.terraform_remote_state.a, data.terraform_remote_state.b]...)
		f.wraps = f.wraps[:depth-1]
		t.onward(at, f)
	case (name == "slice" || name == "reverse") && first, name == "coalescelist" && !call.ExpandFinal:
		t.onward(at, f)
	case name == "zipmap" && !first:
		t.onward(at, f)
	case name == "flatten":
		// Were one of the levels a map, its key would next be taken for an attribute of the block, and refused.
		for len(f.wraps) > 1 && f.wraps[len(f.wraps)-2] == types.AnyKey {
			f.wraps = f.wraps[:len(f.wraps)-1]
		}
		t.onward(at, f)
	case (name == "tolist" || name == "tomap") && !f.mixed:
		t.unifyInstances(at, f)
	default:
		return false
	}
	return true
}
