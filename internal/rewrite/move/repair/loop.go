package repair

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
)

func (g goal) fixLoop(loop *hclsyntax.ForExpr) patches {
	f := g.file
	collection := g.as(paths.Text)
	_, literal := loop.CollExpr.(*hclsyntax.TupleConsExpr)
	_, named := syntax.NameUnder("local", loop.CollExpr)
	switch elements, arePaths := elementRole(f.code, loop); {
	case arePaths && literal:
		// [for name in ["../a.yaml", "../b.yaml"] : file(name)]
		collection = g.withRole(elements)
	case arePaths && named, literal && g.role.IsPath():
		// [for name in local.files : file(name)] is repaired in the local, and
		// paths = [for name in ["vpc", "dns"] : "../${name}"] in the body.
		collection = g.as(paths.Free)
	}
	changes := collection.fix(loop.CollExpr)
	repaired, ok := f.patched(loop.CollExpr, changes)
	if !ok {
		return nil
	}
	turns := g.only()
	for _, v := range g.viewers {
		turns.viewers = append(turns.viewers, v.inside(loop, repaired)...)
	}
	for _, operand := range []hclsyntax.Expression{loop.KeyExpr, loop.CondExpr} {
		if operand != nil {
			changes = append(changes, turns.as(paths.Exact).fix(operand)...)
		}
	}
	brokenBefore := len(f.broken)
	body := turns.fix(loop.ValExpr)
	if len(f.broken) > brokenBefore {
		// The elements go different ways, so each is written out.
		if listed := choose(g, loop, nil, failure.literals); listed != nil {
			f.broken = f.broken[:brokenBefore]
			return listed
		}
	}
	return append(changes, body...)
}

// elementRole gives the role of a loop's elements, if the loop uses them only as the paths of files, all from
// one directory.
func elementRole(c code, loop *hclsyntax.ForExpr) (role, bool) {
	roles, uses, pathUses := map[role]bool{}, 0, 0
	syntax.Visit(loop, func(node hclsyntax.Node) {
		switch node := node.(type) {
		case *hclsyntax.ScopeTraversalExpr:
			if node.Traversal.RootName() == loop.ValVar {
				uses++
			}
		case *hclsyntax.FunctionCallExpr:
			r, isPath := argumentRole(node, 0, role{})
			if !isPath || !r.IsPath() || len(node.Args) == 0 {
				break
			}
			switch c.Text(syntax.Bare(node.Args[0]).Range()) {
			case loop.ValVar:
				r = pathRole(r.Base)
			case `"${get_terragrunt_dir()}/${` + loop.ValVar + `}"`:
				r = pathRole(paths.UnitDir)
				r.relative = true
			default:
				return
			}
			roles[r] = true
			pathUses++
		}
	})
	for r := range roles {
		return r, len(roles) == 1 && uses == pathUses
	}
	return role{}, false
}
