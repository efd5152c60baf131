package eval

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"
)

// fence opens and closes a symbol. It is a letter, so generated code that holds a symbol still parses.
const fence = "\ua66e"

const symbolLength = 2*len(fence) + 20

var symbolPattern = regexp.MustCompile(fence + "[0-9a-f]{20}" + fence)

// provenance is what a symbol remembers.
type provenance struct {
	origins OriginList
	// leaf marks a symbol that is its one origin, and is not derived from others. identity is what Unknown was given.
	leaf     bool
	identity []string
	// speculative marks a value that something unreadable may set, or may not.
	speculative bool
	// meaning is the text that the symbol is a hash of.
	meaning string
	// step is how the value is worked out. It is zero for a value that only comes from outside.
	step Step
}

// symbols interns provenance. A symbol's text is a hash of its meaning, so loading a repository again adds
// nothing to the table. It cannot shrink: a symbol lives on in any string, where the collector does not see it.
var symbols sync.Map

func intern(meaning string, from provenance) cty.Value {
	sum := sha256.Sum256([]byte(meaning))
	text := fence + hex.EncodeToString(sum[:10]) + fence
	from.meaning = meaning
	symbols.LoadOrStore(text, from)
	return cty.StringVal(text)
}

// Unknown makes the symbol for origin. Two values of one origin that may differ are told apart by identity.
func Unknown(origin Origin, identity ...string) cty.Value { return leaf(origin, Step{}, identity...) }

func leaf(origin Origin, step Step, identity ...string) cty.Value {
	name := origin.String()
	if origin.Kind == Failure {
		// The line is no part of the meaning, since an edit above it changes nothing.
		name = origin.Path
	}
	meaning := name + "\x00" + strings.Join(identity, "\x00")
	return intern(meaning, provenance{origins: OriginList{origin}, leaf: true, identity: identity, step: step})
}

// Derive makes the symbol for the result of an operation on values of which some are unknown.
func Derive(operation string, operands ...cty.Value) cty.Value {
	return derive(operation, false, operands)
}

// Speculate is Derive for a value that an unknown may or may not provide.
func Speculate(operation string, operands ...cty.Value) cty.Value {
	return derive("maybe "+operation, true, operands)
}

func derive(operation string, speculative bool, operands []cty.Value) cty.Value {
	meaning := operation + Fingerprint(operands...)
	from := provenanceOf(meaning)
	from.speculative = from.speculative || speculative
	from.step = Step{Operation: operation, Operands: slices.Clone(operands)}
	if len(from.origins) == 0 {
		return leaf(Origin{Kind: Operation, Name: operation}, from.step, meaning)
	}
	return intern(meaning, from)
}

func provenanceOf(text string) provenance {
	var all provenance
	for at := strings.Index(text, fence); at >= 0; at = strings.Index(text, fence) {
		entry, isSymbol := symbols.Load(text[at:min(at+symbolLength, len(text))])
		text = text[at+len(fence):]
		if isSymbol {
			text = text[symbolLength-len(fence):]
		}
		from, _ := entry.(provenance)
		all.origins = append(all.origins, from.origins...)
		all.speculative = all.speculative || from.speculative
	}
	all.origins = all.origins.sorted()
	return all
}

// IsSymbol reports whether nothing at all is known of value, not even its type.
func IsSymbol(value cty.Value) bool {
	text, ok := String(value)
	return ok && len(text) == symbolLength && strings.HasPrefix(text, fence) && strings.HasSuffix(text, fence)
}

// IsSpeculative reports whether value is a symbol made by Speculate, or from one.
func IsSpeculative(value cty.Value) bool {
	return IsSymbol(value) && provenanceOf(value.AsString()).speculative
}

// KnownText reports whether text holds no symbol.
func KnownText(text string) bool { return !strings.Contains(text, fence) }

// Known reports whether value holds no symbol, at any depth.
func Known(value cty.Value) bool {
	if text, ok := String(value); ok {
		return KnownText(text)
	}
	if value.IsNull() || !value.CanIterateElements() {
		return true
	}
	for key, element := range value.Elements() {
		if !Known(key) || !Known(element) {
			return false
		}
	}
	return true
}

// Origins lists the unknowns that the values depend on.
func Origins(values ...cty.Value) OriginList { return provenanceOf(Fingerprint(values...)).origins }

// Show renders text for a person, with each symbol as ${its origin}.
func Show(text string) string {
	if KnownText(text) {
		return text
	}
	return symbolPattern.ReplaceAllStringFunc(text, func(symbol string) string {
		return "${" + provenanceOf(symbol).origins.String() + "}"
	})
}

// CouldEqual reports whether some values of their symbols would make two texts equal.
// It judges by the known ends, and so errs towards true.
func CouldEqual(a, b string) bool {
	if KnownText(a) && KnownText(b) {
		return a == b
	}
	if KnownText(a) {
		a, b = b, a
	}
	left, right := symbolPattern.Split(a, -1), symbolPattern.Split(b, -1)
	headA, headB, tailA, tailB := left[0], right[0], left[len(left)-1], right[len(right)-1]
	if len(right) == 1 {
		return strings.HasPrefix(b, headA) && strings.HasSuffix(b[len(headA):], tailA)
	}
	return (strings.HasPrefix(headA, headB) || strings.HasPrefix(headB, headA)) &&
		(strings.HasSuffix(tailA, tailB) || strings.HasSuffix(tailB, tailA))
}

// Split parts text at its symbols. known has one element more than unknown.
func Split(text string) (known, unknown []string) {
	return symbolPattern.Split(text, -1), symbolPattern.FindAllString(text, -1)
}

// Meaning spells out the operation and the operands that a symbol was derived from, so that two symbols can be
// compared across a move of directories.
func Meaning(symbol string) string { return stored(symbol).meaning }

// Leaf gives what Unknown made a symbol of. It reports false for a symbol that was derived from others.
func Leaf(symbol string) (origin Origin, identity []string, ok bool) {
	from := stored(symbol)
	if !from.leaf {
		return Origin{}, nil, false
	}
	return from.origins[0], from.identity, true
}

func stored(symbol string) provenance {
	entry, _ := symbols.Load(symbol)
	from, _ := entry.(provenance)
	return from
}

// CutSymbol gives what follows the symbol that text starts with, and false if it starts with none.
func CutSymbol(text string) (rest string, found bool) {
	if len(text) < symbolLength || !strings.HasPrefix(text, fence) || !symbolPattern.MatchString(text[:symbolLength]) {
		return text, false
	}
	return text[symbolLength:], true
}
