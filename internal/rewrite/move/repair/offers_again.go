package repair

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// This file brings the permanent repairs of an earlier move up to date, so that a second is not wrapped around them.

// updateRepair gives the patches with which such a repair holds again, or nil.
func (g goal) updateRepair(expr hclsyntax.Expression) patches {
	f := g.file
	if f.move.Hint != nil {
		return nil
	}
	var offers []patches
	switch node := expr.(type) {
	case *hclsyntax.FunctionCallExpr:
		// replace(path_relative_to_include(), "stage/us-east-2/", "stage/")
		if node.Name != "replace" && node.Name != "trimprefix" || len(node.Args) < 2 {
			return nil
		}
		_, isText := syntax.Literal(node.Args[1])
		renamed := f.renamings(node.Args[1].Range())
		if !isText || len(renamed) == 0 {
			return nil
		}
		// A unit that moves back needs no repair.
		undone := replacing(expr.Range(), f.Text(node.Args[0].Range()), "")
		undone[0].undoes = true
		offers = append([]patches{undone}, renamed...)
	case *hclsyntax.IndexExpr:
		// { "stage/web" = "app" }[path_relative_to_include()]
		if _, isTable := node.Collection.(*hclsyntax.ObjectConsExpr); isTable {
			offers = f.renamings(node.Collection.Range())
		}
	case *hclsyntax.ConditionalExpr:
		// contains(["stage/web"], path_relative_to_include()) ? "../../vpc" : "../vpc"
		offers = f.renamings(node.Condition.Range())
	}
	if i := slices.IndexFunc(offers, func(offer patches) bool { return g.holds(expr, offer) }); i >= 0 {
		return offers[i]
	}
	return nil
}

// renamings offers a text with the new name of a moved directory where it has the old.
func (f *file) renamings(where hcl.Range) []patches {
	text := f.Text(where)
	var offers []patches
	for _, from := range slices.Sorted(maps.Keys(f.move.Paths)) {
		to := f.move.Paths[from]
		for _, oldTail := range tails(from) {
			if from == to || !strings.Contains(text, oldTail) {
				continue
			}
			for _, newTail := range tails(to) {
				offers = append(offers, replacing(where, strings.ReplaceAll(text, oldTail, newTail), ""))
			}
		}
		// In "/(^|/)(prod|stage)/(us-east-2)//", another environment still needs the old name.
		if was := path.Base(from); from != to && strings.Contains(text, was) && strings.Contains(text, "(") {
			offers = append(offers, replacing(where, strings.ReplaceAll(text, was, was+"|"+path.Base(to)), ""))
		}
	}
	return offers
}

// undoingsAbove gives expressions that undo the move of a directory above the viewer's unit. One of them serves all
// the units in it:
//
//	replace(path_relative_to_include(), "staging/", "stage/")
func (v viewer) undoingsAbove(source string) []string {
	var undoings []string
	for _, from := range slices.Sorted(maps.Keys(v.move.Paths)) {
		if from == v.subject() || !tree.Within(from, v.subject()) {
			continue
		}
		for _, newTail := range tails(v.move.Paths[from]) {
			for _, oldTail := range tails(from) {
				undoings = append(undoings, replaceCall(source, newTail+"/", oldTail+"/"))
			}
		}
	}
	return undoings
}
