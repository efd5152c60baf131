package eval

import (
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

func (e *evaluator) splat(expr *hclsyntax.SplatExpr) (cty.Value, error) {
	source, err := e.eval(expr.Source)
	if err != nil || source.IsNull() {
		return cty.EmptyTupleVal, err
	}
	elements := []cty.Value{source}
	if source.CanIterateElements() && !IsMapping(source) {
		elements = source.AsValueSlice()
	}
	for i, element := range elements {
		e.elements = append(e.elements, element)
		elements[i], err = e.eval(expr.Each)
		e.elements = e.elements[:len(e.elements)-1]
		if err != nil {
			return Null, err
		}
	}
	switch {
	case IsSymbol(source):
		return e.derive("splat", elements...), nil
	case source.Type().IsCollectionType() && len(elements) > 0 && cty.CanListVal(elements):
		return cty.ListVal(elements), nil
	}
	return cty.TupleVal(elements), nil
}

// entry is the result of one turn of a for expression.
type entry struct {
	key         string
	value, keep cty.Value
}

func (e *evaluator) loop(expr *hclsyntax.ForExpr) (cty.Value, error) {
	collection, err := e.eval(expr.CollExpr)
	if err != nil {
		return Null, err
	}
	if opaque(collection) {
		// One turn over a symbolic element records what the body does, so different bodies give different symbols.
		turn, err := e.turn(expr, Derive("key", collection), Derive("element", collection))
		return e.derive("for", collection, cty.StringVal(turn.key), turn.value, turn.keep), err
	}
	if collection.IsNull() || !collection.CanIterateElements() {
		return Null, errors.New("a for expression needs a collection")
	}
	var entries []entry
	certain := true
	for key, element := range collection.Elements() {
		turn, err := e.turn(expr, key, element)
		if err != nil {
			return Null, err
		}
		if e.steps > maxSteps {
			return e.node(expr)
		}
		if !turn.keep.RawEquals(cty.False) {
			entries = append(entries, turn)
			certain = certain && Known(turn.keep) && (!expr.Group || KnownText(turn.key))
		}
	}
	if certain {
		return collect(expr, entries)
	}
	var operands []cty.Value
	for _, turn := range entries {
		operands = append(operands, cty.StringVal(turn.key), turn.value, turn.keep)
	}
	return e.derive("for", operands...), nil
}

func (e *evaluator) turn(expr *hclsyntax.ForExpr, key, element cty.Value) (entry, error) {
	outer := len(e.bound)
	e.bound = append(e.bound, binding{expr.KeyVar, key}, binding{expr.ValVar, element})
	defer func() { e.bound = e.bound[:outer] }()

	turn := entry{value: Null, keep: cty.True}
	var err error
	if expr.CondExpr != nil {
		if turn.keep, err = e.eval(expr.CondExpr); err != nil {
			return entry{value: Null, keep: cty.False}, err
		}
		if Known(turn.keep) {
			holds, err := truth(turn.keep)
			turn.keep = cty.BoolVal(holds)
			if !holds {
				return turn, err
			}
		}
	}
	if expr.KeyExpr != nil {
		if turn.key, err = e.key(expr.KeyExpr); err != nil {
			return turn, err
		}
	}
	turn.value, err = e.eval(expr.ValExpr)
	return turn, err
}

func collect(expr *hclsyntax.ForExpr, entries []entry) (cty.Value, error) {
	if expr.KeyExpr == nil {
		values := make([]cty.Value, len(entries))
		for i, turn := range entries {
			values[i] = turn.value
		}
		return cty.TupleVal(values), nil
	}
	fields, groups := map[string]cty.Value{}, map[string][]cty.Value{}
	for _, turn := range entries {
		if expr.Group {
			groups[turn.key] = append(groups[turn.key], turn.value)
			turn.value = cty.TupleVal(groups[turn.key])
		} else if _, taken := fields[turn.key]; taken {
			return Null, fmt.Errorf("two elements have the key %q", turn.key)
		}
		put(fields, turn.key, turn.value)
	}
	return cty.ObjectVal(fields), nil
}
