package repath

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/pins"
	"github.com/tfrewire/tfrewire/internal/syntax"
)

// fix gives the patches that make an expression do for every viewer what it did. It follows both
// branches of a condition, since another environment may take the other. What it cannot repair it leaves.
func (f *file) fix(expr hclsyntax.Expression, r role, viewers []viewer) patches {
	if use, ok := pins.UseOf(expr); ok {
		return f.extendPins(use, viewers)
	}
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return nil
	case *hclsyntax.ParenthesesExpr, *hclsyntax.TemplateWrapExpr, *hclsyntax.TupleConsExpr, *hclsyntax.TemplateJoinExpr, *hclsyntax.ObjectConsKeyExpr:
		return f.fixAll(operands(expr), r, viewers)
	case *hclsyntax.ObjectConsExpr:
		return f.fixObject(expr, r, viewers)
	case *hclsyntax.ConditionalExpr:
		return f.fixConditional(expr, r, viewers)
	case *hclsyntax.ForExpr:
		return f.fixLoop(expr, r, viewers)
	case *hclsyntax.FunctionCallExpr:
		if passesOn(expr.Name) {
			return f.fixPassedOn(expr, r, viewers)
		}
	}
	return f.fixValue(expr, r, viewers)
}

func (f *file) fixAll(exprs []hclsyntax.Expression, r role, viewers []viewer) patches {
	var changes patches
	for _, expr := range exprs {
		changes = append(changes, f.fix(expr, r, viewers)...)
	}
	return changes
}

func (f *file) fixObject(object *hclsyntax.ObjectConsExpr, r role, viewers []viewer) patches {
	var changes patches
	for _, item := range object.Items {
		name, plain := syntax.KeyName(item.KeyExpr)
		if !plain {
			changes = append(changes, f.fix(item.KeyExpr, r.as(exact), viewers)...)
		}
		changes = append(changes, f.fixField(name, item.ValueExpr, r.field(name), viewers)...)
	}
	return changes
}

// fixField tries a pin first for a local state's path: its text may hold after the move, and yet name another file.
func (f *file) fixField(name string, value hclsyntax.Expression, r role, viewers []viewer) patches {
	if name == "path" && r.pin {
		if changes := f.pinInside(value, viewers); changes != nil {
			return changes
		}
	}
	return f.fix(value, r, viewers)
}

func (f *file) fixConditional(choice *hclsyntax.ConditionalExpr, r role, viewers []viewer) patches {
	if call, ok := choice.Condition.(*hclsyntax.FunctionCallExpr); ok && call.Name == "fileexists" && len(call.Args) == 1 &&
		f.Text(call.Args[0].Range()) == f.Text(choice.TrueResult.Range()) && r.kind == onePath {
		// An earlier move wrote this fallback.
		r.settled = true
		old := r
		old.stay = true
		return slices.Concat(f.fix(call, r.as(free), viewers), f.fix(choice.TrueResult, r, viewers), f.fix(choice.FalseResult, old, viewers))
	}
	if byDirectory.MatchString(f.Text(choice.Condition.Range())) {
		return f.fixByDirectory(choice, r, viewers)
	}
	changes := f.fix(choice.Condition, r.as(exact), viewers)
	if strings.Contains(f.Text(choice.Condition.Range()), "fileexists(") {
		r.optional = true
	}
	for _, branch := range []hclsyntax.Expression{choice.TrueResult, choice.FalseResult} {
		changes = append(changes, f.fix(branch, r, viewers)...)
	}
	return changes
}

func (f *file) fixPassedOn(call *hclsyntax.FunctionCallExpr, r role, viewers []viewer) patches {
	var changes patches
	for i, arg := range call.Args {
		inner := r
		inner.optional = r.optional || call.Name == "try" && i < len(call.Args)-1
		changes = append(changes, f.fix(arg, inner, viewers)...)
	}
	return changes
}

// fixOperands repairs what a node computes from. An argument that is a path is always repaired as one.
func (f *file) fixOperands(expr hclsyntax.Expression, r role, viewers []viewer) patches {
	call, isCall := expr.(*hclsyntax.FunctionCallExpr)
	if !isCall {
		return f.fixAll(operands(expr), r, viewers)
	}
	r.optional = r.optional || call.Name == "can"
	var changes patches
	for i, arg := range call.Args {
		inner, isPath := argumentRole(call, i, r)
		if !isPath {
			inner = r
		}
		changes = append(changes, f.fix(arg, inner, viewers)...)
	}
	return changes
}

// fixValue repairs an expression that has to be judged whole.
func (f *file) fixValue(expr hclsyntax.Expression, r role, viewers []viewer) patches {
	loose := r.as(free)
	loose.pin = r.pin
	inner := f.fixOperands(expr, loose, viewers)
	if r.kind == free {
		return inner
	}
	if parts := operands(expr); r.kind == onePath && f.isTemplate(expr) && len(parts) > 1 {
		if _, chooses := syntax.Bare(parts[0]).(*hclsyntax.ConditionalExpr); chooses {
			inner = overlay(inner, parts, map[int]patches{0: f.fix(parts[0], role{kind: onePath, base: r.base}, viewers)})
		}
	}
	changes := inner
	if !f.holds(expr, inner, r, viewers) && !f.frozen {
		if changes = f.rewrite(expr, inner, r, viewers); changes == nil {
			if r.kind == onePath {
				f.dangling = append(f.dangling, expr.Range())
			}
			return inner
		}
	}
	if r.kind == onePath && r.optional && !r.settled && !f.frozen {
		return f.withFallback(expr, changes, r, viewers)
	}
	return changes
}

// rewrite tries the repairs of one expression, plainest first. inner has repaired the files that it reads.
func (f *file) rewrite(expr hclsyntax.Expression, inner patches, r role, viewers []viewer) patches {
	if f.isTemplate(expr) {
		if changes := f.fixTemplate(expr, inner, r, viewers); changes != nil || f.isHeredoc(expr) || f.inTemplate(expr) {
			return changes
		}
		return f.choose(expr, inner, r, viewers, f.literals)
	}
	if (r.pin || r.backend && isName(viewers[0].before(expr))) && !f.followsUnit(expr, inner, viewers) {
		// A name that the move would spoil, such as the environment's, is kept for good.
		r.pin, r.backend = false, false
	}
	for _, source := range f.respellings(expr, inner) {
		if changes := replacing(expr.Range(), source, NoteKept); !r.pin && f.holds(expr, changes, r, viewers) {
			return changes
		}
	}
	for _, k := range []kind{text, exact} {
		operand := r.as(k)
		operand.pin, operand.strict = r.pin, true
		if changes := f.fixOperands(expr, operand, viewers); len(changes) > 0 && f.holds(expr, changes, r, viewers) {
			return changes
		}
	}
	if r.pin || r.backend {
		if changes := f.pin(expr, inner, viewers); changes != nil && f.followsUnit(expr, inner, viewers) && f.holds(expr, changes, r, viewers) {
			return changes
		}
	}
	return f.choose(expr, inner, r, viewers, f.replacements)
}

// isName is false for generated code and for objects, of which only a part may be a state key.
func isName(value cty.Value) bool {
	text, ok := eval.String(value)
	return ok && !strings.Contains(text, "\n")
}

// followsUnit reports whether a value changes only as the unit's own path does.
func (f *file) followsUnit(expr hclsyntax.Expression, changes patches, viewers []viewer) bool {
	repaired, ok := f.patched(expr, changes)
	return ok && !slices.ContainsFunc(viewers, func(v viewer) bool {
		was, now := v.before(expr), v.after(repaired)
		return !f.move.Exact().Same(was, now) && !f.move.grewByRegion(eval.Text(was), eval.Text(now))
	})
}

// withFallback makes an optional read of an ignored file look in the old place too, where the copies of
// other people stay.
func (f *file) withFallback(expr hclsyntax.Expression, changes patches, r role, viewers []viewer) patches {
	needed := slices.ContainsFunc(viewers, func(v viewer) bool {
		to, ok := v.matcher(r).target(eval.Text(v.before(expr)))
		return ok && to.was != to.now && f.move.Ignores(to.was)
	})
	if !needed {
		return changes
	}
	r.settled = true
	old := r
	old.stay = true
	current, former := f.absolute(expr, changes, r, viewers), f.absolute(expr, f.fix(expr, old, viewers), r, viewers)
	both := replacing(expr.Range(), "fileexists("+current+") ? "+current+" : "+former, noteIgnored)
	if current == former || !f.holds(expr, both, r, viewers) {
		return changes
	}
	return both
}

// absolute spells a path so that fileexists, which starts from the file, finds what its reader would.
func (f *file) absolute(expr hclsyntax.Expression, changes patches, r role, viewers []viewer) string {
	source := f.source(expr.Range(), changes)
	repaired, ok := f.patched(expr, changes)
	if !ok || r.base == fileDir || strings.HasPrefix(eval.Text(viewers[0].after(repaired)), f.move.root()) {
		return parenthesised(source, repaired)
	}
	if rest, quoted := strings.CutPrefix(source, `"`); quoted && f.isTemplate(expr) {
		return `"${get_terragrunt_dir()}/` + strings.TrimPrefix(rest, "./")
	}
	return `"${get_terragrunt_dir()}/${` + source + `}"`
}

func parenthesised(source string, expr hclsyntax.Expression) string {
	if _, ok := expr.(*hclsyntax.ConditionalExpr); ok {
		return "(" + source + ")"
	}
	return source
}
