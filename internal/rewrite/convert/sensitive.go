package convert

import (
	"maps"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// secretName matches the resources and attributes that providers usually mark sensitive.
var secretName = regexp.MustCompile(`password|secret|private_key|token|connection_string|access_key|ssm_parameter`)

// sensitivity finds the values that Terraform would treat as sensitive. It errs towards yes: a root module
// fails on a sensitive output that is not marked, and a mark on any other costs nothing.
type sensitivity struct {
	graph *graph.Graph
	seen  map[hclsyntax.Expression]bool
}

func (s sensitivity) output(m *module.Module, name string) bool {
	output := m.Outputs()[name]
	return output != nil && (output.Sensitive() || s.expr(m, output.Expr("value")))
}

func (s sensitivity) expr(m *module.Module, expr hclsyntax.Expression) bool {
	if expr == nil || s.seen[expr] {
		return false
	}
	s.seen[expr] = true
	calls := false
	syntax.Visit(expr, func(node hclsyntax.Node) {
		call, ok := node.(*hclsyntax.FunctionCallExpr)
		calls = calls || ok && call.Name == "sensitive"
	})
	return calls || slices.ContainsFunc(syntax.RefsIn(expr), func(ref *syntax.Ref) bool {
		return ref.Binder == nil && s.reference(m, ref)
	})
}

func (s sensitivity) reference(m *module.Module, ref *syntax.Ref) bool {
	name, steps := ref.Name(1), ref.Chain(0).Steps
	switch call := m.Call(name); {
	case ref.Is("var"):
		return m.Variables()[name] != nil && m.Variables()[name].Sensitive() ||
			slices.ContainsFunc(s.graph.Callers[m.Dir], func(caller graph.CallSite) bool {
				return s.expr(caller.Module, caller.Call.Expr(name))
			})
	case ref.Is("local"):
		return m.Locals[name].Attribute != nil && s.expr(m, m.Locals[name].Expr)
	case ref.Is("module") && call != nil && call.Dir != "":
		child := s.graph.Loader.Load(call.Dir)
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(child.Outputs())), func(output string) bool {
			return !slices.ContainsFunc(steps[2:], func(step syntax.Step) bool { return step.Name == output })
		})
		if len(names) == 0 {
			names = slices.Sorted(maps.Keys(child.Outputs()))
		}
		return slices.ContainsFunc(names, func(output string) bool { return s.output(child, output) })
	}
	return slices.ContainsFunc(steps, func(step syntax.Step) bool { return secretName.MatchString(step.Name) }) &&
		!slices.Contains([]string{"id", "arn", "name"}, steps[len(steps)-1].Name)
}
