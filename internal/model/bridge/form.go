package bridge

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// Level is how much of a lookup one variable stands for.
type Level uint8

// The levels, from the plainest to the most general.
const (
	// Value is one output.
	Value Level = iota
	// Outputs is the object of outputs, in which absent ones stay absent.
	Outputs
	// Instance is an object with an outputs attribute, for code that passes whole instances around.
	Instance
)

// Form is the shape of one block's bridge.
type Form struct {
	Lookup string
	Repeat module.Repeat
	Level  Level
	// Typed says that absent outputs arrive as nulls, which must be dropped.
	Typed bool
	// Defaults is the source of the block's defaults, or "".
	Defaults string
}

// Slot is one variable and the local that reads it.
type Slot struct {
	// Output is empty above the Value level.
	Output          string
	Variable, Local string
}

// Gate gives the text to put before and after the block's own count or for_each, to switch the block off
// once any of the variables is set. For a single block, original is nil and the two make its new count.
func (f Form) Gate(variables []string, original hclsyntax.Expression) (before, after string) {
	unset := "var." + strings.Join(variables, " == null && var.") + " == null"
	_, conditional := original.(*hclsyntax.ConditionalExpr)
	opening, closing := "", ""
	// A bare 1 is how a single block reads.
	if conditional || isNumber(original, 1) {
		opening, closing = "(", ")"
	}
	switch f.Repeat {
	case module.Count:
		return unset + " ? " + opening, closing + " : 0"
	case module.ForEach:
		// A conditional would unify the collection's type with that of the empty one.
		return "{ for k, v in " + opening, closing + " : k => v if " + unset + " }"
	default:
		return unset + " ? 1", " : 0"
	}
}

// Either is the expression of a slot's local. A conditional would unify the types of its two sides.
func (f Form) Either(slot Slot) string {
	if !f.oneValue() {
		return f.tryEither(slot)
	}
	// A missing output must stay an error, which try would catch. concat unifies only lists, and these are tuples.
	return fmt.Sprintf("concat(data.%s.%s[*].outputs%s, [%s])[0]",
		module.RemoteState, f.Lookup, spell.Selector(slot.Output), f.FromVariable(slot))
}

// oneValue reports whether a local stands for one output of one state.
func (f Form) oneValue() bool { return f.Repeat == module.Single && f.Level == Value }

// tryEither puts first the side that fails for the other kind of unit: a gated block is an empty collection, not an
// error. That hides no missing output, unless oneValue holds. Either the local selects none, or both of its sides fail.
func (f Form) tryEither(slot Slot) string {
	if f.Repeat == module.Single {
		return fmt.Sprintf("try(%s, %s)", f.fromState(slot), f.FromVariable(slot))
	}
	return fmt.Sprintf("try(%s, %s)", f.FromVariable(slot), f.fromState(slot))
}

func (f Form) fromState(slot Slot) string {
	block := "data." + module.RemoteState + "." + f.Lookup
	selections := [...]string{Value: ".outputs" + spell.Selector(slot.Output), Outputs: ".outputs", Instance: ""}
	selection := selections[f.Level]
	switch {
	case f.Repeat == module.Single:
		return block + "[0]" + selection
	case f.Level == Instance:
		return block
	case f.Repeat == module.Count:
		return block + "[*]" + selection
	}
	return fmt.Sprintf("{ for k, v in %s : k => v%s }", block, selection)
}

// FromVariable is the side of a local that outlives the bridge.
func (f Form) FromVariable(slot Slot) string {
	variable := "var." + slot.Variable
	item, key := "outputs", "key"
	if f.element(item) == item {
		item, key = "v", "k"
	}
	switch f.Repeat {
	case module.Count:
		// The for keeps it a tuple, as a splat over a counted block is.
		return fmt.Sprintf("[for %s in %s : %s]", item, variable, f.element(item))
	case module.ForEach:
		return fmt.Sprintf("{ for %s, %s in %s : %s => %s }", key, item, variable, key, f.element(item))
	default:
		return f.element(variable)
	}
}

// Copies reports whether FromVariable changes nothing but a list into a tuple, or a map into an object.
func (f Form) Copies() bool { return f.element("v") == "v" }

func (f Form) element(value string) string {
	if f.Level == Value {
		return value
	}
	if f.Typed {
		value = fmt.Sprintf("{ for k, v in %s : k => v if v != null }", value)
	}
	if f.Defaults != "" {
		value = fmt.Sprintf("merge(%s, %s)", f.Defaults, value)
	}
	if f.Level == Instance {
		value = "{ outputs = " + value + " }"
	}
	return value
}
