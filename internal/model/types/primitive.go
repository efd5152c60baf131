package types

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/types/providers"
)

// Primitive reports whether a module's own text shows an expression to be a string, number or bool, whoever calls it.
// It is safe for concurrent use.
func Primitive(m *module.Module, expr hclsyntax.Expression) bool {
	return primitives{module: m, seen: map[string]bool{}}.has(expr)
}

type primitives struct {
	module *module.Module
	// seen holds the answer for each local that was met.
	seen map[string]bool
}

func (p primitives) has(expr hclsyntax.Expression) bool {
	switch expr := syntax.Bare(expr).(type) {
	case *hclsyntax.LiteralValueExpr:
		return !expr.Val.IsNull()
	case *hclsyntax.TemplateExpr, *hclsyntax.BinaryOpExpr, *hclsyntax.UnaryOpExpr:
		return true
	case *hclsyntax.ConditionalExpr:
		return p.has(expr.TrueResult) || p.has(expr.FalseResult)
	case *hclsyntax.FunctionCallExpr:
		converts := expr.Name == "coalesce" && slices.ContainsFunc(expr.Args, p.has)
		return converts || fixedResults[expr.Name].isPrimitive() || primitiveConversions[expr.Name].isPrimitive()
	case *hclsyntax.ScopeTraversalExpr:
		return p.reference(expr)
	}
	return false
}

func (p primitives) reference(expr *hclsyntax.ScopeTraversalExpr) bool {
	steps := expr.Traversal
	if len(steps) < 2 {
		return false
	}
	root, name := steps.RootName(), syntax.StepName(steps[1])
	switch root {
	case "var":
		variable := p.module.Variables()[name]
		return variable != nil && traverse(Of(module.Type(variable)), steps[2:]).isPrimitive()
	case "local":
		local, declared := p.module.Locals[name]
		if _, met := p.seen[name]; declared && !met {
			p.seen[name] = false
			p.seen[name] = p.has(local.Expr)
		}
		return len(steps) == 2 && p.seen[name]
	}
	// aws_vpc.main[0].id, or data.aws_vpc.main.id
	data := root == "data"
	resourceType, length := root, 3
	if data {
		resourceType, length = name, 4
	}
	if len(steps) == length+1 && isIndex(steps[length-1]) {
		length++
	}
	attribute, known := providers.Builtin().Attribute(data, resourceType, syntax.StepName(steps[len(steps)-1]), "")
	return known && len(steps) == length && attribute.Type.IsPrimitiveType()
}

func isIndex(step hcl.Traverser) bool {
	_, ok := step.(hcl.TraverseIndex)
	return ok
}
