package emit

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

// Variable is a variable block.
type Variable struct {
	Name, Description string
	Type              cty.Type
	// Default is "" for a variable that is required.
	Default   string
	Sensitive bool
}

// Block spells the variable's block.
func (v Variable) Block() string {
	lines := append(description(v.Description), "type = "+TypeText(v.Type))
	if v.Default != "" {
		lines = append(lines, "default = "+v.Default)
	}
	if v.Sensitive {
		lines = append(lines, "sensitive = true")
	}
	return block("variable "+spell.Quote(v.Name), lines...)
}

// AddVariable declares a variable in the module in dir: above the first one that follows accepts, or else below the
// last. follows may be nil.
func (m *Modules) AddVariable(d *draft.Draft, dir string, v Variable, follows func(name string) bool) {
	text := v.Block()
	doc := m.open(d, dir, m.FileFor(dir, "variable"))
	existing := syntax.Blocks(doc.Body(), "variable")
	for _, other := range existing {
		if follows != nil && follows(syntax.Label(other)) {
			doc.InsertBefore(other.Range(), text)
			return
		}
	}
	if len(existing) > 0 {
		doc.InsertAfter(existing[len(existing)-1].Range(), text)
	} else {
		doc.Append(text)
	}
}

// Output is an output block.
type Output struct {
	Name, Description, Value string
	Sensitive                bool
}

// AddOutput declares an output in the module in dir.
func (m *Modules) AddOutput(d *draft.Draft, dir string, output Output) {
	lines := append(description(output.Description), "value = "+output.Value)
	if output.Sensitive {
		lines = append(lines, "sensitive = true")
	}
	m.open(d, dir, m.FileFor(dir, "output")).Append(block("output "+spell.Quote(output.Name), lines...))
}

// AddFile gives the module in dir a file of code, named after stem.
func (m *Modules) AddFile(d *draft.Draft, dir, stem, code string) {
	m.open(d, dir, m.newFile(dir, stem)).Append(code)
}

func description(text string) []string {
	if text == "" {
		return nil
	}
	return []string{"description = " + spell.Quote(text)}
}

// TypeText spells a type constraint, with an object's attributes on lines of their own.
func TypeText(typ cty.Type) string {
	switch {
	case typ == cty.DynamicPseudoType:
		return "any"
	case typ.IsPrimitiveType():
		return typ.FriendlyName()
	case typ.IsListType():
		return "list(" + TypeText(typ.ElementType()) + ")"
	case typ.IsSetType():
		return "set(" + TypeText(typ.ElementType()) + ")"
	case typ.IsMapType():
		return "map(" + TypeText(typ.ElementType()) + ")"
	case typ.IsTupleType():
		var elements []string
		for _, element := range typ.TupleElementTypes() {
			elements = append(elements, TypeText(element))
		}
		return "tuple([" + strings.Join(elements, ", ") + "])"
	}
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(typ.AttributeTypes())) {
		attribute := TypeText(typ.AttributeType(name))
		if typ.AttributeOptional(name) {
			attribute = "optional(" + attribute + ")"
		}
		lines.WriteString("\n" + name + " = " + attribute)
	}
	if lines.Len() > 0 {
		lines.WriteString("\n")
	}
	return "object({" + lines.String() + "})"
}
