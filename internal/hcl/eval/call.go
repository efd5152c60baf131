package eval

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
)

func (e *evaluator) call(call *hclsyntax.FunctionCallExpr) (cty.Value, error) {
	name := strings.TrimPrefix(call.Name, "core::")
	if name == "try" || name == "can" {
		return e.guarded(name, call.Args)
	}
	args, err := e.all(call.Args...)
	if err != nil {
		return Null, err
	}
	if last := len(args) - 1; call.ExpandFinal && last >= 0 {
		if !Countable(args[last]) {
			return e.derive(name+"...", args...), nil
		}
		args = append(args[:last], args[last].AsValueSlice()...)
	}
	result, err := e.scope.Function(call, args)
	if errors.Is(err, ErrNoFunction) {
		result, err = Call(name, args...)
	}
	if err != nil {
		return Null, callError{Step{Operation: name, Operands: args}, err}
	}
	if IsSymbol(result) {
		e.risks++
	}
	return result, nil
}

// guarded is try or can. Where an operation on a symbol might have failed, the outcome is unknown.
func (e *evaluator) guarded(name string, args []hclsyntax.Expression) (cty.Value, error) {
	var candidates []cty.Value
	err := errors.New("try needs an argument")
	for _, arg := range args {
		risks := e.risks
		var value cty.Value
		if value, err = e.attempt(arg); err != nil {
			continue
		}
		candidates = append(candidates, value)
		if e.risks > risks {
			// In try(unknown.a, "b") the first may fail or not, so the next is a candidate too.
			continue
		}
		if len(candidates) > 1 {
			break
		}
		if name == "can" {
			return cty.True, nil
		}
		return value, nil
	}
	switch {
	case len(candidates) > 0:
		return e.derive(name, candidates...), nil
	case name == "can":
		return cty.False, nil
	}
	return Null, err
}

// Call calls a function of Terraform's library that reads no file. One that the library lacks gives a symbol.
func Call(name string, args ...cty.Value) (cty.Value, error) {
	if name == "lookup" && len(args) >= 2 {
		return lookup(args)
	}
	known := Known(cty.TupleVal(args))
	if name == "merge" && !known {
		return Merge(args...), nil
	}
	if text, _ := String(first(args)); name == "coalesce" && !known && !CouldEqual(text, "") {
		// coalesce("state-${unknown}", "b") has a first argument that cannot be empty.
		return args[0], nil
	}
	fn, ok := library[name]
	if !ok || !known && !carriesSymbols(name, args) {
		return Derive(name, args...), nil
	}
	if name == "setproduct" {
		if err := checkProduct(args); err != nil {
			return Null, err
		}
	}
	if err := checkPadding(name, args); err != nil {
		return Null, err
	}
	result, err := callLibrary(fn, args)
	if err != nil && !known {
		return Derive(name, args...), nil
	}
	return result, err
}

func first(args []cty.Value) cty.Value {
	if len(args) == 0 {
		return Null
	}
	return args[0]
}

func lookup(args []cty.Value) (cty.Value, error) {
	risks := 0
	element, err := index(args[0], args[1], &risks)
	switch {
	case risks > 0:
		return Derive("lookup", append([]cty.Value{element}, args[2:]...)...), nil
	case !IsMapping(args[0]):
		return Null, errors.New("the first argument must be a map")
	case err != nil && len(args) == 3:
		if kind := args[0].Type(); kind.IsMapType() && Known(args[0]) && Known(args[2]) {
			return convert.Convert(args[2], kind.ElementType())
		}
		return args[2], nil
	}
	return element, err
}

// carriesSymbols reports whether a function moves these arguments' symbols around without looking into them.
func carriesSymbols(name string, args []cty.Value) bool {
	if len(args) == 0 {
		return false
	}
	switch name {
	case "sensitive", "nonsensitive", "tostring":
		return true
	case "format":
		text, _ := String(args[0])
		// format("%s/vpc", unknown) only places its argument, but format("%.1s", unknown) cuts it.
		otherVerbs := strings.NewReplacer("%s", "", "%v", "", "%%", "").Replace(text)
		return KnownText(text) && !strings.Contains(otherVerbs, "%")
	case "replace":
		return len(args) == 3 && escapesInJSON(Text(args[1]), Text(args[2]))
	case "join":
		return !slices.ContainsFunc(args[1:], opaque)
	case "length":
		return Countable(args[0])
	case "zipmap":
		return Known(args[0]) && !slices.ContainsFunc(args, opaque)
	case "tolist", "tomap":
		// A symbol would turn the numbers beside it into strings.
		return Countable(args[0]) && !slices.ContainsFunc(args[0].AsValueSlice(), func(element cty.Value) bool {
			return element.Type() == cty.Number || element.Type() == cty.Bool
		})
	case "concat", "values", "keys", "element", "slice", "reverse", "one", "coalescelist", "chunklist",
		"jsonencode", "jsondecode", "yamlencode", "yamldecode":
		return !slices.ContainsFunc(args, opaque)
	}
	return false
}

// escapesInJSON reports whether a replacement gives a character that starts a template marker its JSON escape.
// The text then reads back as the same value.
func escapesInJSON(old, replacement string) bool {
	return (old == "$" || old == "%") && replacement == fmt.Sprintf(`\u%04x`, old[0])
}

// callLibrary converts the arguments as HCL would, and calls fn.
func callLibrary(fn function.Function, args []cty.Value) (cty.Value, error) {
	params, variadic := fn.Params(), fn.VarParam()
	converted := make([]cty.Value, len(args))
	for i, arg := range args {
		param := variadic
		if i < len(params) {
			param = &params[i]
		}
		if param == nil {
			return Null, errors.New("too many arguments")
		}
		var err error
		if converted[i], err = convert.Convert(arg, param.Type); err != nil {
			return Null, fmt.Errorf("argument %d: %w", i+1, err)
		}
	}
	result, err := fn.Call(converted)
	var panicked function.PanicError
	if errors.As(err, &panicked) {
		return Null, errors.New("the arguments are not valid")
	}
	if err != nil {
		return Null, err
	}
	if !result.IsWhollyKnown() {
		// The library gives up on a null of no type.
		return Derive("null argument", args...), nil
	}
	return result, nil
}

// ReturnType asks the library what a function returns for arguments of these types.
func ReturnType(name string, types []cty.Type) (cty.Type, bool) {
	fn, ok := library[name]
	if !ok {
		return cty.NilType, false
	}
	args := make([]cty.Value, len(types))
	for i, kind := range types {
		args[i] = cty.UnknownVal(kind)
		if params := fn.Params(); i < len(params) {
			if converted, err := convert.Convert(args[i], params[i].Type); err == nil {
				args[i] = converted
			}
		}
	}
	result, err := fn.ReturnTypeForValues(args)
	return result, err == nil && !result.HasDynamicTypes()
}
