package eval

import (
	"errors"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

var operatorNames = map[*hclsyntax.Operation]string{
	hclsyntax.OpLogicalOr:          "||",
	hclsyntax.OpLogicalAnd:         "&&",
	hclsyntax.OpLogicalNot:         "!",
	hclsyntax.OpEqual:              "==",
	hclsyntax.OpNotEqual:           "!=",
	hclsyntax.OpGreaterThan:        ">",
	hclsyntax.OpGreaterThanOrEqual: ">=",
	hclsyntax.OpLessThan:           "<",
	hclsyntax.OpLessThanOrEqual:    "<=",
	hclsyntax.OpAdd:                "+",
	hclsyntax.OpSubtract:           "-",
	hclsyntax.OpMultiply:           "*",
	hclsyntax.OpDivide:             "/",
	hclsyntax.OpModulo:             "%",
	hclsyntax.OpNegate:             "negate",
}

func (e *evaluator) binary(expr *hclsyntax.BinaryOpExpr) (cty.Value, error) {
	logical := expr.Op == hclsyntax.OpLogicalOr || expr.Op == hclsyntax.OpLogicalAnd
	decisive := cty.BoolVal(expr.Op == hclsyntax.OpLogicalOr)
	operands := make([]cty.Value, 2)
	for i, side := range []hclsyntax.Expression{expr.LHS, expr.RHS} {
		var err error
		if operands[i], err = e.eval(side); err != nil {
			return Null, err
		}
		if logical && operands[i].RawEquals(decisive) {
			return decisive, nil
		}
	}
	return e.operate(expr.Op, operands...)
}

func (e *evaluator) operate(op *hclsyntax.Operation, operands ...cty.Value) (cty.Value, error) {
	if (op == hclsyntax.OpEqual || op == hclsyntax.OpNotEqual) && surelyDiffer(operands[0], operands[1]) {
		return cty.BoolVal(op == hclsyntax.OpNotEqual), nil
	}
	if !Known(cty.TupleVal(operands)) {
		return e.derive(operatorNames[op], operands...), nil
	}
	return callLibrary(op.Impl, operands)
}

// surelyDiffer decides comparisons such as "state-${unknown}" == "" and { a = unknown } == null.
func surelyDiffer(a, b cty.Value) bool {
	if IsSymbol(a) || IsSymbol(b) {
		return false
	}
	left, leftOK := String(a)
	right, rightOK := String(b)
	return a.IsNull() != b.IsNull() || leftOK && rightOK && !CouldEqual(left, right)
}

// attempt evaluates an expression whose failure is no error.
func (e *evaluator) attempt(expr hclsyntax.Expression) (cty.Value, error) {
	e.guards++
	defer func() { e.guards-- }()
	return e.eval(expr)
}

func truth(value cty.Value) (bool, error) {
	value, err := convert.Convert(value, cty.Bool)
	if err != nil || value.IsNull() {
		return false, errors.New("a condition must be true or false")
	}
	return value.True(), nil
}

func (e *evaluator) conditional(expr *hclsyntax.ConditionalExpr) (cty.Value, error) {
	condition, err := e.eval(expr.Condition)
	if err != nil {
		return Null, err
	}
	if !Known(condition) {
		yes, yesErr := e.attempt(expr.TrueResult)
		no, noErr := e.attempt(expr.FalseResult)
		if yesErr == nil && noErr == nil && yes.RawEquals(no) {
			return yes, nil
		}
		return e.derive("if", condition, yes, no), nil
	}
	holds, err := truth(condition)
	if err != nil {
		return Null, err
	}
	taken, untaken := expr.TrueResult, expr.FalseResult
	if !holds {
		taken, untaken = untaken, taken
	}
	result, err := e.eval(taken)
	if err != nil {
		return Null, err
	}
	risks := e.risks
	other, err := e.attempt(untaken)
	e.risks = risks
	if err != nil || !Known(other) || !Known(result) {
		return result, nil //nolint:nilerr // HCL ignores the errors of the branch that is not taken.
	}
	return unifyWith(result, other), nil
}

// unifyWith gives result the type that it shares with the branch not taken.
func unifyWith(result, other cty.Value) cty.Value {
	if result.IsNull() || other.IsNull() || result.Type().Equals(other.Type()) {
		return result
	}
	_, conversions := convert.UnifyUnsafe([]cty.Type{result.Type(), other.Type()})
	if len(conversions) > 0 && conversions[0] != nil {
		if converted, err := conversions[0](result); err == nil {
			return converted
		}
	}
	return result
}
