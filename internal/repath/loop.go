package repath

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/syntax"
)

func (f *file) fixLoop(loop *hclsyntax.ForExpr, r role, viewers []viewer) patches {
	collection := r.as(text)
	_, literal := loop.CollExpr.(*hclsyntax.TupleConsExpr)
	_, named := syntax.NameUnder("local", loop.CollExpr)
	switch elements, arePaths := f.elementRole(loop); {
	case arePaths && literal:
		collection = elements
	case arePaths && named, literal && r.kind == onePath:
		collection = r.as(free)
	}
	changes := f.fix(loop.CollExpr, collection, viewers)
	repaired, ok := f.patched(loop.CollExpr, changes)
	if !ok {
		return nil
	}
	var turns []viewer
	for _, v := range viewers {
		turns = append(turns, v.inside(loop, repaired)...)
	}
	for _, operand := range []hclsyntax.Expression{loop.KeyExpr, loop.CondExpr} {
		if operand != nil {
			changes = append(changes, f.fix(operand, r.as(exact), turns)...)
		}
	}
	dangling := len(f.dangling)
	body := f.fix(loop.ValExpr, r, turns)
	if len(f.dangling) > dangling {
		// The elements go different ways, so each is written out.
		if listed := f.choose(loop, nil, r, viewers, f.literals); listed != nil {
			f.dangling = f.dangling[:dangling]
			return listed
		}
	}
	return append(changes, body...)
}

// elementRole gives the role of a loop's elements, if the loop uses them only as the paths of files, all from one directory.
func (f *file) elementRole(loop *hclsyntax.ForExpr) (role, bool) {
	roles, uses, pathUses := map[role]bool{}, 0, 0
	syntax.Visit(loop, func(node hclsyntax.Node) {
		switch node := node.(type) {
		case *hclsyntax.ScopeTraversalExpr:
			if node.Traversal.RootName() == loop.ValVar {
				uses++
			}
		case *hclsyntax.FunctionCallExpr:
			r, isPath := argumentRole(node, 0, role{})
			if !isPath || r.kind != onePath || len(node.Args) == 0 {
				break
			}
			switch f.Text(syntax.Bare(node.Args[0]).Range()) {
			case loop.ValVar:
				r = role{kind: onePath, base: r.base}
			case `"${get_terragrunt_dir()}/${` + loop.ValVar + `}"`:
				r = role{kind: onePath, base: unitDir, relative: true}
			default:
				return
			}
			roles[r], pathUses = true, pathUses+1
		}
	})
	for r := range roles {
		return r, len(roles) == 1 && uses == pathUses
	}
	return role{}, false
}
