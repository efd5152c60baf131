package workcopy

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// Shield is an edit that keeps Terragrunt's own files out of a fileset or an archive. It changes nothing in a plain
// run, which has no such files.
type Shield struct {
	File string
	// One of Call, a fileset, and Archive, a data source, is set.
	Call    *hclsyntax.FunctionCallExpr
	Archive *hclsyntax.Block
	// Iterated says that the set is only gone through.
	Iterated bool
}

// OwnFilesGlob is what an archive must exclude.
const OwnFilesGlob = "**/.terragrunt-*"

// Filter gives the text that goes before and after a call of fileset.
func Filter(iterated bool) (before, after string) {
	const loop, test = "[for f in ", ` : f if !can(regex("(^|/)\\.terragrunt-", f))]`
	if iterated {
		return "toset(" + loop, test + ")"
	}
	// compact makes even an empty result a set of strings, as that of fileset is.
	return "toset(compact(" + loop, test + "))"
}

// WithoutExclude takes apart the excludes of a shielded archive, and gives what they held before: the entries of a
// list, or the one expression that stood for it.
//
//	["**/.terragrunt-*", "tests"]
//	setunion(coalesce(var.excludes, []), ["**/.terragrunt-*"])
func WithoutExclude(expr hclsyntax.Expression) (rest []hclsyntax.Expression, isShield bool) {
	switch expr := expr.(type) {
	case *hclsyntax.TupleConsExpr:
		if len(expr.Exprs) > 0 {
			first, _ := syntax.Literal(expr.Exprs[0])
			return expr.Exprs[1:], first == OwnFilesGlob
		}
	case *hclsyntax.FunctionCallExpr:
		if expr.Name != "setunion" || len(expr.Args) != 2 {
			break
		}
		others, isShield := WithoutExclude(expr.Args[1])
		guard, ok := expr.Args[0].(*hclsyntax.FunctionCallExpr)
		if ok && guard.Name == "coalesce" && len(guard.Args) == 2 {
			return guard.Args[:1], isShield && len(others) == 0
		}
	}
	return nil, false
}

// Range is the code that is edited.
func (s Shield) Range() hcl.Range {
	if s.Call != nil {
		return s.Call.Range()
	}
	return s.Archive.DefRange()
}
