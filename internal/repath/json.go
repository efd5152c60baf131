package repath

import (
	"bytes"
	"encoding/json"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/syntax"
)

// fixJSON repairs the strings of a JSON file. Each is read as the quoted template that it is, and a
// repair is kept if it leaves a JSON string.
func (f *file) fixJSON(expr hclsyntax.Expression, r role) patches {
	var changes patches
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
	case *hclsyntax.TupleConsExpr:
		for _, element := range expr.Exprs {
			changes = append(changes, f.fixJSON(element, r)...)
		}
	case *hclsyntax.ObjectConsExpr:
		for _, item := range expr.Items {
			changes = append(changes, f.fixJSON(item.ValueExpr, r)...)
		}
	default:
		return f.fixJSONString(expr.Range().Start.Byte, r)
	}
	return changes
}

func (f *file) fixJSONString(start int, r role) patches {
	var content string
	decoder := json.NewDecoder(bytes.NewReader(f.Src[start:]))
	if decoder.Decode(&content) != nil {
		return nil
	}
	src := []byte(`"` + content + `"`)
	expr, err := syntax.ParseExpression(f.Path, src)
	if err != nil {
		return nil
	}
	native := &file{File: &syntax.File{Path: f.Path, Src: src, JSON: true}, move: f.move, viewers: f.viewers, frozen: f.frozen}
	changes := native.fix(expr, r, f.viewers)
	repaired := native.source(expr.Range(), changes)
	if len(changes) == 0 {
		return nil
	}
	if changed, _ := native.patched(expr, changes); native.isTemplate(changed) {
		repaired = repaired[1 : len(repaired)-1]
	} else {
		repaired = "${" + repaired + "}"
	}
	quoted, _ := json.Marshal(repaired)
	return patches{{Edit: edit.Edit{Start: start, End: start + int(decoder.InputOffset()), Text: string(quoted)}}}
}
