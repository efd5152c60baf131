package eval

import (
	"errors"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

func (e *evaluator) object(expr *hclsyntax.ObjectConsExpr) (cty.Value, error) {
	fields := make(map[string]cty.Value, len(expr.Items))
	for _, item := range expr.Items {
		key, err := e.key(item.KeyExpr)
		if err != nil {
			return Null, err
		}
		value, err := e.eval(item.ValueExpr)
		if err != nil {
			return Null, err
		}
		if !KnownText(key) {
			overwriteMaybe(fields, key, value)
		}
		put(fields, key, value)
	}
	return cty.ObjectVal(fields), nil
}

// overwriteMaybe makes unknown each earlier entry that an unknown key could name, since the last one wins.
func overwriteMaybe(fields map[string]cty.Value, key string, value cty.Value) {
	for name, earlier := range fields {
		if name != restKey && CouldEqual(name, key) {
			fields[name] = Derive("entry "+name, earlier, cty.StringVal(key), value)
		}
	}
}

// put adds an entry. One whose key is unknown joins the object's unknown rest.
func put(fields map[string]cty.Value, key string, value cty.Value) {
	if KnownText(key) {
		fields[key] = value
		return
	}
	operands := []cty.Value{cty.StringVal(key), value}
	if rest, ok := fields[restKey]; ok {
		operands = append(operands, rest)
	}
	fields[restKey] = Derive("entry", operands...)
}

func (e *evaluator) key(expr hclsyntax.Expression) (string, error) {
	if wrapper, ok := expr.(*hclsyntax.ObjectConsKeyExpr); ok {
		if word := hcl.ExprAsKeyword(wrapper.Wrapped); word != "" && !wrapper.ForceNonLiteral {
			return word, nil
		}
		expr = wrapper.Wrapped
	}
	key, err := e.eval(expr)
	if err != nil {
		return "", err
	}
	if key, err = convert.Convert(key, cty.String); err != nil || key.IsNull() {
		return "", errors.New("a key must be a string")
	}
	return key.AsString(), nil
}
