package split

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// pathTo spells the path of a half in the place of one that names the unit for each of the views. Where other
// environments share the expression, it goes on naming their units until those are split too:
//
//	fileexists("${local.env}/eks/terragrunt.hcl") ? "${local.env}/eks" : "${local.env}/cluster"
func (w *writer) pathTo(s side, expr hclsyntax.Expression, views []*unit.Config, others []*graph.Unit) (string, error) {
	file := views[0].File
	isShared := len(others) > 0
	if fork := forkOf(expr); fork != nil {
		isShared = slices.ContainsFunc(others, func(u *graph.Unit) bool { return takesOldPath(u, fork) })
		if forked, known := w.forkedTo(expr, views[0]); known && forked == s {
			if isShared {
				return file.Text(expr.Range()), nil
			}
			return file.Text(fork.FalseResult.Range()), nil
		}
		expr = fork.TrueResult
	}
	old, half := file.Text(expr.Range()), w.options.dir(s)
	candidates := []string{withLastName(old, w.unit.Dir, half), spell.Quote(tree.Rel(views[0].Dir, half))}
	if !isShared {
		candidates = append(candidates, `"${get_repo_root()}/`+spell.Quote(half)[1:])
	}
	for _, candidate := range candidates {
		misleads := func(view *unit.Config) bool { return w.leadsTo(view, candidate) != half }
		switch {
		case slices.ContainsFunc(views, misleads):
		case isShared:
			return fmt.Sprintf("fileexists(%s) ? %s : %s", w.unitFileAt(old, views[0]), old, candidate), nil
		default:
			return candidate, nil
		}
	}
	return "", diag.Errorf("split", "A path to the unit cannot follow it",
		"%s names %s for some units, and other units for the rest. End it with the unit's name, "+
			"or give each reader a block of its own, and run split again.", old, w.unit.Dir).At(expr.Range())
}

// withLastName puts the way to a half in the place of the unit's name, where a string ends with that.
func withLastName(text, whole, half string) string {
	before, found := strings.CutSuffix(strings.TrimSuffix(strings.TrimSuffix(text, `"`), "/"), "/"+path.Base(whole))
	if !found {
		return text
	}
	way := tree.Rel(path.Dir(whole), half)
	if !strings.Contains(before, "${") {
		return spell.Quote(path.Join(before[1:], way))
	}
	return before + "/" + way + `"`
}

// unitFileAt spells the file of the unit that a path names. fileexists starts from an include's own directory.
func (w *writer) unitFileAt(text string, view *unit.Config) string {
	inner, isString := strings.CutPrefix(strings.TrimSuffix(text, `"`), `"`)
	if !isString {
		inner = "${" + text + "}"
	}
	if !tree.IsAbs(w.evaluate(view, text)) {
		inner = "${get_terragrunt_dir()}/" + inner
	}
	return `"` + strings.TrimSuffix(inner, "/") + `/terragrunt.hcl"`
}

// evaluate gives the text of an expression, as if it stood in a file. It leaves no trace in that file's unit.
func (w *writer) evaluate(view *unit.Config, text string) string {
	expr, err := syntax.ParseExpression(view.File.Path, []byte(text))
	if err != nil {
		return ""
	}
	return eval.Text(view.Moved(w.now.UnitLoader(view.Dir), func(name string) string { return name }).Eval(expr))
}

func (w *writer) leadsTo(view *unit.Config, text string) string {
	return w.graph.Tree.Join(view.Dir, w.evaluate(view, text))
}

// forkOf recognises the choice that pathTo writes, and gives nil for any other expression.
func forkOf(expr hclsyntax.Expression) *hclsyntax.ConditionalExpr {
	if choice, isChoice := expr.(*hclsyntax.ConditionalExpr); isChoice {
		if call, isCall := choice.Condition.(*hclsyntax.FunctionCallExpr); isCall && call.Name == "fileexists" {
			return choice
		}
	}
	return nil
}

// forkedTo gives the half that such a choice will name once the unit is gone.
func (w *writer) forkedTo(expr hclsyntax.Expression, view *unit.Config) (side, bool) {
	fork := forkOf(expr)
	for _, s := range sides {
		if fork != nil && w.leadsTo(view, view.File.Text(fork.FalseResult.Range())) == w.options.dir(s) {
			return s, true
		}
	}
	return rest, false
}

// takesOldPath reports whether a unit's environment has yet to be split.
func takesOldPath(u *graph.Unit, fork *hclsyntax.ConditionalExpr) bool {
	return slices.ContainsFunc(u.Configs(), func(c *unit.Config) bool {
		return c.File.Path == fork.Range().Filename && c.Eval(fork.Condition).RawEquals(cty.True)
	})
}

// followInOrder has each dependencies block that names the unit name both halves.
func (w *writer) followInOrder() error {
	views, others := map[hclsyntax.Expression][]*unit.Config{}, map[hclsyntax.Expression][]*graph.Unit{}
	var entries []hclsyntax.Expression
	for _, u := range w.graph.Units {
		for _, order := range u.Order {
			entry := order.Path.Expr
			if order.Dir != w.unit.Dir {
				others[entry] = append(others[entry], u)
				continue
			}
			if views[entry] == nil {
				entries = append(entries, entry)
			}
			views[entry] = append(views[entry], order.Path.In)
		}
	}
	for _, entry := range entries {
		wanted := []side{rest, into}
		if forked, isForked := w.forkedTo(entry, views[entry][0]); isForked {
			wanted = []side{forked}
		}
		var texts []string
		for _, s := range wanted {
			text, err := w.pathTo(s, entry, views[entry], others[entry])
			if err != nil {
				return err
			}
			texts = append(texts, text)
		}
		doc := w.draft.File(entry.Range().Filename)
		separator := ", "
		if bytes.HasSuffix(bytes.TrimRight(doc.Src[:entry.Range().Start.Byte], " \t"), []byte("\n")) {
			separator = ",\n"
		}
		doc.Replace(entry.Range(), strings.Join(texts, separator))
	}
	return nil
}
