package workcopy

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// site is an expression that may name a path, or a block that runs a command.
type site struct {
	node hclsyntax.Node
	// parents runs from the top-level block down to the node that holds this one.
	parents []hclsyntax.Node
}

var (
	// mayHoldSite spares most files from being parsed.
	mayHoldSite = regexp.MustCompile(`path\.|abspath|file\w*\s*\(|local-exec|["'\s=/}]\.[\w./"]`)
	// dotted matches text with a name that starts with a dot, such as ../a, ./a or a/.b.
	dotted = regexp.MustCompile(`(^|["'\s=/])\.`)
)

func (s *Surveyor) sitesIn(file *syntax.File) []site {
	return s.sites.Get(file, func() []site {
		if !mayHoldSite.Match(file.Src) {
			return nil
		}
		finder := &siteFinder{}
		for _, block := range file.Body().Blocks {
			if block.Type != "terraform" {
				_ = hclsyntax.Walk(block, finder)
				continue
			}
			// A backend may read a file, as in credentials = "../key.json". The unit gives a local one its path.
			for _, backend := range syntax.Blocks(block.Body, "backend") {
				if syntax.Label(backend) != "local" {
					_ = hclsyntax.Walk(backend, finder)
				}
			}
		}
		// A body's attributes are walked in no order.
		slices.SortStableFunc(finder.found, func(a, b site) int {
			return cmp.Compare(a.node.Range().Start.Byte, b.node.Range().Start.Byte)
		})
		return finder.found
	})
}

type siteFinder struct {
	stack []hclsyntax.Node
	found []site
}

func (f *siteFinder) Enter(node hclsyntax.Node) hcl.Diagnostics {
	if isSite(node) {
		f.found = append(f.found, site{node, slices.Clone(f.stack)})
	}
	f.stack = append(f.stack, node)
	return nil
}

func (f *siteFinder) Exit(hclsyntax.Node) hcl.Diagnostics {
	f.stack = f.stack[:len(f.stack)-1]
	return nil
}

func isSite(node hclsyntax.Node) bool {
	switch node := node.(type) {
	case *hclsyntax.Block:
		return node.Type == "provisioner" && syntax.Label(node) == "local-exec"
	case *hclsyntax.ScopeTraversalExpr:
		return syntax.FirstNames(node.Traversal) == [4]string{"path", "cwd"}
	case *hclsyntax.FunctionCallExpr:
		// format("%s/../app.zip", path.module)
		builds := (node.Name == "format" || node.Name == "join") && anchored(node)
		return len(node.Args) > 0 && (builds || node.Name == "abspath" || eval.ReadsFile(node.Name))
	case *hclsyntax.TemplateExpr:
		return slices.ContainsFunc(node.Parts, isDotted) || len(node.Parts) > 1 && anchored(node)
	}
	return false
}

func isDotted(part hclsyntax.Expression) bool {
	literal, ok := part.(*hclsyntax.LiteralValueExpr)
	return ok && dotted.MatchString(eval.Text(literal.Val))
}

// anchored reports whether an expression refers to path.module, path.root or path.cwd.
func anchored(expr hclsyntax.Expression) bool {
	return slices.ContainsFunc(expr.Variables(), func(name hcl.Traversal) bool { return name.RootName() == "path" })
}

func (s site) block() *hclsyntax.Block { return s.parents[0].(*hclsyntax.Block) }

// attribute gives the name of the attribute that holds the site, or "".
func (s site) attribute() string {
	for _, parent := range s.parents {
		if attr, ok := parent.(*hclsyntax.Attribute); ok {
			return attr.Name
		}
	}
	return ""
}

// mayBePath is false for prose, and for what is looked at elsewhere: a call's source, and a lookup's config.
func (s site) mayBePath() bool {
	block, name := s.block(), s.attribute()
	isSource := block.Type == "module" && name == "source"
	isLookup := block.Type == "data" && syntax.Label(block) == module.RemoteState
	return !isSource && !isLookup && !strings.HasSuffix(name, "description") && name != "error_message"
}

// mostScopes bounds the evaluations of one site.
const mostScopes = 2000

// scopes lists the ways in which a site is evaluated: once for each instance of its block, and each turn of the
// dynamic blocks and for expressions around it.
func (s site) scopes(in *module.Instance) []module.Each {
	scopes := instancesOf(in, s.block())
	for _, parent := range s.parents {
		collection, bind := loopOf(parent)
		if collection == nil || collection.Range().ContainsOffset(s.node.Range().Start.Byte) {
			continue
		}
		var inner []module.Each
		for _, scope := range scopes {
			value := in.Eval(collection, scope)
			size := 0
			if eval.Countable(value) {
				size = value.LengthInt()
			}
			if size == 0 || size*len(scopes) > mostScopes {
				inner = append(inner, bind(scope, eval.Derive("key", value), eval.Derive("element", value)))
				continue
			}
			for key, element := range value.Elements() {
				inner = append(inner, bind(scope, key, element))
			}
		}
		scopes = inner
	}
	return scopes
}

// loopOf takes a for expression or a dynamic block apart. The collection is nil for any other node.
func loopOf(node hclsyntax.Node) (hclsyntax.Expression, func(module.Each, cty.Value, cty.Value) module.Each) {
	switch node := node.(type) {
	case *hclsyntax.ForExpr:
		return node.CollExpr, func(scope module.Each, key, value cty.Value) module.Each {
			return scope.With(node.KeyVar, key).With(node.ValVar, value)
		}
	case *hclsyntax.Block:
		collection := node.Body.Attributes["for_each"]
		if node.Type != "dynamic" || collection == nil {
			break
		}
		name := syntax.Label(node)
		if iterator := node.Body.Attributes["iterator"]; iterator != nil {
			name = hcl.ExprAsKeyword(iterator.Expr)
		}
		return collection.Expr, func(scope module.Each, key, value cty.Value) module.Each {
			return scope.With(name, cty.ObjectVal(map[string]cty.Value{"key": key, "value": value}))
		}
	}
	return nil, nil
}
