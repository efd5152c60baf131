package eval

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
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
