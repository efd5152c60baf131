package convert

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/graph"
)

func typeLines(producer *graph.Unit, name, typ string) string {
	owner := producer.Dir
	if producer.Inspected() && !graph.Pinned(producer.Module.Dir) {
		owner = producer.Module.Dir
	}
	return fmt.Sprintf("output %s %s {\n  type = %s\n}", edit.Quote(owner), edit.Quote(name), typ)
}

// typeText spells a type constraint, with an object's attributes on lines of their own.
func typeText(typ cty.Type) string {
	switch {
	case typ == cty.DynamicPseudoType:
		return "any"
	case typ.IsPrimitiveType():
		return typ.FriendlyName()
	case typ.IsListType():
		return "list(" + typeText(typ.ElementType()) + ")"
	case typ.IsSetType():
		return "set(" + typeText(typ.ElementType()) + ")"
	case typ.IsMapType():
		return "map(" + typeText(typ.ElementType()) + ")"
	case typ.IsTupleType():
		var elements []string
		for _, element := range typ.TupleElementTypes() {
			elements = append(elements, typeText(element))
		}
		return "tuple([" + strings.Join(elements, ", ") + "])"
	}
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(typ.AttributeTypes())) {
		attribute := typeText(typ.AttributeType(name))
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

func typeLine(typ cty.Type) string {
	return strings.NewReplacer("{\n", "{ ", "\n}", " }", "\n", ", ").Replace(typeText(typ))
}
