package eval

import (
	"errors"
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"
	yamlnodes "go.yaml.in/yaml/v3"

	"github.com/tfrewire/tfrewire/internal/syntax"
)

// maxSteps bounds the work of one expression, which nested for expressions could make endless.
const maxSteps = 2_000_000

// maxText bounds a string, which a chain of locals could double at each link.
const maxText = 16 << 20

// maxElements bounds a collection, with all that is nested in it, for the same reason.
const maxElements = 500_000

var (
	errTooLong = fmt.Errorf("the text is longer than the limit of %d MiB", maxText>>20)
	errTooMany = fmt.Errorf("the value has more than the limit of %d elements", maxElements)
)

// checkValue refuses a value that is past a limit, or that a parse error left unknown.
func checkValue(value cty.Value, budget *int) error {
	switch *budget--; {
	case *budget < 0:
		return errTooMany
	case !value.IsKnown():
		return errors.New("the expression is incomplete")
	case value.IsNull():
	case value.Type() == cty.String && len(value.AsString()) > maxText:
		return errTooLong
	case value.CanIterateElements():
		for _, element := range value.Elements() {
			if err := checkValue(element, budget); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkProduct refuses the arguments of a setproduct that would fill the memory before its result could be checked.
func checkProduct(args []cty.Value) error {
	size := 1
	for _, arg := range args {
		if Countable(arg) {
			size = min(size*arg.LengthInt(), maxElements+1)
		}
	}
	if size > maxElements {
		return errTooMany
	}
	return nil
}

func checkJSON(text string) error {
	if problem := syntax.CheckLimits("document.json", []byte(text)); problem != nil {
		return fmt.Errorf("the document has more than the limit of %d levels", syntax.MaxNesting)
	}
	return nil
}

// checkYAML counts a document's elements as its aliases would multiply them. Its syntax is left to the decoder.
func checkYAML(text string) error {
	var root yamlnodes.Node
	if strings.Contains(text, "*") && yamlnodes.Unmarshal([]byte(text), &root) == nil && expanded(&root, map[*yamlnodes.Node]int{}) > maxElements {
		return errTooMany
	}
	return nil
}

func expanded(node *yamlnodes.Node, sizes map[*yamlnodes.Node]int) int {
	if node.Alias != nil {
		return sizes[node.Alias]
	}
	size := 1
	for _, child := range node.Content {
		size = min(size+expanded(child, sizes), maxElements+1)
	}
	sizes[node] = size
	return size
}
