package repair

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// This file finds what a plain `git mv` leaves right, and so needs no repair. Here parts changes, and nothing that
// Terragrunt acts on does:
//
//	locals { parts = split("/", path_relative_to_include()) }
//	inputs = { env = local.parts[0] }

// unrepaired is the scope of a view where the unit will be, with its locals as they are written.
type unrepaired struct{ after }

func (s unrepaired) Variable(traversal hcl.Traversal) (cty.Value, int, error) {
	owner, attr := s.definition(traversal)
	if attr == nil {
		return s.after.Variable(traversal)
	}
	_, _, used := s.localNamed(traversal)
	value, err := owner.asWritten.Get(attr.Name, func() cty.Value {
		return eval.Expr(unrepaired{after{owner}}, attr.Expr)
	})
	return value, used, err
}

// holdsUnrepaired reports whether an expression keeps its role with no repair of it, or of any local.
func (v viewer) holdsUnrepaired(expr hclsyntax.Expression, r role) bool {
	was := v.before(expr)
	// Outside its loop or its try, a part may fail on both sides, which shows nothing.
	evaluates := len(eval.Leaves(eval.Fingerprint(was), eval.Failure)) == 0
	return evaluates && v.matcher(r).Same(was, eval.With(unrepaired{after{v.view}}, expr, v.now))
}

// localSet holds locals, by their definitions.
type localSet map[*hclsyntax.Attribute]bool

// findNeededLocals marks the locals whose change would reach something that Terragrunt acts on.
func (s *survey) findNeededLocals() localSet {
	needed := localSet{}
	for _, f := range s.files {
		if f.Err != nil {
			continue
		}
		all := attributes(f.Body(), "")
		for _, v := range f.viewers {
			if v.config == nil {
				continue
			}
			walk := needWalk{needed: needed, seen: localSet{}}
			for _, attr := range all {
				walk.attribute(v, attr)
			}
		}
	}
	return needed
}

// needWalk follows the changes in one unit's file back to the locals that they come from.
type needWalk struct{ needed, seen localSet }

func (w needWalk) attribute(v viewer, attr attribute) {
	switch {
	case attr.block != "locals":
		if len(attr.Expr.Variables()) > 0 {
			w.expression(v, attr.Expr)
		}
	case !slices.Contains(v.unit.Own.Layers(), v.config), v.comesToFail(attr.Expr):
		// Whoever reads a config takes all its locals as kept. And Terragrunt evaluates even an unused one.
		w.local(v, attr.Attribute)
	}
}

func (v viewer) comesToFail(expr hclsyntax.Expression) bool {
	failures := func(value cty.Value) int { return len(eval.Leaves(eval.Fingerprint(value), eval.Failure)) }
	return failures(eval.Expr(unrepaired{after{v.view}}, expr)) > failures(v.before(expr))
}

func (w needWalk) local(v viewer, attr *hclsyntax.Attribute) {
	if w.seen[attr] {
		return
	}
	w.seen[attr], w.needed[attr] = true, true
	w.expression(v, attr.Expr)
}

func (w needWalk) expression(v viewer, expr hclsyntax.Expression) {
	// A branch that this checkout does not take may be another's.
	if !v.readsEnvironment(expr, localSet{}) && v.holdsUnrepaired(expr, exactRole) {
		return
	}
	parts := operands(expr)
	if object, ok := expr.(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range object.Items {
			parts = append(parts, item.KeyExpr, item.ValueExpr)
		}
	}
	if choice, ok := expr.(*hclsyntax.ConditionalExpr); ok {
		parts = []hclsyntax.Expression{choice.Condition, choice.TrueResult, choice.FalseResult}
	}
	for _, part := range parts {
		w.expression(v, part)
	}
	if len(parts) > 0 {
		return
	}
	for _, traversal := range expr.Variables() {
		w.reference(v, traversal)
	}
}

func (w needWalk) reference(v viewer, traversal hcl.Traversal) {
	if owner, attr := v.definition(traversal); attr != nil {
		w.local(viewer{view: owner}, attr)
		return
	}
	if root := traversal.RootName(); root != "include" && root != "local" {
		return
	}
	// merge(include.root.locals, ...) reads them all.
	for _, layer := range v.unit.Own.Layers() {
		owner := v.views[layer]
		for _, attr := range attributes(owner.file.Body(), "") {
			if attr.block == "locals" {
				w.local(viewer{view: owner}, attr.Attribute)
			}
		}
	}
}

// readsEnvironment reports whether an expression may give another value in another run of the same unit.
func (v *view) readsEnvironment(expr hclsyntax.Expression, seen localSet) bool {
	found := false
	syntax.Visit(expr, func(node hclsyntax.Node) {
		switch node := node.(type) {
		case *hclsyntax.FunctionCallExpr:
			found = found || node.Name == "get_env"
		case *hclsyntax.ScopeTraversalExpr:
			owner, attr := v.definition(node.Traversal)
			if attr != nil && !seen[attr] {
				seen[attr] = true
				found = found || owner.readsEnvironment(attr.Expr, seen)
			}
			found = found || node.Traversal.RootName() == "feature"
		}
	})
	return found
}
