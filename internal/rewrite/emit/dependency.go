package emit

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// Dependency is a dependency block.
type Dependency struct {
	Label string
	// Dir is the producer's directory, from the repository's root.
	Dir string
	// Mocks gives the types of the outputs that get placeholders, for the commands that change nothing.
	Mocks map[string]cty.Type
	// OrderOnly skips the outputs, of which the producer may have none.
	OrderOnly bool
}

// block spells the dependency for the unit in dir.
func (d Dependency) block(dir string) string {
	lines := []string{"config_path = " + spell.Quote(tree.Rel(dir, d.Dir))}
	if d.OrderOnly {
		lines = append(lines, "skip_outputs = true")
	}
	if len(d.Mocks) > 0 {
		lines = append(lines, "", mockAttributes(d.Mocks))
	}
	return block("dependency "+spell.Quote(d.Label), lines...)
}

// MockCommands are the commands that may use mocks. Plan is not one: it would save them into a file that is applied.
var MockCommands = []string{"init", "validate", "output"}

func mockAttributes(mocks map[string]cty.Type) string {
	return "mock_outputs_allowed_terraform_commands = " + spell.List(MockCommands) + "\n" +
		block("mock_outputs =", mockEntries(mocks))
}

func mockEntries(mocks map[string]cty.Type) string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(mocks)) {
		lines = append(lines, spell.Key(name)+" = "+spell.Wrapped(name, mock(name, mocks[name])))
	}
	return strings.Join(lines, "\n")
}

// AddMocks adds placeholders to a dependency block that has none, or whose mock_outputs are written out.
func AddMocks(doc *edit.Doc, dependency *hclsyntax.Block, mocks map[string]cty.Type) {
	existing := dependency.Body.Attributes["mock_outputs"]
	if existing == nil {
		lines := edit.Format([]byte(mockAttributes(mocks)))
		doc.AddAttribute(dependency, syntax.LastAttribute(dependency.Body), "\n"+string(lines))
	} else if object, ok := existing.Expr.(*hclsyntax.ObjectConsExpr); ok {
		doc.AddEntries(object, mockEntries(mocks))
	}
}

// mock spells a placeholder of a type. A collection has one element, so that code can index it.
func mock(name string, typ cty.Type) string {
	var parts []string
	switch {
	case typ == cty.Number:
		return "0"
	case typ == cty.Bool:
		return "false"
	case typ.IsListType() || typ.IsSetType():
		return "[" + mock(name, typ.ElementType()) + "]"
	case typ.IsMapType():
		return "{ mock = " + mock(name, typ.ElementType()) + " }"
	case typ.IsTupleType():
		for _, element := range typ.TupleElementTypes() {
			parts = append(parts, mock(name, element))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case typ.IsObjectType():
		for _, field := range slices.Sorted(maps.Keys(typ.AttributeTypes())) {
			parts = append(parts, spell.Key(field)+" = "+mock(field, typ.AttributeType(field)))
		}
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	return spell.Quote("mock-" + name)
}
