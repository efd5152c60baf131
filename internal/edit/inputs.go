package edit

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// FinalInputs gives the part of a unit's inputs that nothing overrides: the last argument of a merge, or else
// the whole. It is nil for a unit that has none.
func (d *Doc) FinalInputs() hclsyntax.Expression {
	if merge := d.mergedInputs(); merge != nil {
		return merge.Args[len(merge.Args)-1]
	}
	if attr := d.Body().Attributes["inputs"]; attr != nil {
		return attr.Expr
	}
	return nil
}

func (d *Doc) mergedInputs() *hclsyntax.FunctionCallExpr {
	if attr := d.Body().Attributes["inputs"]; attr != nil {
		if call, ok := attr.Expr.(*hclsyntax.FunctionCallExpr); ok && call.Name == "merge" && len(call.Args) > 0 && !call.ExpandFinal {
			return call
		}
	}
	return nil
}

// AddInputs adds lines of `key = value` to a unit's inputs, where nothing that is there can override them.
func (d *Doc) AddInputs(entries string) {
	final, merge, object := d.FinalInputs(), d.mergedInputs(), "{\n"+entries+"\n}"
	switch literal, isLiteral := final.(*hclsyntax.ObjectConsExpr); {
	case entries == "":
	case final == nil:
		d.Append("inputs = " + object)
	case isLiteral && (merge == nil || literal.SrcRange.Start.Line != literal.SrcRange.End.Line):
		d.AddEntries(literal, entries)
	case merge != nil:
		d.AddArgument(merge, object)
	default:
		d.Wrap(final.Range(), "merge(", ", "+d.tidy(object)+")")
	}
}
