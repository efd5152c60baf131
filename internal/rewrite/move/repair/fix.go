package repair

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
)

// fix gives the patches that make an expression meet the goal. What it cannot repair it leaves.
func (g goal) fix(expr hclsyntax.Expression) patches {
	if use, ok := pins.UseOf(expr); ok {
		return extendPins(g, use)
	}
	if g.mayFindAnother(expr) {
		return nil
	}
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return nil
	case *hclsyntax.ParenthesesExpr, *hclsyntax.TemplateWrapExpr, *hclsyntax.TupleConsExpr,
		*hclsyntax.TemplateJoinExpr, *hclsyntax.ObjectConsKeyExpr:
		return g.fixAll(operands(expr)...)
	case *hclsyntax.ObjectConsExpr:
		return g.fixObject(expr)
	case *hclsyntax.ConditionalExpr:
		return g.fixConditional(expr)
	case *hclsyntax.ForExpr:
		if g.adapts(expr) {
			return nil
		}
		return g.fixLoop(expr)
	case *hclsyntax.FunctionCallExpr:
		if g.findsTheSame(expr) || slices.ContainsFunc(expr.Args, isLoop) && g.adapts(expr) {
			return nil
		}
		if passesOn(expr.Name) {
			return g.fixPassedOn(expr)
		}
	}
	return g.fixValue(expr)
}

func (g goal) fixAll(exprs ...hclsyntax.Expression) patches {
	var changes patches
	for _, expr := range exprs {
		changes = append(changes, g.fix(expr)...)
	}
	return changes
}

func (g goal) fixObject(object *hclsyntax.ObjectConsExpr) patches {
	var changes patches
	for _, item := range object.Items {
		name, plain := syntax.KeyName(item.KeyExpr)
		if !plain {
			// { (basename(get_terragrunt_dir())) = true }
			changes = append(changes, g.as(paths.Exact).fix(item.KeyExpr)...)
		}
		field := g.withRole(g.role.field(name))
		var fixed patches
		if name == "path" && field.role.pin {
			// config = { path = "app.tfstate" } keeps its text through the move, and yet names another file.
			fixed = pinInside(field, item.ValueExpr)
		}
		if fixed == nil {
			fixed = field.fix(item.ValueExpr)
		}
		changes = append(changes, fixed...)
	}
	return changes
}

// fixConditional follows both branches, since another environment may take the other.
func (g goal) fixConditional(choice *hclsyntax.ConditionalExpr) patches {
	if g.role.IsPath() && isFallback(g.file.code, choice) {
		g.role.hasFallback = true
		former := g
		former.role.Stay = true
		condition := g.as(paths.Free).fix(choice.Condition)
		return slices.Concat(condition, g.fix(choice.TrueResult), former.fix(choice.FalseResult))
	}
	condition := g.file.Text(choice.Condition.Range())
	if byDirectory.MatchString(condition) {
		return extendByDirectory(g, choice)
	}
	changes := g.as(paths.Exact).fix(choice.Condition)
	if strings.Contains(condition, "fileexists(") {
		// fileexists("../local.yaml") ? file("../local.yaml") : ""
		g.role.optional = true
	}
	return append(changes, g.fixAll(choice.TrueResult, choice.FalseResult)...)
}

func (g goal) fixPassedOn(call *hclsyntax.FunctionCallExpr) patches {
	var changes patches
	for i, arg := range call.Args {
		inner := g
		if call.Name == "try" && i < len(call.Args)-1 {
			// try(file("../local.yaml"), "")
			inner.role.optional = true
		}
		changes = append(changes, inner.fix(arg)...)
	}
	return changes
}

// fixOperands repairs what a node computes from. An argument that is a path is always repaired as one.
func (g goal) fixOperands(expr hclsyntax.Expression) patches {
	call, isCall := expr.(*hclsyntax.FunctionCallExpr)
	if !isCall {
		return g.fixAll(operands(expr)...)
	}
	if call.Name == "can" {
		g.role.optional = true
	}
	var changes patches
	for i, arg := range call.Args {
		inner := g
		if r, isPath := argumentRole(call, i, g.role); isPath {
			inner.role = r
		}
		changes = append(changes, inner.fix(arg)...)
	}
	return changes
}

// fixValue repairs an expression that has to be judged whole.
func (g goal) fixValue(expr hclsyntax.Expression) patches {
	// The files that it reads come first, as in yamldecode(file("../env.yaml")).name.
	reads := g.as(paths.Free)
	reads.role.pin = g.role.pin
	inner := reads.fixOperands(expr)
	if g.role.Kind == paths.Free {
		return inner
	}
	if parts := operands(expr); g.role.IsPath() && isTemplate(expr) && len(parts) > 1 {
		if _, chooses := syntax.Bare(parts[0]).(*hclsyntax.ConditionalExpr); chooses {
			// "${local.shared ? "../../shared" : ".."}/vpc" starts with a path in each branch.
			start := g.withRole(pathRole(g.role.Base))
			inner = inner.replaced(parts[0].Range(), start.fix(parts[0]))
		}
	}
	changes := inner
	if !g.holds(expr, inner) && !g.file.readOnly {
		changes = g.rewrite(expr, inner)
		if changes == nil {
			if g.role.IsPath() {
				g.file.broken = append(g.file.broken, expr.Range())
			}
			return inner
		}
	}
	if g.role.IsPath() && g.role.optional && !g.role.hasFallback && !g.file.readOnly {
		return withFallback(g, expr, changes)
	}
	return changes
}

// rewrite tries the repairs of one expression, plainest first. inner has repaired the files that it reads.
func (g goal) rewrite(expr hclsyntax.Expression, inner patches) patches {
	f := g.file
	if isTemplate(expr) {
		changes := newTemplate(g, expr).fix(inner)
		if changes != nil || f.isHeredoc(expr) || f.inTemplate(expr) {
			return changes
		}
		return choose(g, expr, inner, failure.literals)
	}
	if changes := g.updateRepair(expr); changes != nil {
		return changes
	}
	mayBeKey := g.role.pin || g.role.backend && isName(g.viewers[0].before(expr))
	if mayBeKey && !g.mayPin(expr, inner) {
		// In key = "${basename(dirname(get_terragrunt_dir()))}/app", the environment's name is kept for good.
		g.role.pin, g.role.backend = false, false
	}
	if f.move.Hint == nil && f.isOwn() && !g.role.pin && !g.role.backend && g.role.Kind == paths.Data {
		// In one unit's file, name = "app" is plainer than any repair of basename(get_terragrunt_dir()).
		if changes := choose(g, expr, inner, failure.literals); changes != nil {
			return changes
		}
	}
	for _, source := range respellings(f, expr, inner) {
		changes := replacing(expr.Range(), source, NoteKept(f.move))
		if !g.role.pin && g.holds(expr, changes) {
			return changes
		}
	}
	for _, kind := range []paths.Kind{paths.Data, paths.Exact} {
		operand := g.as(kind)
		operand.role.pin = g.role.pin
		changes := operand.fixOperands(expr)
		if len(changes) > 0 && g.holds(expr, changes) {
			return changes
		}
	}
	if g.role.pin || g.role.backend {
		changes := pin(g, expr, inner)
		if changes != nil && g.mayPin(expr, inner) && g.holds(expr, changes) {
			return changes
		}
	}
	return choose(g, expr, inner, failure.replacements)
}

// isName is false for generated code and for objects, of which only a part may be a state key.
func isName(value cty.Value) bool {
	text, ok := eval.String(value)
	return ok && !strings.Contains(text, "\n")
}
