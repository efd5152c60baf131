package eval

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// inBase64 respells the result of a hash function that gives hexadecimal.
func inBase64(hash function.Function) function.Function {
	return simple(cty.String, func(args []cty.Value) (cty.Value, error) {
		digits, err := hash.Call(args)
		if err != nil {
			return Null, err
		}
		raw, err := hex.DecodeString(digits.AsString())
		return cty.StringVal(base64.StdEncoding.EncodeToString(raw)), err
	}, cty.String)
}

func compareTimes(args []cty.Value) (cty.Value, error) {
	a, aErr := time.Parse(time.RFC3339, args[0].AsString())
	b, bErr := time.Parse(time.RFC3339, args[1].AsString())
	return cty.NumberIntVal(int64(a.Compare(b))), errors.Join(aErr, bErr)
}

func transpose(args []cty.Value) (cty.Value, error) {
	holders := map[string][]string{}
	for key, list := range args[0].Elements() {
		for _, element := range list.Elements() {
			holders[element.AsString()] = append(holders[element.AsString()], key.AsString())
		}
	}
	if len(holders) == 0 {
		return cty.MapValEmpty(cty.List(cty.String)), nil
	}
	lists := map[string]cty.Value{}
	for element, keys := range holders {
		lists[element] = Strings(keys...)
	}
	return cty.MapVal(lists), nil
}

func matchKeys(args []cty.Value) (cty.Value, error) {
	values, keys, wanted := args[0].AsValueSlice(), Texts(args[1]), Texts(args[2])
	if len(values) != len(keys) {
		return Null, errors.New("the values and the keys differ in length")
	}
	var found []cty.Value
	for i, key := range keys {
		if slices.Contains(wanted, key) {
			found = append(found, values[i])
		}
	}
	if len(found) == 0 {
		return cty.ListValEmpty(args[0].Type().ElementType()), nil
	}
	return cty.ListVal(found), nil
}

func replace(args []cty.Value) (cty.Value, error) {
	if pattern := args[1].AsString(); len(pattern) > 1 && pattern[0] == '/' && pattern[len(pattern)-1] == '/' {
		return stdlib.RegexReplace(args[0], cty.StringVal(pattern[1:len(pattern)-1]), args[2])
	}
	return stdlib.Replace(args[0], args[1], args[2])
}

func length(args []cty.Value) (cty.Value, error) {
	if !args[0].CanIterateElements() {
		return stdlib.Strlen(args[0])
	}
	return cty.NumberIntVal(int64(args[0].LengthInt())), nil
}

func position(args []cty.Value) (cty.Value, error) {
	i := slices.IndexFunc(args[0].AsValueSlice(), args[1].RawEquals)
	if i < 0 {
		return Null, errors.New("the item is not in the list")
	}
	return cty.NumberIntVal(int64(i)), nil
}

func one(args []cty.Value) (cty.Value, error) {
	elements := append(args[0].AsValueSlice(), Null)
	if len(elements) > 2 {
		return Null, errors.New("the collection has several elements")
	}
	return elements[0], nil
}

func sum(args []cty.Value) (cty.Value, error) {
	if args[0].LengthInt() == 0 {
		return Null, errors.New("an empty list has no sum")
	}
	total := cty.Zero
	for _, element := range args[0].Elements() {
		total = total.Add(element)
	}
	return total, nil
}

func allTrue(args []cty.Value) (cty.Value, error) {
	untrue := func(value cty.Value) bool { return !value.RawEquals(cty.True) }
	return cty.BoolVal(!slices.ContainsFunc(args[0].AsValueSlice(), untrue)), nil
}

func anyTrue(args []cty.Value) (cty.Value, error) {
	return cty.BoolVal(slices.ContainsFunc(args[0].AsValueSlice(), cty.True.RawEquals)), nil
}
