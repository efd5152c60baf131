package eval

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"
	yamlnodes "go.yaml.in/yaml/v3"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// maxSteps bounds the work of one expression, which nested for expressions could make endless.
const maxSteps = 2_000_000

// runaways holds the expressions that have passed maxSteps. They are not tried again, or one in a shared file
// would cost its seconds for every unit.
var runaways sync.Map

// maxText bounds a string, which a chain of locals could double at each link.
const maxText = 16 << 20

// maxElements bounds a collection, with all that is nested in it, for the same reason.
const maxElements = 500_000

// maxExponent bounds a number's power of two, far past that of a float64.
const maxExponent = 4096

var (
	errTooDeep = fmt.Errorf("the document has more than the limit of %d levels, or of %d words and symbols",
		syntax.MaxNesting, syntax.MaxTokens)
	errTooLong = fmt.Errorf("the text is longer than the limit of %d MiB", maxText>>20)
	errTooMany = fmt.Errorf("the value has more than the limit of %d elements", maxElements)
)

// checkValue refuses a value that is past a limit, or that a parse error left unknown.
func checkValue(value cty.Value, budget *int) error {
	*budget--
	switch {
	case *budget < 0:
		return errTooMany
	case !value.IsKnown():
		return errors.New("the expression is incomplete")
	case value.IsNull():
	case value.Type() == cty.String && len(value.AsString()) > maxText:
		return errTooLong
	case value.Type() == cty.Number:
		return checkNumber(value)
	case value.Type().IsObjectType():
		// Elements would sort the names.
		for name := range value.Type().AttributeTypes() {
			if err := checkValue(value.GetAttr(name), budget); err != nil {
				return err
			}
		}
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

// checkPadding refuses the widths of format and indent that would fill the memory before the text could be checked.
func checkPadding(name string, args []cty.Value) error {
	text := Text(first(args))
	if name == "indent" && len(args) == 2 {
		lines := 1 + strings.Count(Text(args[1]), "\n")
		if width, err := strconv.ParseFloat(text, 64); err == nil && width*float64(lines) > maxText {
			return errTooLong
		}
	}
	if (name == "format" || name == "formatlist") && hugeWidth.MatchString(text) {
		return errTooLong
	}
	return nil
}

var hugeWidth = regexp.MustCompile(`%[-+# ]*(\d*\.)?[1-9]\d{7}`)

// checkNumber refuses a number that would take minutes to write out.
func checkNumber(value cty.Value) error {
	if exponent := value.AsBigFloat().MantExp(nil); max(exponent, -exponent) > maxExponent {
		return fmt.Errorf("the number is past the limit of 2 to the power of ±%d", maxExponent)
	}
	return nil
}

func checkJSON(text string) error {
	if problem := syntax.CheckLimits("document.json", []byte(text)); problem != nil {
		return errTooDeep
	}
	return nil
}

// checkYAML measures a document as its aliases would multiply it. Its syntax is left to the decoder, which has no
// limits.
func checkYAML(text string) error {
	var root yamlnodes.Node
	if err := yamlnodes.Unmarshal([]byte(text), &root); err != nil && strings.Contains(err.Error(), "max depth") {
		return errTooDeep
	}
	switch whole := measure(&root, map[*yamlnodes.Node]extent{}); {
	case whole.depth > syntax.MaxNesting:
		return errTooDeep
	case whole.elements > maxElements:
		return errTooMany
	}
	return nil
}

type extent struct{ elements, depth int }

func measure(node *yamlnodes.Node, known map[*yamlnodes.Node]extent) extent {
	if node.Alias != nil {
		return known[node.Alias]
	}
	whole := extent{1, 1}
	for _, child := range node.Content {
		part := measure(child, known)
		whole = extent{min(whole.elements+part.elements, maxElements+1), max(whole.depth, part.depth+1)}
	}
	known[node] = whole
	return whole
}
