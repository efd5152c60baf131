package region

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
	regions "github.com/tfrewire/tfrewire/internal/model/region"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
)

// attributeAt gives the attribute that holds an offset, and the blocks around it, outermost first.
func attributeAt(body *hclsyntax.Body, offset int) (*hclsyntax.Attribute, []*hclsyntax.Block) {
	for _, attr := range body.Attributes {
		if attr.SrcRange.ContainsOffset(offset) {
			return attr, nil
		}
	}
	for _, block := range body.Blocks {
		if attr, inner := attributeAt(block.Body, offset); attr != nil {
			return attr, append([]*hclsyntax.Block{block}, inner...)
		}
	}
	return nil, nil
}

// judgeCode judges a mention by the syntax around it. isValue is false in a comment, a label or a reference.
func (f *mentionFinder) judgeCode(file *syntax.File, offset int) (kept Reason, isValue bool) {
	attr, blocks := attributeAt(file.Body(), offset)
	if attr == nil {
		return "", false
	}
	// name is that of the innermost attribute or entry.
	name := attr.Name
	isValue = file.JSON
	var embedded *syntax.File
	syntax.Visit(attr.Expr, func(node hclsyntax.Node) {
		if !node.Range().ContainsOffset(offset) {
			return
		}
		switch node := node.(type) {
		case *hclsyntax.LiteralValueExpr, *hclsyntax.ObjectConsKeyExpr:
			isValue = true
		case *hclsyntax.TemplateExpr:
			if code := embeddedCode(file, node); code != nil {
				embedded = code
			}
		case *hclsyntax.BinaryOpExpr:
			// count = var.region == "us-east-1" ? 1 : 0
			if node.Op == hclsyntax.OpEqual || node.Op == hclsyntax.OpNotEqual {
				kept = IsCompared
			}
		case *hclsyntax.FunctionCallExpr:
			if slices.Contains([]string{"contains", "strcontains", "startswith", "endswith"}, node.Name) {
				kept = IsCompared
			}
		case *hclsyntax.TupleConsExpr:
			if f.listsRegions(node.Exprs, offset) {
				kept = IsOneOfSet
			}
		case *hclsyntax.ObjectConsExpr:
			key, inTable := f.entryAt(node, offset)
			name = key
			if inTable {
				kept = IsOneOfSet
			}
		}
	})
	if embedded != nil && kept == "" {
		// provider "aws" { alias = "edge" ... } in the contents of a generate block.
		return f.judgeCode(embedded, offset)
	}
	if reason := judgePlace(blocks, attr.Name, name); reason != "" {
		kept = reason
	}
	return kept, isValue
}

// embeddedCode gives the blocks that a heredoc writes, at the file's own offsets, or nil for any other text.
func embeddedCode(file *syntax.File, expr hclsyntax.Expression) *syntax.File {
	span, isHeredoc := edit.HeredocLines(file.Src, expr)
	if !isHeredoc {
		return nil
	}
	if code := edit.Embedded(file, span); code.Err == nil && len(code.Body().Blocks) > 0 {
		return code
	}
	return nil
}

// listsRegions reports whether the offset is in a list such as ["us-east-1", "eu-west-1"].
func (f *mentionFinder) listsRegions(elements []hclsyntax.Expression, offset int) bool {
	isElement, hasOther := false, false
	for _, element := range elements {
		text, isText := syntax.Literal(element)
		isElement = isElement || isText && element.Range().ContainsOffset(offset)
		hasOther = hasOther || f.isOther(text)
	}
	return isElement && hasOther
}

// entryAt gives the key of the entry that holds the offset, and whether the object is a table of several regions.
func (f *mentionFinder) entryAt(object *hclsyntax.ObjectConsExpr, offset int) (key string, inTable bool) {
	hasOther := false
	for _, item := range object.Items {
		name, _ := syntax.KeyName(item.KeyExpr)
		hasOther = hasOther || f.isOther(name)
		if hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range()).ContainsOffset(offset) {
			key = name
		}
	}
	return key, hasOther && (f.isOther(key) || regions.Normal(key) == f.layout.name.from)
}

// judgePlace judges by the blocks around a mention. name is the innermost name that its value has.
func judgePlace(blocks []*hclsyntax.Block, attribute, name string) Reason {
	// The key of the copy's own state follows the region. The bucket does not.
	ofOwnState := attribute == "remote_state"
	for _, block := range blocks {
		switch {
		case block.Type == "provider" && block.Body.Attributes["alias"] != nil:
			return OfAlias
		case block.Type == "data" && syntax.Label(block) == module.RemoteState:
			return OfState
		case block.Type == "variable" && attribute == "default" && namesState(syntax.Label(block)):
			return OfState
		case block.Type == "validation":
			return IsCompared
		case block.Type == "remote_state" || block.Type == "backend" && blocks[0].Type == "terraform":
			ofOwnState = true
		}
	}
	if ofOwnState && !slices.Contains(paths.KeySettings, name) || namesState(name) {
		return OfState
	}
	return ""
}

// markDeciding finds the local by which a region.hcl gives its region: one of a usual name, or else the first.
func markDeciding(file *syntax.File, mentions []mention) {
	deciding := -1
	for i, m := range mentions {
		attr, _ := attributeAt(file.Body(), m.Start)
		if attr == nil || m.kept != "" {
			continue
		}
		if text, _ := syntax.Literal(attr.Expr); len(text) != m.End-m.Start {
			continue
		}
		if slices.Contains(regions.InputNames, attr.Name) {
			mentions[i].decides = true
			deciding = i
		} else if deciding < 0 {
			deciding = i
		}
	}
	if deciding >= 0 {
		mentions[deciding].decides = true
	}
}
