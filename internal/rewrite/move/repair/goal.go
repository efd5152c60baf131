package repair

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
)

// goal is what an expression of a file must go on doing, and for whom.
type goal struct {
	file    *file
	role    role
	viewers []viewer
}

func (g goal) withRole(r role) goal {
	g.role = r
	return g
}

// as gives the goal of an operand.
func (g goal) as(kind paths.Kind) goal { return g.withRole(g.role.as(kind)) }

func (g goal) only(viewers ...viewer) goal {
	g.viewers = viewers
	return g
}

// failing lists the viewers for which the patched expression does not do what it did.
func (g goal) failing(expr hclsyntax.Expression, changes patches) []viewer {
	repaired, ok := g.file.patched(expr, changes)
	if !ok {
		return g.viewers
	}
	return slices.DeleteFunc(slices.Clone(g.viewers), func(v viewer) bool { return v.keeps(expr, repaired, g.role) })
}

// holds reports whether the patched expression does what it did, for every viewer.
func (g goal) holds(expr hclsyntax.Expression, changes patches) bool {
	repaired, ok := g.file.patched(expr, changes)
	return ok && !slices.ContainsFunc(g.viewers, func(v viewer) bool { return !v.keeps(expr, repaired, g.role) })
}

// followsUnit reports whether a value changes only as the unit's own path does.
func (g goal) followsUnit(expr hclsyntax.Expression, changes patches) bool {
	repaired, ok := g.file.patched(expr, changes)
	return ok && !slices.ContainsFunc(g.viewers, func(v viewer) bool {
		was, now := v.before(expr), v.after(repaired)
		return !v.move.Exact().Same(was, now) && !v.changedWithUnit(eval.Text(was), eval.Text(now))
	})
}

func (v viewer) keeps(expr, repaired hclsyntax.Expression, r role) bool {
	return r.Kind == paths.Free || v.matcher(r).Same(v.before(expr), v.after(repaired))
}

// startsPath reports whether an expression gives some viewer a directory that the rest of a path starts from.
func startsPath(expr hclsyntax.Expression, viewers []viewer) bool {
	return slices.ContainsFunc(viewers, func(v viewer) bool {
		was := eval.Text(v.before(expr))
		return strings.HasPrefix(was, v.move.Root()) || paths.IsRelative(was)
	})
}
