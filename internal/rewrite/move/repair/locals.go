package repair

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
)

var backendCode = regexp.MustCompile(`backend|cloud`)

// repairLocal repairs a local once, when it is first needed.
func (f *file) repairLocal(attr *hclsyntax.Attribute) patches {
	if changes, done := f.locals[attr]; done || pins.IsTable(attr.Name) {
		return changes
	}
	f.locals[attr] = nil
	// A path that a local cannot be made to hold may yet be repaired where the local is used.
	brokenBefore := len(f.broken)
	r, given := f.localRoles[attr.Name]
	if !given {
		r = role{Rule: paths.Rule{Kind: paths.Data}}
	}
	if !given && f.viewers[0].config == nil && len(attr.Expr.Variables()) > 0 {
		// In Terraform's code, "${path.root}/../../config" is a path, and so is each local that hands it on.
		r = dataRole
	}
	if !r.IsPath() && (mayChange(f, attr) || !given && f.onlyKeysChange(attr)) {
		r = role{}
	}
	f.locals[attr] = f.goal(r).fix(attr.Expr)
	repaired := len(f.locals[attr]) > 0 || len(f.broken) > brokenBefore
	if v := f.viewers[0]; repaired && !given && v.config != nil && !v.neededLocals()[attr] {
		f.broken = f.broken[:brokenBefore]
		f.locals[attr] = f.goal(role{unneeded: true}).fix(attr.Expr)
	}
	f.locals[attr] = f.withoutAccepted(f.locals[attr])
	if given {
		f.broken = f.broken[:brokenBefore]
	}
	return f.locals[attr]
}

// mayChange reports whether a local may follow the unit's place, because a path or a state key is built from it.
// Its other uses are then repaired where they stand.
//
//	locals { id = path_relative_to_include() }
//	remote_state { config = { key = "${local.id}/terraform.tfstate" } }
func mayChange(f *file, attr *hclsyntax.Attribute) bool {
	changed := slices.DeleteFunc(slices.Clone(f.viewers), func(v viewer) bool {
		return !f.move.Moves(v.unit.Dir) || v.keeps(attr.Expr, attr.Expr, exactRole)
	})
	inPath := func(v viewer) bool { return v.pathLocals()[attr.Name] }
	changesOtherwise := func(v viewer) bool {
		was, now := eval.Text(v.before(attr.Expr)), eval.Text(v.after(attr.Expr))
		climbs := paths.IsRelative(was) && v.matcher(pathRole(paths.UnitDir)).SameText(was, now)
		return v.dir != v.unit.Dir || !climbs && !v.changedWithUnit(was, now)
	}
	return slices.ContainsFunc(changed, inPath) && !slices.ContainsFunc(changed, changesOtherwise)
}

// assignRoles passes the role of a path or of a backend's settings on to the locals that give it.
func assignRoles(expr hclsyntax.Expression, r role, v *view) {
	switch expr := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		owner, name, used := v.localNamed(expr.Traversal)
		if owner == nil || used != len(expr.Traversal) {
			return
		}
		if holder, attr := owner.local(name); attr != nil && holder.localRoles[name] == (role{}) {
			holder.localRoles[name] = r
			assignRoles(attr.Expr, r, owner)
		}
	case *hclsyntax.ConditionalExpr:
		assignRoles(expr.TrueResult, r, v)
		assignRoles(expr.FalseResult, r, v)
	case *hclsyntax.TemplateExpr:
		if len(expr.Parts) > 1 && r.IsPath() && !startStays(expr, r, v) {
			// In "${local.live}/vpc", the local is a directory, and no unit.
			if r.Kind == paths.UnitPath {
				r.Kind = paths.Path
			}
			r.optional = false
			assignRoles(expr.Parts[0], r, v)
		}
	case *hclsyntax.ParenthesesExpr, *hclsyntax.TemplateWrapExpr, *hclsyntax.TupleConsExpr:
		for _, operand := range operands(expr) {
			assignRoles(operand, r, v)
		}
	case *hclsyntax.FunctionCallExpr:
		for _, arg := range expr.Args {
			if passesOn(expr.Name) {
				assignRoles(arg, r, v)
			}
		}
	}
}

// assignLocalRoles gives the locals that stand for a path, or for a backend's settings, the role of that.
func assignLocalRoles(f *file) {
	v := f.viewers[0].view
	for _, attr := range attributes(f.Body(), "") {
		if r := roleIn(f, attr); attr.block != "locals" && r.namesPlaces() {
			assignRoles(attr.Expr, r, v)
		}
		// terragrunt-atlantis-config reads this local, as paths from the unit.
		if attr.block == "locals" && attr.Name == "extra_atlantis_dependencies" && v.config != nil {
			f.localRoles[attr.Name] = pathRole(paths.UnitDir)
			assignRoles(attr.Expr, pathRole(paths.UnitDir), v)
		}
	}
	for _, ref := range f.RefsTo("local") {
		for _, parent := range ref.Parents {
			if loop, ok := parent.(*hclsyntax.ForExpr); ok && loop.CollExpr == ref.Expr {
				if r, arePaths := elementRole(f.code, loop); arePaths {
					assignRoles(ref.Expr, r, v)
				}
			}
			if call, ok := parent.(*hclsyntax.FunctionCallExpr); ok {
				// file("${local.shared}/env.yaml")
				r, isPath := argumentRole(call, 0, role{})
				if isPath && r.IsPath() && startsWith(call.Args[0], ref.Expr) && !f.findsItsWay(call, r) {
					r.optional = false // The fallback for an ignored file goes where it is read.
					assignRoles(ref.Expr, r, v)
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

// pathsAndKeys lists the expressions of a file that are paths, or that may hold a state key.
func pathsAndKeys(f code) []hclsyntax.Expression {
	var exprs []hclsyntax.Expression
	for _, attr := range attributes(f.Body(), "") {
		r := attributeRole(attr.block, attr.Name)
		if r.namesPlaces() || r == dataRole && backendCode.MatchString(f.Text(attr.Expr.Range())) {
			exprs = append(exprs, attr.Expr)
		}
	}
	for _, ref := range f.Refs() {
		for _, parent := range ref.Parents {
			call, ok := parent.(*hclsyntax.FunctionCallExpr)
			if ok && call.Args[0].Range().ContainsOffset(ref.Expr.SrcRange.Start.Byte) {
				if _, isPath := argumentRole(call, 0, role{}); isPath {
					exprs = append(exprs, ref.Expr)
				}
			}
		}
	}
	return exprs
}

// localsInPaths names the locals, in any of a unit's files, that its paths and state keys are built from.
func localsInPaths(views []*view) map[string]bool {
	names := map[string]bool{}
	seen := map[*hclsyntax.Attribute]bool{}
	var visit func(expr hclsyntax.Expression, v *view)
	visit = func(expr hclsyntax.Expression, v *view) {
		for _, traversal := range expr.Variables() {
			if owner, attr := v.definition(traversal); attr != nil && !seen[attr] {
				names[attr.Name] = true
				seen[attr] = true
				visit(attr.Expr, owner)
			}
		}
	}
	for _, v := range views {
		for _, expr := range pathsAndKeys(v.file.code) {
			visit(expr, v)
		}
	}
	return names
}
