package pull

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/big"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/typefile"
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
			outputs[name] = typefile.Output{Type: kind, Sensitive: output.Sensitive, Markers: fragile(value.Bytes()), Large: value.Len() > typefile.MaxInputSize}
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
