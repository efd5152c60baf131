package wireregion

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/region"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// variableWays gives the ways to make a variable of a unit follow, by what sets it today.
func (s *survey) variableWays(m member, name string, f form) []way {
	assignment, set := m.Vars.Set[name]
	switch {
	case name == "":
		return nil
	case !set || assignment.Source == unit.FromInputs:
		return s.inputWays(m, name, f)
	case strings.HasPrefix(assignment.Source, "TF_VAR_"):
		return s.envWays(m, assignment.Source, f)
	}
	// A var file beats every input, so the line must go, or a flag must beat it in turn.
	var ways []way
	if lines := s.varFileLines(m, name); len(lines) > 0 {
		for _, w := range s.inputWays(m, name, f) {
			ways = append(ways, slices.Concat(lines, w))
		}
	}
	if len(m.ExtraArgs) > 0 {
		last := m.ExtraArgs[len(m.ExtraArgs)-1].In
		ways = append(ways, way{{kind: flag, file: s.resolved(last.File.Path), variable: name, form: f}})
	}
	return append(ways, way{{kind: flag, file: s.resolved(m.Own.File.Path), variable: name, form: f}})
}

// inputWays edits the strongest file that sets an input, or the root where none does, and else the unit's own.
func (s *survey) inputWays(m member, name string, f form) []way {
	own := way{{kind: input, file: s.resolved(m.Own.File.Path), variable: name, form: f}}
	for _, layer := range slices.Backward(m.Own.Layers()) {
		if st, sets := s.inputSite(layer, name, f); sets {
			return []way{{st}, own}
		}
	}
	root := m.Own.Layers()[0]
	if m.RemoteState != nil && m.RemoteState.In.Via != nil {
		root = m.RemoteState.In
	}
	shared := site{kind: input, file: s.resolved(root.File.Path), variable: name, form: f}
	if s.fillsAnother(shared) {
		return []way{own}
	}
	return []way{{shared}, own}
}

// inputSite gives the edit of the part of a file's inputs that sets a name, if one does.
func (s *survey) inputSite(layer *unit.Config, name string, f form) (site, bool) {
	inputs := layer.File.Body().Attributes["inputs"]
	if inputs == nil {
		return site{}, false
	}
	part := partWith(layer, inputs.Expr, name)
	if part == nil {
		return site{}, false
	}
	entry := syntax.Entry(part, name)
	if entry == nil {
		// inputs = local.common, which the state bucket may read too
		st := site{kind: input, file: s.resolved(layer.File.Path), variable: name, form: f}
		if _, isReference := part.(*hclsyntax.ScopeTraversalExpr); isReference {
			st.old = layer.File.Text(part.Range()) + spell.Selector(name)
		}
		return st, true
	}
	// region = include.root.inputs.aws_region follows once the root's input does.
	if ref, ok := syntax.Bare(entry.ValueExpr).(*hclsyntax.ScopeTraversalExpr); ok {
		names := syntax.FirstNames(ref.Traversal)
		included := includedAs(layer, names[1])
		isInherited := names[0] == "include" && names[2] == "inputs" && included != nil
		if isInherited && slices.Contains(region.InputNames, names[3]) {
			return s.inputSite(included, names[3], f)
		}
	}
	return s.expressionSite(layer, entry.ValueExpr, f), true
}

// partWith gives the last argument of a merge that has a key, or any other map if it has it, or nil.
func partWith(in *unit.Config, expr hclsyntax.Expression, key string) hclsyntax.Expression {
	expr = syntax.Bare(expr)
	if call, ok := expr.(*hclsyntax.FunctionCallExpr); ok && call.Name == "merge" && !call.ExpandFinal {
		for _, argument := range slices.Backward(call.Args) {
			if part := partWith(in, argument, key); part != nil {
				return part
			}
		}
		return nil
	}
	if eval.Field(evalIn(in, expr), key).IsNull() {
		return nil
	}
	return expr
}

func includedAs(config *unit.Config, label string) *unit.Config {
	for _, include := range config.Includes {
		if include.Label == label {
			return include.Config
		}
	}
	return nil
}

// fillsAnother reports whether a new input in a shared file would take over a variable of that name which some
// module has for another purpose. The proof cannot tell while the two have one value.
func (s *survey) fillsAnother(st site) bool {
	return slices.ContainsFunc(s.viewers[st.file], func(v viewer) bool {
		_, set := v.unit.Vars.Set[st.variable]
		return !set && v.unit.Inspected() && servesOthers(v.unit.Module, "var", st.variable)
	})
}

// varFileLines gives the removal of a variable from each of a unit's var files. There is none where a unit that
// stays as it is reads one of them.
func (s *survey) varFileLines(m member, name string) way {
	// A -var flag or a generated file may be what sets it.
	if s.graph.Tree.Stat(m.Vars.Set[name].Source) != tree.File {
		return nil
	}
	var lines way
	for _, file := range m.Vars.Files {
		if s.graph.Tree.Stat(file) != tree.File || s.parse(file).Body().Attributes[name] == nil {
			continue
		}
		readByOthers := slices.ContainsFunc(s.graph.Roots, func(u *graph.Unit) bool {
			return slices.Contains(u.Vars.Files, file) && u.Role != graph.Caller && s.homeOf(u) == nil && !s.isGlobal(u)
		})
		if readByOthers {
			return nil
		}
		lines = append(lines, site{kind: varFileLine, file: s.resolved(file), variable: name})
	}
	return lines
}

// envWays edits the entry of env_vars that sets an environment variable.
func (s *survey) envWays(m member, name string, f form) []way {
	args := envSetter(m.Unit, name)
	if args == nil {
		return nil
	}
	entry := syntax.Entry(partWith(args.In, args.Block.Body.Attributes["env_vars"].Expr, name), name)
	if entry == nil {
		return nil
	}
	return []way{{s.expressionSite(args.In, entry.ValueExpr, f)}}
}

// envSetter gives the extra_arguments block that sets an environment variable for a plan, or nil.
func envSetter(u *graph.Unit, name string) *unit.ExtraArgs {
	for i, args := range slices.Backward(u.ExtraArgs) {
		if args.AppliesTo("plan") && !eval.Field(args.Env, name).IsNull() {
			return &u.ExtraArgs[i]
		}
	}
	return nil
}
