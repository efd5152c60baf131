package types

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// fixedResults holds the functions whose result has one type, whatever they are given.
var fixedResults = func() map[string]Shape {
	results := map[string]Shape{}
	for _, group := range []struct {
		shape Shape
		names string
	}{
		{stringShape, `abspath base64decode base64encode base64gzip base64sha256 base64sha512 basename bcrypt chomp
			cidrhost cidrnetmask cidrsubnet dirname file filebase64 filebase64sha256 filebase64sha512 filemd5 filesha1
			filesha256 filesha512 format formatdate indent join jsonencode lower md5 pathexpand plantimestamp replace
			sha1 sha256 sha512 strrev substr textdecodebase64 textencodebase64 timeadd timestamp title trim trimprefix
			trimspace trimsuffix upper urlencode uuid uuidv5 yamlencode`},
		{numberShape, "abs ceil floor index length log max min parseint pow signum sum timecmp"},
		{boolShape, "alltrue anytrue can contains endswith fileexists startswith strcontains"},
		{Of(cty.List(cty.String)), "cidrsubnets compact formatlist sort split"},
		{Of(cty.List(cty.Number)), "range"},
		{Of(cty.Set(cty.String)), "fileset"},
	} {
		for name := range strings.FieldsSeq(group.names) {
			results[name] = group.shape
		}
	}
	return results
}()

var primitiveConversions = map[string]Shape{"tostring": stringShape, "tonumber": numberShape, "tobool": boolShape}

func (s scope) call(call *hclsyntax.FunctionCallExpr) Shape {
	if result, ok := fixedResults[call.Name]; ok {
		return result
	}
	args := s.inferAll(call.Args)
	if len(args) == 0 {
		return Shape{}
	}
	if call.ExpandFinal {
		return expanded(call.Name, args)
	}
	first := args[0]
	switch call.Name {
	case "tostring", "tonumber", "tobool":
		return primitiveConversions[call.Name].orNull(first.MayBeNull())
	case "tolist", "toset", "tomap", "distinct":
		return collected(call.Name, first.filledIf(first.filled || s.evaluatesFilled(call.Args[0])))
	case "sensitive", "nonsensitive":
		return first
	case "try":
		return join(args...)
	case "coalesce":
		return coalesced(args)
	case "coalescelist":
		return join(args...).notNull()
	case "jsondecode", "yamldecode", "csvdecode", "templatefile":
		return s.evaluated(call)
	case "setunion", "setintersection", "setsubtract":
		return combinedSets(args)
	case "one":
		return only(first)
	case "element":
		return first.At(AnyKey)
	case "lookup":
		return lookedUp(call, args)
	case "merge":
		return merged(args)
	}
	if types, ok := typesOf(args); ok {
		if result, ok := eval.ReturnType(call.Name, types); ok {
			return Of(result).withHoles(slices.ContainsFunc(args, Shape.hasHoles))
		}
	}
	return structural(call.Name, args)
}

// value evaluates an expression, where it has one value in the frame.
func (s scope) value(expr hclsyntax.Expression) (cty.Value, bool) {
	if s.instance == nil || len(s.names) > 0 {
		return cty.NilVal, false
	}
	return s.instance.Eval(expr, module.Each{}), true
}

// evaluated serves the functions whose result type follows from the content of a file or string.
func (s scope) evaluated(call *hclsyntax.FunctionCallExpr) Shape {
	if value, ok := s.value(call); ok {
		return ofValue(value)
	}
	return Shape{}
}

func (s scope) evaluatesFilled(expr hclsyntax.Expression) bool {
	value, ok := s.value(expr)
	return ok && isFilled(value)
}

// only is the result of one. An empty list gives a null of its element type, and an empty tuple one of none.
func only(from Shape) Shape {
	element := from.At(AnyKey)
	switch {
	case from.kind == typed:
		return element.or(typedNull)
	case from.isTuple() || from.kind == loose:
		return join(element, Shape{kind: null})
	}
	return element.or(anyNull)
}

func lookedUp(call *hclsyntax.FunctionCallExpr, args []Shape) Shape {
	if len(args) < 2 {
		return Shape{}
	}
	key, static := syntax.Literal(call.Args[1])
	if !static {
		key = AnyKey
	}
	found := args[0].At(key)
	switch {
	case len(args) == 2 || args[0].kind == object && static && found.kind != unknown:
		return found
	case args[0].kind == typed:
		// The default is converted to the map's element type.
		return found.withHoles(args[2].hasHoles()).orNull(args[2].MayBeNull()).filledIf(false)
	case args[0].kind == loose:
		return Shape{}
	}
	return join(found, args[2])
}
