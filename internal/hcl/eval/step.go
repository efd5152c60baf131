package eval

import (
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// Step is the operation that gives a symbol's value, or the call that failed to give one.
type Step struct {
	// Operation is the name of a function, or of a construct such as "if", "for" or "index". A space parts it from
	// any detail.
	Operation string
	Operands  []cty.Value
}

// StepOf gives the step behind a symbol. It is zero for a value that only comes from outside.
func StepOf(symbol string) Step { return stored(symbol).step }

// Leaves lists the symbols of one kind of origin that a text is made of, at any depth, each once.
func Leaves(text string, kind OriginKind) []string {
	var found []string
	seen := map[string]bool{}
	var visit func(text string)
	visit = func(text string) {
		for _, symbol := range symbolPattern.FindAllString(text, -1) {
			if seen[symbol] {
				continue
			}
			seen[symbol] = true
			from := stored(symbol)
			if from.leaf && from.origins[0].Kind == kind {
				found = append(found, symbol)
			}
			visit(from.meaning)
		}
	}
	if !KnownText(text) {
		visit(text)
	}
	return found
}

// callError is the error of a function, with the arguments that it was given.
type callError struct {
	step Step
	err  error
}

func (e callError) Error() string { return e.step.Operation + ": " + e.err.Error() }
func (e callError) Unwrap() error { return e.err }

// failure makes the symbol for an expression that cannot be evaluated. A call that fails offline may work in a real
// run, so its arguments are part of what it means.
func failure(where hcl.Range, cause string, err error) cty.Value {
	call, _ := errors.AsType[callError](err)
	origin := Origin{Kind: Failure, Path: where.Filename, Line: where.Start.Line}
	size := fmt.Sprint(where.End.Byte - where.Start.Byte)
	return leaf(origin, call.step, cause, size, Fingerprint(call.step.Operands...))
}

// Cause says why the expression behind a symbol failed. It is empty for a symbol of any other origin.
func Cause(symbol string) string {
	origin, identity, isLeaf := Leaf(symbol)
	if !isLeaf || origin.Kind != Failure {
		return ""
	}
	return identity[0]
}
