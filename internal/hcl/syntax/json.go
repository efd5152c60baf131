package syntax

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
)

// BOM is the byte order mark that some editors put first.
const BOM = "\ufeff"

// labelCounts says which JSON properties are blocks, by the block that holds them, and how many labels they take.
var labelCounts = map[string]map[string]int{
	"": {
		"variable": 1, "output": 1, "module": 1, "provider": 1, "resource": 2, "data": 2, "locals": 0, "terraform": 0,
		"include": 1, "dependency": 1, "generate": 1, "dependencies": 0, "remote_state": 0,
	},
	"terraform": {"backend": 1, "cloud": 0, "required_providers": 0, "extra_arguments": 1},
	"cloud":     {"workspaces": 0},
	"backend":   {"workspaces": 0},
}

// parseJSON gives the native tree of a JSON file, so that everything after it knows one syntax.
func parseJSON(path string, src []byte) (*hclsyntax.Body, hcl.Diagnostics) {
	if bytes.HasPrefix(src, []byte(BOM)) {
		src = append([]byte("   "), src[len(BOM):]...)
	}
	root, problems := hcljson.ParseExpression(src, path)
	if problems.HasErrors() {
		return &hclsyntax.Body{}, problems
	}
	if holdsTemplates(path) {
		return jsonBody(root, "", true), nil
	}
	return jsonBody(root, "values", false), nil
}

// holdsTemplates tells code, whose strings are templates, from data.
func holdsTemplates(path string) bool {
	return strings.HasSuffix(path, ".tf.json") || strings.HasSuffix(path, ".tofu.json") ||
		strings.HasSuffix(path, ".hcl.json")
}

func jsonBody(object hcl.Expression, kind string, templates bool) *hclsyntax.Body {
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}, SrcRange: object.Range()}
	pairs, _ := hcl.ExprMap(object)
	for _, pair := range pairs {
		name := jsonKey(pair.Key)
		if labels, ok := labelCounts[kind][name]; ok {
			body.Blocks = append(body.Blocks, jsonBlocks(name, nil, labels, pair.Key.Range(), pair.Value)...)
			continue
		}
		expr := jsonExpr(pair.Value, templates && kind != "variable")
		if kind == "variable" && name == "type" {
			if parsed, err := ParseExpression(pair.Key.Range().Filename, []byte(jsonKey(pair.Value))); err == nil {
				expr = parsed
			}
		}
		if name != "//" {
			body.Attributes[name] = &hclsyntax.Attribute{
				Name:     name,
				Expr:     expr,
				SrcRange: hcl.RangeBetween(pair.Key.Range(), pair.Value.Range()),
			}
		}
	}
	return body
}

func jsonBlocks(kind string, labels []string, missing int, where hcl.Range, value hcl.Expression) hclsyntax.Blocks {
	var blocks hclsyntax.Blocks
	if items, problems := hcl.ExprList(value); !problems.HasErrors() {
		for _, item := range items {
			blocks = append(blocks, jsonBlocks(kind, labels, missing, where, item)...)
		}
		return blocks
	}
	pairs, _ := hcl.ExprMap(value)
	bareInclude := kind == "include" && len(pairs) > 0 && jsonKey(pairs[0].Key) == "path"
	if missing == 0 || bareInclude {
		body := jsonBody(value, kind, true)
		return hclsyntax.Blocks{{Type: kind, Labels: labels, Body: body, TypeRange: where,
			CloseBraceRange: value.Range()}}
	}
	for _, pair := range pairs {
		if label := jsonKey(pair.Key); label != "//" {
			longer := slices.Concat(labels, []string{label})
			blocks = append(blocks, jsonBlocks(kind, longer, missing-1, pair.Key.Range(), pair.Value)...)
		}
	}
	return blocks
}

func jsonKey(expr hcl.Expression) string {
	if value, _ := expr.Value(nil); value.Type() == cty.String {
		return value.AsString()
	}
	return ""
}

func jsonExpr(expr hcl.Expression, templates bool) hclsyntax.Expression {
	where := expr.Range()
	if items, problems := hcl.ExprList(expr); !problems.HasErrors() {
		tuple := &hclsyntax.TupleConsExpr{SrcRange: where}
		for _, item := range items {
			tuple.Exprs = append(tuple.Exprs, jsonExpr(item, templates))
		}
		return tuple
	}
	if pairs, problems := hcl.ExprMap(expr); !problems.HasErrors() {
		object := &hclsyntax.ObjectConsExpr{SrcRange: where}
		for _, pair := range pairs {
			object.Items = append(object.Items, hclsyntax.ObjectConsItem{
				KeyExpr:   jsonExpr(pair.Key, templates),
				ValueExpr: jsonExpr(pair.Value, templates),
			})
		}
		return object
	}
	value, _ := expr.Value(nil)
	if templates && value.Type() == cty.String {
		parsed, problems := hclsyntax.ParseTemplate([]byte(value.AsString()), where.Filename, where.Start)
		if !problems.HasErrors() {
			return parsed
		}
	}
	return &hclsyntax.LiteralValueExpr{Val: value, SrcRange: where}
}
