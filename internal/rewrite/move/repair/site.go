package repair

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
)

// use is where a value ends up.
type use struct {
	// name is that of package compare, such as inputs.unit. A path has none.
	name    string
	purpose purpose
}

type purpose int

const (
	forValue purpose = iota
	forPath
	// forKey is a state key, and forBackend any other setting of a backend.
	forKey
	forBackend
)

// site is a place in an attribute.
type site struct {
	file   *file
	blocks []*hclsyntax.Block
	attr   *hclsyntax.Attribute
	where  hcl.Range
	// names lead from the attribute's value to the part that the place gives, and entry is that part's expression.
	names []string
	entry hclsyntax.Expression
}

func covers(outer, inner hcl.Range) bool {
	return outer.Start.Byte <= inner.Start.Byte && inner.End.Byte <= outer.End.Byte
}

// siteOf places a range of a file. rest leads on into the value of the range.
func siteOf(f *file, where hcl.Range, rest []string) (site, bool) {
	s := site{file: f, where: where}
	for body := f.Body(); ; {
		for _, attr := range body.Attributes {
			if covers(attr.SrcRange, where) {
				s.attr = attr
				s.names, s.entry = wayTo(attr.Expr, where, rest)
				return s, true
			}
		}
		i := slices.IndexFunc(body.Blocks, func(block *hclsyntax.Block) bool { return covers(block.Range(), where) })
		if i < 0 {
			return site{}, false
		}
		s.blocks = append(s.blocks, body.Blocks[i])
		body = body.Blocks[i].Body
	}
}

// wayTo gives the keys of the objects around a range, as far as they keep their shape in the value:
//
//	merge(local.common, { tags = { Path = HERE } })    tags, Path
func wayTo(expr hclsyntax.Expression, where hcl.Range, rest []string) ([]string, hclsyntax.Expression) {
	var inner []hclsyntax.Expression
	switch node := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return rest, expr
	case *hclsyntax.ObjectConsExpr:
		for _, item := range node.Items {
			if name, plain := syntax.KeyName(item.KeyExpr); plain && covers(item.ValueExpr.Range(), where) {
				names, entry := wayTo(item.ValueExpr, where, rest)
				return append([]string{name}, names...), entry
			}
		}
	case *hclsyntax.ParenthesesExpr:
		inner = operands(expr)
	case *hclsyntax.ConditionalExpr:
		inner = []hclsyntax.Expression{node.TrueResult, node.FalseResult}
	case *hclsyntax.FunctionCallExpr:
		if slices.Contains([]string{"merge", "try", "coalesce", "tomap"}, node.Name) && !node.ExpandFinal {
			inner = node.Args
		}
	}
	for _, operand := range inner {
		if covers(operand.Range(), where) {
			return wayTo(operand, where, rest)
		}
	}
	return nil, expr
}

// block gives the innermost block around the site, which has no type at the top of a file.
func (s site) block() *hclsyntax.Block {
	if len(s.blocks) == 0 {
		return &hclsyntax.Block{}
	}
	return s.blocks[len(s.blocks)-1]
}

func (s site) isLocal() bool { return s.block().Type == "locals" }

// isInPath reports whether the site lies in the path of a file that is read: file("${HERE}/env.yaml").
func (s site) isInPath() bool {
	inPath := false
	syntax.Visit(s.attr.Expr, func(node hclsyntax.Node) {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && len(call.Args) > 0 {
			r, isPath := argumentRole(call, 0, role{})
			inPath = inPath || isPath && r.IsPath() && call.Name != "abspath" && covers(call.Args[0].Range(), s.where)
		}
	})
	return inPath
}

// isInKey reports whether the site lies in a state key that is written as text, as in a generated backend.
func (s site) isInKey() bool {
	r := attributeRole(s.block().Type, s.attr.Name)
	inKey := false
	syntax.Visit(s.attr.Expr, func(node hclsyntax.Node) {
		if text, ok := node.(*hclsyntax.TemplateExpr); ok {
			for _, part := range text.Parts {
				inKey = inKey || covers(part.Range(), s.where) && newTemplate(s.file.goal(r), text).inKey(part)
			}
		}
	})
	return inKey
}

// use says what a site outside the locals is for.
func (s site) use() use {
	v := s.file.viewers[0]
	if v.config == nil {
		return s.asValue(compare.ArgumentName(s.blocks, s.attr.Name))
	}
	name := compare.SettingName(s.block(), s.attr.Name)
	r := attributeRole(s.block().Type, s.attr.Name)
	namesKey := slices.ContainsFunc(s.names, func(name string) bool { return slices.Contains(paths.KeySettings, name) })
	switch {
	case r.IsPath():
		return use{purpose: forPath}
	case r.backend && namesKey, s.isInKey():
		return use{name, forKey}
	case r.backend, s.block().Type == "remote_state":
		return use{name, forBackend}
	case r.input && len(s.names) > 0:
		return s.asValue(compare.InputName(s.names[0]))
	}
	return s.asValue(name)
}

// asValue names a value, unless it is the path of a file of the repository, which must go on leading there.
func (s site) asValue(name string) use {
	v := s.file.viewers[0]
	if text, _ := eval.String(v.before(s.entry)); strings.HasPrefix(text, v.move.Root()) {
		return use{purpose: forPath}
	}
	return use{name, forValue}
}
