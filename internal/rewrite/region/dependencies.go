package region

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	regions "github.com/tfrewire/tfrewire/internal/model/region"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// repointDependencies has a copy's own file name the right unit, wherever a path still leads elsewhere. g holds the
// copy as it is so far.
func repointDependencies(d *draft.Draft, g *graph.Graph, l *layout, p pair) {
	u := g.Unit(p.to)
	if u.Own.File.JSON || !emit.MayEdit(g, u.Own.File.Path) || g.Tree.Lstat(u.Own.File.Path) != tree.File {
		return
	}
	doc := d.File(u.Own.File.Path)
	for _, dependency := range u.Dependencies {
		if want := wantedTarget(g, l, p, dependency); want != dependency.Dir {
			repointBlock(doc, u, dependency, spell.Quote(tree.Rel(u.Dir, want)))
		}
	}
	var missing []string
	for _, order := range u.Order {
		if !l.holds(order.Dir) || !isRun(g.Unit(order.Dir)) {
			continue
		}
		way := tree.Rel(u.Dir, l.twin(order.Dir))
		if order.Path.In == u.Own && order.Path.Text == eval.Text(u.Own.Eval(order.Path.Expr)) {
			doc.Replace(order.Path.Expr.Range(), spell.Quote(way))
		} else if !slices.ContainsFunc(u.Dependencies, func(d unit.Dependency) bool { return d.Dir == order.Dir }) {
			missing = append(missing, way)
		}
	}
	if len(missing) == 0 {
		return
	}
	// Terragrunt joins the paths of a unit and of its includes, so the copy can only add to them.
	if blocks := doc.Blocks("dependencies"); len(blocks) == 0 {
		doc.Append("dependencies {\n  paths = " + spell.List(missing) + "\n}")
	} else if attr := blocks[0].Body.Attributes["paths"]; attr != nil {
		doc.Wrap(attr.Expr.Range(), "concat(", ", "+spell.List(missing)+")")
	}
}

// wantedTarget gives the unit that a block of a copy is to name: the twin of what the original's names.
func wantedTarget(g *graph.Graph, l *layout, p pair, dependency unit.Dependency) string {
	if dependency.Disabled || dependency.Dir == "" {
		return dependency.Dir
	}
	for _, was := range g.Unit(p.from).Dependencies {
		// ../../../shared/${local.region}/transit may lead to that environment's own unit for the new region.
		followsRegion := !l.holds(was.Dir) && isRun(g.Unit(dependency.Dir))
		if was.Label == dependency.Label && isRun(g.Unit(was.Dir)) && !followsRegion {
			if l.holds(was.Dir) || regions.PlaceOf(g, g.Unit(was.Dir)).Region == "" {
				return l.twin(was.Dir)
			}
		}
	}
	return dependency.Dir
}

func repointBlock(doc *edit.Doc, u *graph.Unit, dependency unit.Dependency, way string) {
	switch {
	case dependency.Path.In == u.Own:
		doc.Replace(dependency.Path.Expr.Range(), way)
		return
	case dependency.In == u.Own:
		// The block inherits its path through a deep merge.
		doc.AddAttribute(dependency.Block, nil, "config_path = "+way)
		return
	}
	lines := []string{"config_path = " + way}
	// A block takes the place of the included one whole, unless the merge is deep.
	if dependency.In.Via == nil || dependency.In.Via.Strategy != "deep" {
		for _, attr := range syntax.Attributes(dependency.Block.Body) {
			if attr.Name == "config_path" {
				continue
			}
			text, portable := portableText(dependency.In, attr.Expr)
			if !portable {
				return
			}
			lines = append(lines, attr.Name+" = "+text)
		}
	}
	block := fmt.Sprintf("# In place of the block in %s, which leads to another region.\ndependency %s {\n%s\n}",
		dependency.In.File.Path, spell.Quote(dependency.Label), strings.Join(lines, "\n"))
	block = string(edit.Format([]byte(block)))
	if inputs := doc.Body().Attributes["inputs"]; inputs != nil {
		doc.InsertBefore(inputs.SrcRange, block)
	} else {
		doc.Append(block)
	}
}

// portableText spells an expression of one file for another, which does not have its locals.
func portableText(in *unit.Config, expr hclsyntax.Expression) (string, bool) {
	if len(expr.Variables()) == 0 && !in.File.JSON {
		return strings.ReplaceAll(in.File.Text(expr.Range()), "\r\n", "\n"), true
	}
	if value := in.Eval(expr); eval.Known(value) {
		return spell.Literal(value), true
	}
	return "", false
}

// checkDependencies gives an error for each dependency of a copy that is wrong, and warns of those that may be.
func checkDependencies(g *graph.Graph, l *layout, p pair) diag.List {
	var problems diag.List
	u, before := g.Unit(p.to), producersOf(g.Unit(p.from))
	for _, edge := range u.Edges() {
		where, to := edge.Expr.Range(), g.Unit(edge.To)
		isDeadAlready := slices.ContainsFunc(before, func(dir string) bool {
			return l.twin(dir) == edge.To && g.Unit(dir) == nil
		})
		switch {
		case to == nil && !isDeadAlready:
			problems = append(problems, diag.Errorf("missing-dependency", "A dependency of a copy is not there",
				"%s would depend on %s, which is no unit. Add that first, and run this again.",
				p.to, edge.To).At(where))
		case !isRun(to):
		case l.holds(edge.To) && edge.Kind == "dependency":
			problems = append(problems, diag.Errorf("cross-region", "A copy would depend on the first region",
				"%s would take the outputs of %s. Make this path follow the unit's directory, as "+
					"\"${dirname(find_in_parent_folders(%q))}/%s\" does, and run this again.",
				p.to, edge.To, regions.File, tree.Rel(l.dirOf(edge.To), edge.To)).At(where))
		case !slices.Contains([]string{"", l.to}, regions.PlaceOf(g, to).Region):
			problems = append(problems, diag.Warnf("cross-region", "A copy depends on another region",
				"%s names %s in %s, as its original does. Change the path if it should stay within %s.",
				p.to, edge.To, edge.Kind, l.to).At(where))
		case l.isFlat(g, to):
			problems = append(problems, diag.Warnf("cross-region", "A copy depends on a unit that is in no region",
				"%s shares %s with its original. If that unit is regional, relocate it, and copy it too.",
				p.to, edge.To).At(where))
		}
	}
	for _, dependency := range u.Dependencies {
		if dependency.Dir == "" && !dependency.Disabled {
			problems = append(problems, diag.Warnf("unchecked-dependency", "A copy's dependency is not known",
				"In %s, the path is %s. Check that it leads into %s, and copy that unit too.",
				p.to, eval.Show(dependency.Path.Text), l.to).At(dependency.Block.DefRange()))
		}
	}
	return problems
}
