package unit

import (
	"errors"
	"fmt"

	"github.com/hashicorp/go-version"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
)

// pureFunctions are those of Terragrunt that Terraform lacks, and that depend on their arguments alone.
var pureFunctions = map[string]func(args []cty.Value) (cty.Value, error){
	"deep_merge":       deepMergeAll,
	"constraint_check": constraintCheck,
}

func deepMergeAll(args []cty.Value) (cty.Value, error) {
	merged := cty.EmptyObjectVal
	for i, arg := range args {
		switch {
		case arg.IsNull():
		case eval.IsSymbol(arg):
			merged = eval.Merge(merged, arg)
		case eval.IsMapping(arg):
			merged = deepMerge(merged, withUnknownEntries(merged, arg))
		default:
			return eval.Null, fmt.Errorf("argument %d is not a map or an object", i+1)
		}
	}
	return merged, nil
}

// withUnknownEntries makes unknown each collection in later that the unknown part of earlier may add to. Of
//
//	deep_merge(dependency.a.outputs, { name = "x", tags = { b = 1 } })
//
// the name is known, and the tags are not.
func withUnknownEntries(earlier, later cty.Value) cty.Value {
	_, rest := eval.Fields(earlier)
	if rest.IsNull() {
		return later
	}
	fields, _ := eval.Fields(later)
	for name, field := range fields {
		if eval.IsMapping(field) || eval.Countable(field) {
			fields[name] = eval.Derive("deep merge", eval.Field(earlier, name), field)
		}
	}
	return eval.Merge(later, cty.ObjectVal(fields))
}

func constraintCheck(args []cty.Value) (cty.Value, error) {
	if len(args) != 2 {
		return eval.Null, errors.New("it takes a version and a constraint")
	}
	if !eval.Known(cty.TupleVal(args)) {
		return eval.Derive("constraint_check", args...), nil
	}
	given, err := version.NewSemver(eval.Text(args[0]))
	if err != nil {
		return eval.Null, err
	}
	constraint, err := version.NewConstraint(eval.Text(args[1]))
	if err != nil {
		return eval.Null, err
	}
	return cty.BoolVal(constraint.Check(given)), nil
}
