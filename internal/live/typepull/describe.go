package typepull

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/big"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/model/types/typefile"
)

// describe turns the document of `output -json` into what may be recorded of it. An error quotes no value.
func describe(document []byte) (map[string]typefile.Output, error) {
	var printed map[string]struct {
		Type, Value json.RawMessage
		Sensitive   bool
	}
	if json.Unmarshal(document, &printed) != nil {
		return nil, fmt.Errorf("`output -json` printed %d bytes that are not a list of outputs", len(document))
	}
	outputs := map[string]typefile.Output{}
	for name, output := range printed {
		var kind cty.Type
		var value bytes.Buffer
		if kind.UnmarshalJSON(output.Type) != nil || json.Compact(&value, output.Value) != nil {
			return nil, fmt.Errorf("the output %q has a type that tfrewire cannot read", name)
		}
		if value.String() != "null" {
			outputs[name] = typefile.Output{
				Type:      kind,
				Sensitive: output.Sensitive,
				Markers:   fragile(value.Bytes()),
				Controls:  hasControls(value.Bytes()),
			}.WithSize(inputSize(value.Bytes()))
		}
	}
	return outputs, nil
}

// fragile reports whether a value would change on its way through an input: a key or string that
// Terraform takes for a template, or a number that Terragrunt rounds.
func fragile(value []byte) bool {
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber()
	for {
		token, err := decoder.Token()
		if err != nil {
			return false
		}
		if text, ok := token.(string); ok && typefile.HasMarkers(text) {
			return true
		}
		if number, ok := token.(json.Number); ok && rounds(number.String()) {
			return true
		}
	}
}

// hasControls reports whether a key or string of a value holds a character that an input cannot carry.
func hasControls(value []byte) bool {
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber()
	for {
		token, err := decoder.Token()
		if err != nil {
			return false
		}
		if text, ok := token.(string); ok && typefile.HasControls(text) {
			return true
		}
	}
}

// inputSize is the length of a value's JSON, once the markers of a fragile one are escaped.
func inputSize(value []byte) int {
	if !fragile(value) {
		return len(value)
	}
	return len(value) + len("u0024")*(bytes.Count(value, []byte("$"))+bytes.Count(value, []byte("%")))
}

// rounds reports whether a number reads differently after a float64 held it. 0.1 does not.
func rounds(number string) bool {
	float, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return true
	}
	exact, ok := new(big.Rat).SetString(number)
	printed, _ := new(big.Rat).SetString(strconv.FormatFloat(float, 'g', -1, 64))
	return !ok || exact.Cmp(printed) != 0
}
