package repair

import (
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
)

// pin makes an expression give each moved unit its old value, until the pins are removed:
//
//	key = "${lookup(local.pinned_state, path_relative_to_include(), path_relative_to_include())}/terraform.tfstate"
func pin(g goal, expr hclsyntax.Expression, changes patches) patches {
	f := g.file
	selector, keys := selectorOf(f)
	if selector == "" || f.JSON {
		return nil
	}
	t := f.tables.standingFor(f.source(expr.Range(), changes))
	for _, v := range g.withRole(exactRole).failing(expr, changes) {
		source := oldSource(f, expr, v, 0)
		if source == "" {
			return nil
		}
		t.add(keys[v.view], source, v.before(expr))
	}
	return t.readAt(expr, selector)
}

// pinInside pins a relative path to a local state that lies inside the unit, whether or not its text changes.
// It gives nil for any other value.
func pinInside(g goal, expr hclsyntax.Expression) patches {
	f := g.file
	outside := func(v viewer) bool {
		was := eval.Text(v.before(expr))
		isLocalState := v.config != nil && v.unit.Backend.Type == "local"
		return !isLocalState || !eval.KnownText(was) || tree.IsAbs(was) || tree.Outside(path.Clean(was))
	}
	if !isTemplate(expr) || f.readOnly || f.JSON || slices.ContainsFunc(g.viewers, outside) {
		return nil
	}
	g = g.withRole(localStateRole)
	selector, keys := selectorOf(f)
	failing := g.failing(expr, nil)
	if selector == "" || len(failing) == 0 {
		return nil
	}
	t := f.tables.standingFor(f.Text(expr.Range()))
	for _, v := range failing {
		source, value := oldFile(f, expr, v)
		t.add(keys[v.view], source, value)
	}
	if changes := t.readAt(expr, selector); g.holds(expr, changes) {
		return changes
	}
	return nil
}
