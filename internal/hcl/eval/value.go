package eval

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// Null is the absent value.
var Null = cty.NullVal(cty.DynamicPseudoType)

// restKey holds the unknown part of an object that was merged from known and unknown maps.
const restKey = fence + "rest"

// String gives the text of a string value.
func String(value cty.Value) (string, bool) {
	if value == cty.NilVal || value.Type() != cty.String || value.IsNull() {
		return "", false
	}
	return value.AsString(), true
}

// Text converts a primitive to its text, and gives "" for anything else.
func Text(value cty.Value) string {
	if text, ok := String(value); ok {
		return text
	}
	if value.IsNull() || !value.Type().IsPrimitiveType() {
		return ""
	}
	converted, _ := convert.Convert(value, cty.String)
	return converted.AsString()
}

// Texts gives the text of each element of a sequence. A symbol is a sequence of itself.
func Texts(value cty.Value) []string {
	if IsSymbol(value) {
		return []string{value.AsString()}
	}
	if value.IsNull() || !value.CanIterateElements() {
		return nil
	}
	var texts []string
	for _, element := range value.Elements() {
		texts = append(texts, Text(element))
	}
	return texts
}

// StringsIn lists the strings of a value, at any depth.
func StringsIn(value cty.Value) []string {
	if text, isString := String(value); isString {
		return []string{text}
	}
	var texts []string
	if !value.IsNull() && value.CanIterateElements() {
		for _, element := range value.Elements() {
			texts = append(texts, StringsIn(element)...)
		}
	}
	return texts
}

// IsMapping reports whether value is an object or a map.
func IsMapping(value cty.Value) bool {
	return !value.IsNull() && (value.Type().IsObjectType() || value.Type().IsMapType())
}

// Fields gives the entries of a mapping that are certain to exist. rest stands for any others,
// and is null when there are none.
func Fields(value cty.Value) (fields map[string]cty.Value, rest cty.Value) {
	if IsSymbol(value) {
		return map[string]cty.Value{}, value
	}
	if !IsMapping(value) || value.LengthInt() == 0 {
		return map[string]cty.Value{}, Null
	}
	fields = make(map[string]cty.Value, value.LengthInt())
	copyEntries(fields, value)
	rest, open := fields[restKey]
	if !open {
		return fields, Null
	}
	delete(fields, restKey)
	return fields, rest
}

// copyEntries adds the entries of a mapping to fields. An object's are not sorted first, as cty would have them.
func copyEntries(fields map[string]cty.Value, mapping cty.Value) {
	if mapping.Type().IsMapType() {
		maps.Copy(fields, mapping.AsValueMap())
		return
	}
	for name := range mapping.Type().AttributeTypes() {
		fields[name] = mapping.GetAttr(name)
	}
}

// HasRest reports whether Fields would give a rest, and copies nothing.
func HasRest(value cty.Value) bool { return IsSymbol(value) || IsMapping(value) && opaque(value) }

// Field gives one entry of a mapping, or null.
func Field(value cty.Value, name string) cty.Value {
	if value.IsNull() {
		return Null
	}
	if isPlainObject(value) && KnownText(name) {
		if value.Type().HasAttribute(name) {
			return value.GetAttr(name)
		}
		return Null
	}
	if field, err := index(value, cty.StringVal(name), nil); err == nil {
		return field
	}
	return Null
}

func isPlainObject(value cty.Value) bool {
	return !value.IsNull() && value.Type().IsObjectType() && !opaque(value)
}

// opaque reports whether the keys or the length of value are unknown.
func opaque(value cty.Value) bool {
	if IsSymbol(value) {
		return true
	}
	if value.IsNull() {
		return false
	}
	if value.Type().IsSetType() {
		return !Known(value)
	}
	if value.Type().IsMapType() {
		return value.HasIndex(cty.StringVal(restKey)).True()
	}
	return value.Type().IsObjectType() && hasAttribute(value, restKey)
}

// hasAttribute spares a name that is normalised already, as all are that come from HCL, cty's costly check of that.
func hasAttribute(object cty.Value, name string) bool {
	_, found := object.Type().AttributeTypes()[name]
	return found
}

// Countable reports whether value is a collection whose keys are all known.
func Countable(value cty.Value) bool {
	return !value.IsNull() && value.CanIterateElements() && !opaque(value)
}

// Merge is Terraform's merge. An unknown map makes the entries before it unknown, and none after it.
func Merge(mappings ...cty.Value) cty.Value {
	mappings = slices.DeleteFunc(slices.Clone(mappings), func(mapping cty.Value) bool {
		return mapping.IsNull() || IsMapping(mapping) && mapping.LengthInt() == 0
	})
	if len(mappings) == 1 && isPlainObject(mappings[0]) {
		return mappings[0]
	}
	merged := map[string]cty.Value{}
	for _, mapping := range mappings {
		if isPlainObject(mapping) {
			copyEntries(merged, mapping)
			continue
		}
		fields, rest := Fields(mapping)
		if !rest.IsNull() {
			for name, earlier := range merged {
				merged[name] = Derive("merge "+name, earlier, rest)
			}
			if _, open := merged[restKey]; !open {
				merged[restKey] = rest
			}
		}
		maps.Copy(merged, fields)
	}
	return cty.ObjectVal(merged)
}

// Fingerprint is a text that is equal for equal content. It ignores the difference between a
// list and a tuple, and between a map and an object.
func Fingerprint(values ...cty.Value) string {
	var text strings.Builder
	for _, value := range values {
		fingerprint(&text, value)
	}
	return text.String()
}

func fingerprint(text *strings.Builder, value cty.Value) {
	switch {
	case value.IsNull():
		text.WriteString("null")
	case value.Type() == cty.String:
		text.WriteString(strconv.Quote(value.AsString()))
	case value.Type().IsPrimitiveType():
		text.WriteString(Text(value))
	default:
		mapping := IsMapping(value)
		brackets := "[]"
		if mapping {
			brackets = "{}"
		}
		text.WriteByte(brackets[0])
		for key, element := range value.Elements() {
			if mapping {
				fingerprint(text, key)
			}
			fingerprint(text, element)
		}
		text.WriteByte(brackets[1])
	}
	text.WriteByte(',')
}

// Strings makes a list of strings.
func Strings(texts ...string) cty.Value {
	if len(texts) == 0 {
		return cty.ListValEmpty(cty.String)
	}
	values := make([]cty.Value, len(texts))
	for i, text := range texts {
		values[i] = cty.StringVal(text)
	}
	return cty.ListVal(values)
}

// Export turns symbols into cty's own unknowns, for code that does not know this package.
func Export(value cty.Value) cty.Value {
	switch {
	case Known(value):
		return value
	case opaque(value):
		return cty.DynamicVal
	case value.Type() == cty.String:
		return cty.UnknownVal(cty.String)
	case IsMapping(value):
		fields := value.AsValueMap()
		for name, field := range fields {
			fields[name] = Export(field)
		}
		return cty.ObjectVal(fields)
	}
	elements := value.AsValueSlice()
	for i, element := range elements {
		elements[i] = Export(element)
	}
	return cty.TupleVal(elements)
}
