package eval

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/diag"
)

// Constant evaluates an expression that may refer to nothing, as in a tfvars file.
func Constant(expr hclsyntax.Expression) (cty.Value, error) {
	e := evaluator{scope: constantScope{}, guards: 1}
	return e.eval(expr)
}

type constantScope struct{}

func (constantScope) Variable(traversal hcl.Traversal) (cty.Value, int, error) {
	if name := traversal.RootName(); !KnownText(name) {
		return cty.StringVal(name), 1, nil
	}
	return Null, 0, fmt.Errorf("%s cannot be used here", traversal.RootName())
}

func (constantScope) Function(*hclsyntax.FunctionCallExpr, []cty.Value) (cty.Value, error) {
	return Null, ErrNoFunction
}

func (constantScope) Failed(diag.Diagnostic) {}
