package repair

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
)

// withFallback makes an optional read of an ignored file look in the old place too, where the copies of
// other people stay:
//
//	fileexists("${get_terragrunt_dir()}/local.hcl") ? "${get_terragrunt_dir()}/local.hcl" : "OLD/local.hcl"
func withFallback(g goal, expr hclsyntax.Expression, changes patches) patches {
	needed := slices.ContainsFunc(g.viewers, func(v viewer) bool {
		to, ok := v.matcher(g.role).Target(eval.Text(v.before(expr)))
		return ok && to.Was != to.Now && v.move.Ignores(to.Was)
	})
	if !needed {
		return changes
	}
	g.role.hasFallback = true
	old := g
	old.role.Stay = true
	current, former := absolute(g, expr, changes), absolute(g, expr, old.fix(expr))
	both := replacing(expr.Range(), "fileexists("+current+") ? "+current+" : "+former, noteIgnored)
	if current == former || !g.holds(expr, both) {
		return changes
	}
	return both
}

// isFallback recognises what withFallback wrote in an earlier move.
func isFallback(c code, choice *hclsyntax.ConditionalExpr) bool {
	call, ok := choice.Condition.(*hclsyntax.FunctionCallExpr)
	return ok && call.Name == "fileexists" && len(call.Args) == 1 &&
		c.Text(call.Args[0].Range()) == c.Text(choice.TrueResult.Range())
}

// absolute spells a path so that fileexists, which starts from the file, finds what its reader would.
func absolute(g goal, expr hclsyntax.Expression, changes patches) string {
	source := g.file.source(expr.Range(), changes)
	repaired, ok := g.file.patched(expr, changes)
	first := g.viewers[0]
	if !ok || g.role.Base == paths.FileDir || strings.HasPrefix(eval.Text(first.after(repaired)), first.move.Root()) {
		if _, chooses := repaired.(*hclsyntax.ConditionalExpr); chooses {
			return "(" + source + ")"
		}
		return source
	}
	if rest, quoted := strings.CutPrefix(source, `"`); quoted && isTemplate(expr) {
		return `"${get_terragrunt_dir()}/` + strings.TrimPrefix(rest, "./")
	}
	return `"${get_terragrunt_dir()}/${` + source + `}"`
}
