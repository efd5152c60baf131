package bridge

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// Argument is what a call passes down to a bridge, while the variable may still be null. spread is how the variable
// holds a value for each instance of the call.
func Argument(variable string, spread module.Repeat) string {
	switch spread {
	case module.Count:
		return "try(var." + variable + "[count.index], null)"
	case module.ForEach:
		return "try(var." + variable + "[each.key], null)"
	default:
		return "var." + variable
	}
}

// PassedVariable reads back Argument, with or without its try. It gives "" for anything else.
func PassedVariable(argument hclsyntax.Expression) (string, module.Repeat) {
	if inner := WithoutTry(argument); inner != nil {
		argument = inner
	}
	index, indexed := argument.(*hclsyntax.IndexExpr)
	if !indexed {
		name, _ := syntax.NameUnder("var", argument)
		return name, module.Single
	}
	name, _ := syntax.NameUnder("var", index.Collection)
	if key, _ := syntax.NameUnder("each", index.Key); key == "key" {
		return name, module.ForEach
	}
	if key, _ := syntax.NameUnder("count", index.Key); key == "index" {
		return name, module.Count
	}
	return "", module.Single
}

// WithoutTry gives x for try(x, null), and nil for anything else.
func WithoutTry(expr hclsyntax.Expression) hclsyntax.Expression {
	call, ok := expr.(*hclsyntax.FunctionCallExpr)
	if ok && call.Name == "try" && len(call.Args) == 2 && syntax.IsNull(call.Args[1]) {
		return call.Args[0]
	}
	return nil
}
