package emit

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// Input is one entry of a unit's inputs.
type Input struct {
	Name, Value string
	// Comment is a line to put above it, with its #, or "".
	Comment string
}

// FindInput gives the entry by which a file's inputs spell out a name, or nil. Of several, the last one counts:
//
//	inputs = merge({ size = 1 }, local.common, { size = 2 })
func FindInput(file *syntax.File, name string) *hclsyntax.ObjectConsItem {
	parts, _ := inputParts(file)
	for _, part := range slices.Backward(parts) {
		if entry := syntax.Entry(part, name); entry != nil {
			return entry
		}
	}
	return nil
}

// inputParts gives the arguments of the merge that makes a file's inputs, with that call, or else the inputs whole.
func inputParts(file *syntax.File) ([]hclsyntax.Expression, *hclsyntax.FunctionCallExpr) {
	attr := file.Body().Attributes["inputs"]
	if attr == nil {
		return nil, nil
	}
	call, ok := attr.Expr.(*hclsyntax.FunctionCallExpr)
	if ok && call.Name == "merge" && len(call.Args) > 0 && !call.ExpandFinal {
		return call.Args, call
	}
	return []hclsyntax.Expression{attr.Expr}, nil
}

// SetInputs changes the entries that nothing overrides, and adds the others.
func SetInputs(doc *edit.Doc, inputs []Input) {
	parts, _ := inputParts(doc.File)
	var added []string
	commented := map[int]bool{}
	for _, input := range inputs {
		entry := FindInput(doc.File, input.Name)
		// In merge({ size = 1 }, local.common), the local may set size too.
		if entry == nil || entry != syntax.Entry(parts[len(parts)-1], input.Name) {
			if input.Comment != "" {
				added = append(added, input.Comment)
			}
			added = append(added, spell.Key(input.Name)+" = "+input.Value)
			continue
		}
		doc.Replace(entry.ValueExpr.Range(), input.Value)
		at := commentPlace(doc, entry)
		present := commented[at] || bytes.HasSuffix(bytes.TrimSpace(doc.Src[:at]), []byte(input.Comment))
		if input.Comment != "" && !present {
			commented[at] = true
			doc.AddAbove(at, input.Comment)
		}
	}
	if len(added) > 0 {
		addInputs(doc, strings.Join(added, "\n"))
	}
}

// commentPlace is the start of an entry that begins its line, or else that of the inputs.
func commentPlace(doc *edit.Doc, entry *hclsyntax.ObjectConsItem) int {
	at := entry.KeyExpr.Range().Start.Byte
	if bytes.HasSuffix(bytes.TrimRight(doc.Src[:at], " \t"), []byte("\n")) {
		return at
	}
	return doc.Body().Attributes["inputs"].SrcRange.Start.Byte
}

// addInputs adds lines of `key = value` at the end of the inputs, where nothing can override them.
func addInputs(doc *edit.Doc, entries string) {
	object := "{\n" + entries + "\n}"
	parts, merge := inputParts(doc.File)
	if len(parts) == 0 {
		doc.Append("inputs = " + object)
		return
	}
	last := parts[len(parts)-1]
	literal, isLiteral := last.(*hclsyntax.ObjectConsExpr)
	switch {
	case isLiteral && (merge == nil || literal.SrcRange.Start.Line != literal.SrcRange.End.Line):
		// inputs = { ... }, or a merge that ends in an object of several lines
		doc.AddEntries(literal, entries)
	case merge != nil:
		// inputs = merge(local.common, { size = 1 })
		doc.AddArgument(merge, object)
	default:
		// inputs = local.common
		doc.Wrap(last.Range(), "merge(", ", "+string(edit.Format([]byte(object)))+")")
	}
}

// MergeInputs lays a map over a file's inputs.
func MergeInputs(doc *edit.Doc, mapping string) {
	parts, merge := inputParts(doc.File)
	switch {
	case len(parts) == 0:
		doc.Append("inputs = " + mapping)
	case merge != nil:
		doc.AddArgument(merge, mapping)
	default:
		doc.Wrap(parts[0].Range(), "merge(", ", "+mapping+")")
	}
}
