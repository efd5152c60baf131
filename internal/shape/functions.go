package shape

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/syntax"
)

// fixedResults holds the functions whose result has one type, whatever they are given.
var fixedResults = func() map[string]Shape {
	results := map[string]Shape{}
	for _, group := range []struct {
		shape Shape
		names string
	}{
		{stringShape, `abspath base64decode base64encode base64gzip base64sha256 base64sha512 basename bcrypt chomp cidrhost
			cidrnetmask cidrsubnet dirname file filebase64 filebase64sha256 filebase64sha512 filemd5 filesha1 filesha256 filesha512 format
			formatdate indent join jsonencode lower md5 pathexpand plantimestamp replace sha1 sha256 sha512 strrev substr textdecodebase64
			textencodebase64 timeadd timestamp title trim trimprefix trimspace trimsuffix upper urlencode uuid uuidv5 yamlencode`},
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
		return map[string]Shape{"tostring": stringShape, "tonumber": numberShape, "tobool": boolShape}[call.Name].orNull(first.MayBeNull())
	case "tolist", "toset", "tomap", "distinct":
		return s.collected(call, first)
	case "sensitive", "nonsensitive":
		return first
	case "try":
		return join(args...)
	case "jsondecode", "yamldecode", "csvdecode", "templatefile":
		return s.evaluated(call)
	case "setunion", "setintersection", "setsubtract":
		if !slices.ContainsFunc(args, func(arg Shape) bool { return !isString(arg.At(AnyKey)) }) {
			return Of(cty.Set(cty.String))
		}
	case "one":
		return first.At(AnyKey).orNull(true)
	case "element":
		return first.At(AnyKey)
	case "lookup":
		return lookedUp(call, args)
	case "merge":
		return merged(args)
	}
	if types, ok := typesOf(args); ok {
		if result, ok := eval.ReturnType(call.Name, types); ok {
			return Of(result)
		}
	}
	return structural(call.Name, args)
}

// evaluated serves the functions whose result type follows from the content of a file or string.
func (s scope) evaluated(call *hclsyntax.FunctionCallExpr) Shape {
	if s.instance == nil || len(s.names) > 0 {
		return Shape{}
	}
	return ofValue(s.instance.Eval(call, module.Each{}))
}

// collected is the result of tolist and its kin. Nothing gives an empty one an element type.
func (s scope) collected(call *hclsyntax.FunctionCallExpr, from Shape) Shape {
	parts := from.parts()
	if from.kind == typed {
		parts = []Shape{from.At(AnyKey)}
	} else if s.instance != nil {
		if value := s.instance.Eval(call.Args[0], module.Each{}); eval.Countable(value) && value.LengthInt() == 0 {
			parts = nil
		}
	}
	// A null takes the type of its neighbours.
	parts = slices.DeleteFunc(slices.Clone(parts), func(part Shape) bool { return part.kind == null })
	element := cty.DynamicPseudoType
	if types, ok := typesOf(parts); ok && len(types) > 0 {
		if unified, _ := convert.UnifyUnsafe(types); unified != cty.NilType {
			element = unified
		}
	}
	collection := map[string]func(cty.Type) cty.Type{"tolist": cty.List, "distinct": cty.List, "toset": cty.Set, "tomap": cty.Map}[call.Name]
	return Of(collection(element)).orNull(from.MayBeNull())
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
		return found.orNull(args[2].MayBeNull())
	}
	return join(found, args[2])
}

func merged(args []Shape) Shape {
	fields, static, isObject := map[string]Shape{}, true, false
	var elements []Shape
	for _, arg := range args {
		maps.Copy(fields, arg.fields)
		static = static && arg.kind == object && !arg.nullable
		isObject = isObject || (arg.kind == object || arg.kind == objectOf && arg.elements[0].kind != unknown) && !arg.nullable
		elements = append(elements, elementsOf(arg)...)
	}
	same := !slices.ContainsFunc(args, func(arg Shape) bool { return arg.kind != typed || !arg.typ.Equals(args[0].typ) })
	switch {
	case static:
		return Shape{kind: object, fields: fields}
	case same:
		return Of(args[0].typ)
	case isObject:
		return mappingOf(join(elements...))
	}
	return mappingOf(Shape{})
}

// elementsOf is like At(AnyKey), but gives nothing for an empty tuple or object.
func elementsOf(collection Shape) []Shape {
	if collection.kind == tuple || collection.kind == object {
		return collection.parts()
	}
	return []Shape{collection.At(AnyKey)}
}

func (s Shape) isTuple() bool {
	return s.kind == tuple || s.kind == tupleOf && s.elements[0].kind != unknown
}

// structural serves the functions that make a tuple when they are given a tuple or an object.
func structural(name string, args []Shape) Shape {
	first := args[0]
	isObject := first.kind == object || first.kind == objectOf && first.elements[0].kind != unknown
	switch {
	case name == "flatten":
		return sequenceOf(join(leaves(first)...))
	case name == "concat" && slices.ContainsFunc(args, Shape.isTuple):
		var elements []Shape
		for _, arg := range args {
			elements = append(elements, elementsOf(arg)...)
		}
		return sequenceOf(join(elements...))
	case name == "keys" && isObject:
		return sequenceOf(stringShape)
	case name == "values" && isObject, (name == "slice" || name == "reverse") && first.isTuple():
		return sequenceOf(first.At(AnyKey))
	case name == "zipmap" && len(args) == 2 && args[1].isTuple():
		return mappingOf(args[1].At(AnyKey))
	case name == "zipmap":
		return mappingOf(Shape{})
	case slices.Contains([]string{"concat", "keys", "values", "slice", "reverse", "chunklist", "coalescelist"}, name):
		return sequenceOf(Shape{})
	}
	return Shape{}
}

func leaves(shape Shape) []Shape {
	if !shape.isSequence() && (shape.kind != typed || !shape.typ.IsSetType()) {
		return []Shape{shape}
	}
	var found []Shape
	for _, element := range elementsOf(shape) {
		found = append(found, leaves(element)...)
	}
	return found
}

// expanded serves a call that ends in "...", which may have any number of arguments.
func expanded(name string, args []Shape) Shape {
	switch args[len(args)-1] = args[len(args)-1].At(AnyKey); name {
	case "merge":
		if result := merged(args); result.kind != typed {
			return mappingOf(result.At(AnyKey))
		}
		return mappingOf(Shape{})
	case "concat":
		return structural(name, args)
	}
	return Shape{}
}
