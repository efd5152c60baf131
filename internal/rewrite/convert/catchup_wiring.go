package convert

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// variableBehind follows a variable up the calls to that of the unit's module which it comes from. It may give "".
func variableBehind(r *graph.Reach, name string) string {
	for in := r.Instance; in.Parent != nil; in = in.Parent {
		argument := in.Call.Expr(name)
		if argument == nil {
			return ""
		}
		name, _ = bridge.PassedVariable(argument)
	}
	return name
}

// inputBehind gives the entry of the unit's inputs that a variable comes from. It may give nil.
func inputBehind(r *graph.Reach, name string) hclsyntax.Expression {
	name = variableBehind(r, name)
	if name == "" || r.Unit.Role != graph.Terragrunt {
		return nil
	}
	if entry := emit.FindInput(r.Unit.Own.File, name); entry != nil {
		return entry.ValueExpr
	}
	return nil
}

// carriedOutput gives the output that a variable holds in the shape of a block's instances, or "". A map with the
// output of one unit is not that output.
func carriedOutput(r *graph.Reach, name string) string {
	input := inputBehind(r, name)
	if input == nil {
		return ""
	}
	shape := []module.Repeat{r.Repetition().Repeat}
	for in := r.Instance; in.Parent != nil; in = in.Parent {
		var spread module.Repeat
		name, spread = bridge.PassedVariable(in.Call.Expr(name))
		shape = append([]module.Repeat{spread}, shape...)
	}
	isSingle := func(repeat module.Repeat) bool { return repeat == module.Single }
	return plainOutput(input, slices.DeleteFunc(shape, isSingle))
}

// plainOutput gives the output that an expression hands on unchanged, in lists and maps that nest as in shape, or "".
func plainOutput(expr hclsyntax.Expression, shape []module.Repeat) string {
	var parts []hclsyntax.Expression
	repeat := module.Single
	switch expr := expr.(type) {
	case *hclsyntax.TupleConsExpr:
		parts, repeat = expr.Exprs, module.Count
	case *hclsyntax.ObjectConsExpr:
		repeat = module.ForEach
		for _, item := range expr.Items {
			parts = append(parts, item.ValueExpr)
		}
	case *hclsyntax.ForExpr:
		parts, repeat = append(parts, expr.ValExpr), module.Count
		if expr.KeyExpr != nil {
			repeat = module.ForEach
		}
	case *hclsyntax.FunctionCallExpr:
		if expr.Name == "jsonencode" && len(expr.Args) == 1 {
			return plainOutput(expr.Args[0], shape)
		}
	default:
		// dependency.vpc.outputs.id
		for _, ref := range syntax.RefsIn(expr) {
			chain := ref.Chain(1)
			if len(shape) == 0 && ref.Is("dependency") && chain.Expr == expr && len(chain.Steps) == 3 {
				return outputOf(ref)
			}
		}
	}
	if len(shape) == 0 || shape[0] != repeat {
		return ""
	}
	var outputs []string
	for _, part := range parts {
		outputs = union(outputs, []string{plainOutput(part, shape[1:])})
	}
	if len(outputs) != 1 {
		return ""
	}
	return outputs[0]
}

// outputOf gives the output that a reference to a dependency names, or "".
func outputOf(ref *syntax.Ref) string {
	if steps := ref.Chain(1).Steps; len(steps) >= 3 && steps[1].Name == "outputs" {
		return steps[2].Name
	}
	return ""
}

// outputsTaken lists the outputs that a reference to a dependency takes. whole says that it takes them all.
func outputsTaken(ref *syntax.Ref) (names []string, whole bool) {
	if name := outputOf(ref); name != "" {
		return []string{name}, false
	}
	// { for k, v in dependency.vpc.outputs : k => v if contains(["id", "zone"], k) }
	if parents := ref.Chain(1).Parents; len(parents) > 0 {
		if loop, ok := parents[len(parents)-1].(*hclsyntax.ForExpr); ok {
			call, ok := loop.CondExpr.(*hclsyntax.FunctionCallExpr)
			if ok && call.Name == "contains" && len(call.Args) > 0 {
				list, err := eval.Constant(call.Args[0])
				return eval.Texts(list), err != nil
			}
		}
	}
	return nil, true
}

// outputsTakenIn is outputsTaken, for all the references of an input.
func outputsTakenIn(input hclsyntax.Expression) (names []string, whole bool) {
	for _, ref := range syntax.RefsIn(input) {
		if ref.Is("dependency") {
			taken, all := outputsTaken(ref)
			names, whole = union(names, taken), whole || all
		}
	}
	return names, whole
}

// producersIn lists the units whose outputs a value is made of. It gives none if anything else is unknown in it.
func producersIn(value cty.Value) []string {
	var dirs []string
	for _, origin := range eval.Origins(value) {
		if origin.Kind != eval.DependencyOutputs {
			return nil
		}
		dirs = union(dirs, []string{origin.Path})
	}
	slices.Sort(dirs)
	return dirs
}

// shareOf gives the part of a variable's value that stands for one lookup, and null if there is none.
func shareOf(value cty.Value, lookup *graph.Lookup) cty.Value {
	position := slices.Index(lookup.Reach.Lookups, lookup)
	switch {
	case lookup.Each.Repeat == module.Single:
		return value
	case !eval.Countable(value):
		return eval.Null
	case eval.IsMapping(value):
		return eval.Field(value, lookup.Each.Key)
	case position < value.LengthInt():
		return value.AsValueSlice()[position]
	}
	return eval.Null
}

// agreement is how a variable's value compares with the states that a block reads.
type agreement uint8

const (
	// undecided is a value that comes from no dependency, or a block whose producers are not known.
	undecided agreement = iota
	agrees
	disagrees
)

func compareWiring(r *graph.Reach, variable string) agreement {
	value, err := r.Instance.Var(variable)
	if err != nil || value.IsNull() || r.Problem != nil {
		return undecided
	}
	wired := producersIn(value)
	listed := r.Repetition().Repeat != module.Single && eval.Countable(value)
	if len(wired) == 0 && (!listed || value.LengthInt() > 0) {
		return undecided
	}
	if slices.ContainsFunc(r.Lookups, func(lookup *graph.Lookup) bool { return !eval.KnownText(lookup.Each.Key) }) {
		return undecided
	}
	if listed && value.LengthInt() != len(r.Lookups) {
		return disagrees
	}
	var read []string
	for _, lookup := range r.Lookups {
		if lookup.Producer == nil {
			return undecided
		}
		if listed && !slices.Equal(producersIn(shareOf(value, lookup)), []string{lookup.Producer.Dir}) {
			return disagrees
		}
		read = union(read, []string{lookup.Producer.Dir})
	}
	slices.Sort(read)
	if !slices.Equal(read, wired) {
		return disagrees
	}
	return agrees
}
