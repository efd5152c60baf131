package repath

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/pins"
	"github.com/tfrewire/tfrewire/internal/syntax"
)

var backendCode = regexp.MustCompile(`backend|cloud`)

// site is an attribute, with the type and the body of the block that holds it.
type site struct {
	block string
	body  *hclsyntax.Body
	attr  *hclsyntax.Attribute
}

func sites(body *hclsyntax.Body, block string) []site {
	var all []site
	for _, attr := range syntax.Attributes(body) {
		all = append(all, site{block, body, attr})
	}
	for _, nested := range body.Blocks {
		all = append(all, sites(nested.Body, nested.Type)...)
	}
	return all
}

// repairLocal repairs a local once, when it is first needed.
func (f *file) repairLocal(attr *hclsyntax.Attribute) patches {
	if changes, done := f.locals[attr]; done || pins.IsTable(attr.Name) {
		return changes
	}
	f.locals[attr] = nil
	// A path that a local cannot be made to hold may yet be repaired where the local is used.
	dangling := len(f.dangling)
	r, given := f.localRoles[attr.Name]
	if !given {
		r = valueRole
	}
	if r.kind != onePath && f.floats(attr) {
		r = role{}
	}
	f.locals[attr] = f.fix(attr.Expr, r, f.viewers)
	if given {
		f.dangling = f.dangling[:dangling]
	}
	return f.locals[attr]
}

// floats reports whether a local may change with the unit's place, because a path or a state key is built from
// it. Its other uses are then repaired where they stand.
func (f *file) floats(attr *hclsyntax.Attribute) bool {
	changed := slices.DeleteFunc(slices.Clone(f.viewers), func(v viewer) bool {
		return !f.move.Moves(v.unit.Dir) || v.keeps(attr.Expr, attr.Expr, role{kind: exact})
	})
	return len(changed) > 0 && slices.ContainsFunc(changed, func(v viewer) bool { return v.fed()[attr.Name] }) &&
		!slices.ContainsFunc(changed, func(v viewer) bool {
			was, now := eval.Text(v.before(attr.Expr)), eval.Text(v.after(attr.Expr))
			climbs := isRelative(was) && f.move.PathFrom(v.dir).SameText(was, now)
			return v.dir != v.unit.Dir || !climbs && !f.move.grewByRegion(was, now)
		})
}

// assignRoles passes the role of a path or of a backend's settings on to the locals that give it.
func (f *file) assignRoles(expr hclsyntax.Expression, r role, v *view) {
	switch expr := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		owner, name, used := v.localNamed(expr.Traversal)
		if owner == nil || used != len(expr.Traversal) {
			return
		}
		if holder, attr := owner.local(name); attr != nil && holder.localRoles[name] == (role{}) {
			holder.localRoles[name] = r
			holder.assignRoles(attr.Expr, r, owner)
		}
	case *hclsyntax.ConditionalExpr:
		f.assignRoles(expr.TrueResult, r, v)
		f.assignRoles(expr.FalseResult, r, v)
	case *hclsyntax.TemplateExpr:
		if len(expr.Parts) > 1 && r.kind == onePath {
			r.toUnit, r.optional = false, false
			f.assignRoles(expr.Parts[0], r, v)
		}
	case *hclsyntax.ParenthesesExpr, *hclsyntax.TemplateWrapExpr, *hclsyntax.TupleConsExpr:
		for _, operand := range operands(expr) {
			f.assignRoles(operand, r, v)
		}
	case *hclsyntax.FunctionCallExpr:
		for _, arg := range expr.Args {
			if passesOn(expr.Name) {
				f.assignRoles(arg, r, v)
			}
		}
	}
}

// passRolesOn gives the locals that stand for a path, or for a backend's settings, the role of that.
func (f *file) passRolesOn() {
	v := f.viewers[0].view
	for _, s := range sites(f.Body(), "") {
		if r := f.roleOf(s); s.block != "locals" && (r.kind == onePath || r.backend || r.base == commandDir) {
			f.assignRoles(s.attr.Expr, r, v)
		}
	}
	for _, ref := range f.RefsTo("local") {
		for _, parent := range ref.Parents {
			if loop, ok := parent.(*hclsyntax.ForExpr); ok && loop.CollExpr == ref.Expr {
				if r, arePaths := f.elementRole(loop); arePaths {
					f.assignRoles(ref.Expr, r, v)
				}
			}
			if call, ok := parent.(*hclsyntax.FunctionCallExpr); ok {
				if r, isPath := argumentRole(call, 0, role{}); isPath && r.kind == onePath && startsWith(call.Args[0], ref.Expr) {
					r.optional = false // The fallback for an ignored file goes where it is read.
					f.assignRoles(ref.Expr, r, v)
				}
			}
		}
	}
}

// startsWith reports whether a path is the reference, or goes on from the directory that it gives.
func startsWith(path hclsyntax.Expression, ref *hclsyntax.ScopeTraversalExpr) bool {
	if template, ok := path.(*hclsyntax.TemplateExpr); ok && len(template.Parts) > 1 {
		next, literal := template.Parts[1].(*hclsyntax.LiteralValueExpr)
		return template.Parts[0] == ref && literal && strings.HasPrefix(eval.Text(next.Val), "/")
	}
	return path == ref
}

// feeders lists the expressions of a file that are paths, or that may hold a state key.
func (f *file) feeders() []hclsyntax.Expression {
	var exprs []hclsyntax.Expression
	for _, s := range sites(f.Body(), "") {
		r := attributeRole(s.block, s.attr.Name)
		if r.kind == onePath || r.backend || r.base == commandDir || r == dataRole && backendCode.MatchString(f.Text(s.attr.Expr.Range())) {
			exprs = append(exprs, s.attr.Expr)
		}
	}
	for _, ref := range f.Refs() {
		for _, parent := range ref.Parents {
			if call, ok := parent.(*hclsyntax.FunctionCallExpr); ok && call.Args[0].Range().ContainsOffset(ref.Expr.SrcRange.Start.Byte) {
				if _, isPath := argumentRole(call, 0, role{}); isPath {
					exprs = append(exprs, ref.Expr)
				}
			}
		}
	}
	return exprs
}

// fedLocals names the locals, in any of a unit's files, that its paths and state keys are built from.
func fedLocals(views []*view) map[string]bool {
	fed := map[string]bool{}
	seen := map[*hclsyntax.Attribute]bool{}
	var visit func(expr hclsyntax.Expression, v *view)
	visit = func(expr hclsyntax.Expression, v *view) {
		for _, traversal := range expr.Variables() {
			if owner, attr := v.definition(traversal); attr != nil && !seen[attr] {
				fed[attr.Name], seen[attr] = true, true
				visit(attr.Expr, owner)
			}
		}
	}
	for _, v := range views {
		for _, expr := range v.file.feeders() {
			visit(expr, v)
		}
	}
	return fed
}
