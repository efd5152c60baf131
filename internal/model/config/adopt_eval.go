package config

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// AdoptValues is an adopt block, evaluated for one root and one environment. What the block leaves out is zero.
type AdoptValues struct {
	Env, Into, Workspace    string
	BackendConfig, VarFiles []string
	Vars                    map[string]cty.Value
}

// Evaluate gives the block's values for a root: once for each environment, or else once. The error is a Diagnostic.
func (a *Adopt) Evaluate(root string) ([]AdoptValues, error) {
	scope := &adoptScope{root: root}
	environments := scope.texts(a.Environments)
	for i, env := range environments {
		if slices.Contains(environments[:i], env) {
			scope.fail(a.Environments, "it lists %q twice. Remove one", env)
		}
	}
	if len(environments) == 0 {
		environments = []string{""}
	}
	var all []AdoptValues
	for _, env := range environments {
		scope.env = env
		all = append(all, AdoptValues{
			Env:           env,
			Into:          scope.text(a.Into),
			Workspace:     scope.text(a.Workspace),
			BackendConfig: scope.texts(a.BackendConfig),
			VarFiles:      scope.texts(a.VarFiles),
			Vars:          scope.variables(a.Vars),
		})
	}
	return all, scope.err
}

// adoptScope is what the expressions of an adopt block see. It keeps the first error.
type adoptScope struct {
	root, env string
	// current is the attribute that is being evaluated.
	current *hcl.Attribute
	err     error
}

// Variable implements eval.Scope.
func (s *adoptScope) Variable(traversal hcl.Traversal) (cty.Value, int, error) {
	switch traversal.RootName() {
	case "root":
		return cty.StringVal(s.root), 1, nil
	case "name":
		return cty.StringVal(path.Base(s.root)), 1, nil
	}
	if s.env == "" {
		return eval.Null, 0, errors.New("env has no value, since no block lists environments for it")
	}
	return cty.StringVal(s.env), 1, nil
}

// Function implements eval.Scope.
func (s *adoptScope) Function(*hclsyntax.FunctionCallExpr, []cty.Value) (cty.Value, error) {
	return eval.Null, eval.ErrNoFunction
}

// Failed implements eval.Scope.
func (s *adoptScope) Failed(problem diag.Diagnostic) {
	s.fail(s.current, "%s", strings.TrimSuffix(problem.Detail, eval.TreatedAsUnknown))
}

func (s *adoptScope) fail(attr *hcl.Attribute, format string, args ...any) {
	if s.err == nil {
		cause := strings.TrimSuffix(fmt.Sprintf(format, args...), ".")
		s.err = diag.Errorf(Invalid, "Invalid "+attr.Name, "For the root %s, %s.", s.root, cause).At(attr.Range)
	}
}

func (s *adoptScope) value(attr *hcl.Attribute) cty.Value {
	if attr == nil {
		return eval.Null
	}
	s.current = attr
	value := eval.Expr(s, attr.Expr.(hclsyntax.Expression))
	if !eval.Known(value) {
		s.fail(attr, "it depends on %s. Use only functions whose result follows from their arguments",
			eval.Origins(value))
		return eval.Null
	}
	return value
}

func (s *adoptScope) text(attr *hcl.Attribute) string {
	value := s.value(attr)
	if !value.IsNull() && eval.Text(value) == "" {
		s.fail(attr, "it must be a string that is not empty")
	}
	return eval.Text(value)
}

func (s *adoptScope) texts(attr *hcl.Attribute) []string {
	value := s.value(attr)
	if value.IsNull() {
		return nil
	}
	list, err := convert.Convert(value, cty.List(cty.String))
	if err != nil {
		s.fail(attr, `it must be a list of strings, such as ["a", "b"]`)
		return nil
	}
	texts := eval.Texts(list)
	if slices.Contains(texts, "") {
		s.fail(attr, "it has an empty string or a null. Leave that out, as compact does")
	}
	return texts
}

func (s *adoptScope) variables(attr *hcl.Attribute) map[string]cty.Value {
	value := s.value(attr)
	if value.IsNull() {
		return nil
	}
	if !eval.IsMapping(value) {
		s.fail(attr, "it must be an object, such as { stage = env }")
		return nil
	}
	variables, _ := eval.Fields(value)
	// A null is a variable that this environment does not set: { size = env == "prod" ? 3 : null }
	maps.DeleteFunc(variables, func(_ string, value cty.Value) bool { return value.IsNull() })
	return variables
}

// validate finds the mistakes that show before the block is evaluated for any root.
func (a *Adopt) validate() diag.List {
	var problems diag.List
	for _, attr := range a.Attributes() {
		for _, traversal := range attr.Expr.Variables() {
			switch name := traversal.RootName(); {
			case name == "env" && attr == a.Environments:
				problems = append(problems, diag.Errorf(Invalid, "Invalid environments",
					"env is one of the environments, so their list cannot use it. Use root or name.",
				).At(traversal.SourceRange()))
			case name != "root" && name != "name" && name != "env":
				problems = append(problems, diag.Errorf(Invalid, "Unknown name",
					"An adopt block can use root, name and env, but not %s. If it is meant as text, put it in quotes.",
					name).At(traversal.SourceRange()))
			}
		}
		syntax.Visit(attr.Expr.(hclsyntax.Expression), func(node hclsyntax.Node) {
			if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && eval.ReadsFile(call.Name) {
				problems = append(problems, diag.Errorf(Invalid, "Function not allowed",
					"An adopt block cannot look at files, as %s does. Give the roots that differ a block of their own.",
					call.Name).At(call.Range()))
			}
		})
	}
	return problems
}
