package eval

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/diag"
)

// EvalError is the code of a message about an expression that fails.
const EvalError = "eval-error"

// TreatedAsUnknown ends the detail of such a message.
const TreatedAsUnknown = " What depends on it is treated as unknown."

// ErrNoFunction is a Scope's answer for a function that it leaves to the common library.
var ErrNoFunction = errors.New("no such function")

// Scope gives an expression its names and functions.
type Scope interface {
	// Variable resolves the start of a traversal, and says how many of its steps it used.
	Variable(traversal hcl.Traversal) (value cty.Value, used int, err error)
	// Function calls one of the scope's own functions, or returns ErrNoFunction.
	Function(call *hclsyntax.FunctionCallExpr, args []cty.Value) (cty.Value, error)
	// Failed hears of an error that no try or can caught.
	Failed(problem diag.Diagnostic)
}

// Expr evaluates expr. A part that fails becomes a symbol, and is reported to the scope.
func Expr(scope Scope, expr hclsyntax.Expression) cty.Value { return With(scope, expr, nil) }

// With is Expr with further names, such as each or count.
func With(scope Scope, expr hclsyntax.Expression, names map[string]cty.Value) cty.Value {
	e := evaluator{scope: scope}
	for name, value := range names {
		e.bound = append(e.bound, binding{name, value})
	}
	if _, ranAway := runaways.Load(expr); !ranAway {
		if value, _ := e.eval(expr); e.steps <= maxSteps {
			return value
		}
		runaways.Store(expr, true)
	}
	// It fails as a whole, and so alike the first time and later.
	e.steps = maxSteps
	value, _ := e.eval(expr)
	return value
}

type binding struct {
	name  string
	value cty.Value
}

type evaluator struct {
	scope Scope
	bound []binding
	// elements are the current elements of the splats being evaluated.
	elements []cty.Value
	// guards counts the enclosing calls of try and can, inside which errors travel up.
	guards int
	// risks counts the operations on symbols, any of which might have failed on the real value.
	risks int
	steps int
}

func (e *evaluator) eval(expr hclsyntax.Expression) (cty.Value, error) {
	value, err := e.node(expr)
	if err == nil {
		budget := maxElements
		err = checkValue(value, &budget)
	}
	if err == nil || e.guards > 0 {
		return value, err
	}
	var problem diag.Diagnostic
	if !errors.As(err, &problem) {
		problem = diag.Errorf(EvalError, "Cannot evaluate an expression",
			"%v.%s", err, TreatedAsUnknown).At(expr.Range())
	}
	e.scope.Failed(problem)
	return failure(expr.Range(), problem.Detail, err), nil
}

func (e *evaluator) derive(operation string, operands ...cty.Value) cty.Value {
	e.risks++
	return Derive(operation, operands...)
}

func (e *evaluator) all(exprs ...hclsyntax.Expression) ([]cty.Value, error) {
	values := make([]cty.Value, len(exprs))
	for i, expr := range exprs {
		var err error
		if values[i], err = e.eval(expr); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (e *evaluator) node(expr hclsyntax.Expression) (cty.Value, error) {
	e.steps++
	if e.steps > maxSteps {
		return Null, fmt.Errorf("it takes more than the limit of %d steps", maxSteps)
	}
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return expr.Val, nil
	case *hclsyntax.ParenthesesExpr:
		return e.eval(expr.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return e.eval(expr.Wrapped)
	case *hclsyntax.TemplateExpr:
		parts, err := e.all(expr.Parts...)
		return then(err, func() (cty.Value, error) { return concatenate(parts) })
	case *hclsyntax.TemplateJoinExpr:
		parts, err := e.eval(expr.Tuple)
		if err != nil || IsSymbol(parts) {
			return parts, err
		}
		return concatenate(parts.AsValueSlice())
	case *hclsyntax.TupleConsExpr:
		elements, err := e.all(expr.Exprs...)
		return cty.TupleVal(elements), err
	case *hclsyntax.ObjectConsExpr:
		return e.object(expr)
	case *hclsyntax.ScopeTraversalExpr:
		return e.variable(expr.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		source, err := e.eval(expr.Source)
		return then(err, func() (cty.Value, error) { return e.traverse(source, expr.Traversal) })
	case *hclsyntax.IndexExpr:
		operands, err := e.all(expr.Collection, expr.Key)
		return then(err, func() (cty.Value, error) { return index(operands[0], operands[1], &e.risks) })
	case *hclsyntax.SplatExpr:
		return e.splat(expr)
	case *hclsyntax.AnonSymbolExpr:
		return e.elements[len(e.elements)-1], nil
	case *hclsyntax.ForExpr:
		return e.loop(expr)
	case *hclsyntax.ConditionalExpr:
		return e.conditional(expr)
	case *hclsyntax.BinaryOpExpr:
		return e.binary(expr)
	case *hclsyntax.UnaryOpExpr:
		operand, err := e.eval(expr.Val)
		return then(err, func() (cty.Value, error) { return e.operate(expr.Op, operand) })
	case *hclsyntax.FunctionCallExpr:
		return e.call(expr)
	}
	return Null, errors.New("the expression does not parse")
}

// then goes on only if the operands evaluated.
func then(err error, next func() (cty.Value, error)) (cty.Value, error) {
	if err != nil {
		return Null, err
	}
	return next()
}

func concatenate(parts []cty.Value) (cty.Value, error) {
	if len(parts) == 1 && parts[0].Type() == cty.String && !parts[0].IsNull() {
		return parts[0], nil
	}
	var text strings.Builder
	for _, part := range parts {
		if part.IsNull() || !part.Type().IsPrimitiveType() {
			return Null, errors.New("a template can hold only strings, numbers and bools")
		}
		text.WriteString(Text(part))
		if text.Len() > maxText {
			return Null, errTooLong
		}
	}
	return cty.StringVal(text.String()), nil
}

func (e *evaluator) variable(traversal hcl.Traversal) (cty.Value, error) {
	for i := len(e.bound) - 1; i >= 0; i-- {
		if e.bound[i].name == traversal.RootName() {
			return e.traverse(e.bound[i].value, traversal[1:])
		}
	}
	value, used, err := e.scope.Variable(traversal)
	if err != nil {
		return Null, err
	}
	return e.traverse(value, traversal[used:])
}

func (e *evaluator) traverse(value cty.Value, steps hcl.Traversal) (cty.Value, error) {
	for _, step := range steps {
		var err error
		switch step := step.(type) {
		case hcl.TraverseAttr:
			value, err = index(value, cty.StringVal(step.Name), &e.risks)
		case hcl.TraverseIndex:
			value, err = index(value, step.Key, &e.risks)
		}
		if err != nil {
			return Null, err
		}
	}
	return value, nil
}

// index selects from a collection, and counts in risks a selection that might fail on the real values.
func index(collection, key cty.Value, risks *int) (cty.Value, error) {
	if risks == nil {
		risks = new(int)
	}
	if IsSymbol(collection) || !Known(key) {
		*risks++
		return Derive("index", collection, key), nil
	}
	name, isText := String(key)
	if isText && !collection.IsNull() && collection.Type().IsObjectType() && hasAttribute(collection, name) {
		return collection.GetAttr(name), nil
	}
	element, problems := hcl.Index(collection, key, nil)
	switch {
	case !problems.HasErrors():
		return element, nil
	case opaque(collection):
		// merge(unknown, { a = 1 }).b may or may not exist.
		*risks++
		_, rest := Fields(collection)
		return Speculate("index", rest, key), nil
	}
	return Null, fmt.Errorf("there is no element %q", Text(key))
}
