package compare

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/workcopy"
)

// shielded reports whether an attribute has gained nothing but what keeps Terragrunt's own files out of it.
func (c codeComparison) shielded(attr attributePair, address string) bool {
	if attr.now == nil {
		return false
	}
	if attr.name == "excludes" && strings.HasPrefix(address, "data.archive_file.") {
		rest, isShield := workcopy.WithoutExclude(attr.now.Expr)
		_, isList := attr.now.Expr.(*hclsyntax.TupleConsExpr)
		var had []hclsyntax.Expression
		if attr.was != nil {
			had = []hclsyntax.Expression{attr.was.Expr}
			if list, ok := attr.was.Expr.(*hclsyntax.TupleConsExpr); ok {
				had = list.Exprs
			} else if isList {
				return false
			}
		}
		if isShield && slices.EqualFunc(had, rest, c.sameUnfiltered) {
			return true
		}
	}
	return attr.was != nil && c.sameUnfiltered(attr.was.Expr, attr.now.Expr)
}

func (c codeComparison) sameUnfiltered(was, now hclsyntax.Expression) bool {
	if c.files.was.JSON {
		return false
	}
	before, errBefore := withoutFilters(c.files.was.File, was)
	after, errAfter := withoutFilters(c.files.now.File, now)
	return errBefore == nil && errAfter == nil &&
		slices.EqualFunc(tokens([]byte(before)), tokens([]byte(after)), bytes.Equal)
}

// withoutFilters gives the text of an expression without the filter of any fileset in it.
func withoutFilters(file *syntax.File, expr hclsyntax.Expression) (string, error) {
	var edits []edit.Edit
	syntax.Visit(expr, func(node hclsyntax.Node) {
		call, ok := node.(*hclsyntax.FunctionCallExpr)
		if !ok || call.Name != "fileset" || file.JSON {
			return
		}
		start, end := call.Range().Start.Byte, call.Range().End.Byte
		for _, iterated := range []bool{false, true} {
			before, after := workcopy.Filter(iterated)
			if bytes.HasSuffix(file.Src[:start], []byte(before)) && bytes.HasPrefix(file.Src[end:], []byte(after)) {
				edits = append(edits, edit.Edit{Start: start - len(before), End: start})
				edits = append(edits, edit.Edit{Start: end, End: end + len(after)})
			}
		}
	})
	return edit.Excerpt(file.Src, expr.Range(), edits)
}

// packedChanges finds the archives that would hold a file which the step writes, and so have a new hash.
func (s *step) packedChanges(changes []tree.Change) []Difference {
	var packers []string
	for dir, m := range s.before.Modules {
		if slices.ContainsFunc(m.Files, func(file *module.File) bool { return file.MayMention("archive_file") }) {
			packers = append(packers, dir)
		}
	}
	packers = s.before.Above(packers...)
	roots := s.withoutAdopted(runRoots(s.before))
	for _, u := range s.after.Units {
		if run := s.expect.Adopted[u.Dir]; run != nil {
			roots = append(roots, run)
		}
	}
	roots = slices.DeleteFunc(roots, func(u *graph.Unit) bool { return !slices.Contains(packers, u.ModuleDir()) })

	return slices.Concat(parallel.Map(roots, func(u *graph.Unit) []Difference {
		r := &root{step: s, was: u}
		survey := s.surveyors.before.Survey(u)
		for _, change := range changes {
			if where, packed := survey.Packs(change.Path); packed {
				r.differNamed(OfCode, change.Path, "the hash of an archive that holds "+change.Path, where)
			}
		}
		return r.found
	})...)
}
