package repair

import (
	"bytes"
	"encoding/json"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// fixJSON repairs the strings of a JSON file. Each is read as the quoted template that it is, and a
// repair is kept if it leaves a JSON string.
func fixJSON(f *file, expr hclsyntax.Expression, r role) patches {
	var changes patches
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
	case *hclsyntax.TupleConsExpr:
		for _, element := range expr.Exprs {
			changes = append(changes, fixJSON(f, element, r)...)
		}
	case *hclsyntax.ObjectConsExpr:
		for _, item := range expr.Items {
			changes = append(changes, fixJSON(f, item.ValueExpr, r)...)
		}
	default:
		return fixJSONString(f, expr.Range().Start.Byte, r)
	}
	return changes
}

func fixJSONString(f *file, start int, r role) patches {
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
	native := newFile(&syntax.File{Path: f.Path, Src: src, JSON: true}, f.move, f.readOnly)
	native.viewers = f.viewers
	changes := native.goal(r).fix(expr)
	repaired := native.source(expr.Range(), changes)
	if len(changes) == 0 {
		return nil
	}
	if changed, _ := native.patched(expr, changes); isTemplate(changed) {
		repaired = repaired[1 : len(repaired)-1]
	} else {
		repaired = "${" + repaired + "}"
	}
	quoted, _ := json.Marshal(repaired)
	return patches{{Edit: edit.Edit{Start: start, End: start + int(decoder.InputOffset()), Text: string(quoted)}}}
}
