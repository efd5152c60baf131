package mend

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// respelling is new source for a range.
type respelling struct {
	where hcl.Range
	text  string
}

// respell changes one piece of literal text, so that what computes the rest of the path stays:
//
//	"${get_repo_root()}/stage/${local.name}"    becomes    "${get_repo_root()}/stage/us-east-1/${local.name}"
func respell(files *tree.Tree, p Path) (respelling, bool) {
	s := p.site
	var best respelling
	shortest := 0
	for _, piece := range piecesOf(s.file, s.expr) {
		old := s.file.Text(piece.Range())
		at := strings.LastIndex(s.text, old)
		if at < 0 || old == "" || old != eval.Text(piece.Val) {
			continue
		}
		before, after := s.text[:at], s.text[at+len(old):]
		text, ok := p.between(files, before, old, after)
		if length := len(before + text + after); ok && (shortest == 0 || length < shortest) {
			quoted := spell.Quote(text)
			best, shortest = respelling{piece.Range(), quoted[1 : len(quoted)-1]}, length
		}
	}
	if shortest > 0 {
		return best, true
	}
	// A JSON file has no pieces, and neither has config_path = local.paths.db.
	switch s.expr.(type) {
	case *hclsyntax.TemplateExpr, *hclsyntax.ScopeTraversalExpr:
		isOwn := path.Dir(s.file.Path) == s.base && !strings.HasPrefix(s.subject, "dependencies ")
		return respelling{s.expr.Range(), spell.Quote(p.wayFrom(files, s.base))}, isOwn
	}
	return respelling{}, false
}

// between gives the text that leads to the new place in place of old, which stands between two others.
func (p Path) between(files *tree.Tree, before, old, after string) (string, bool) {
	way := p.wayFrom(files, files.Join(p.site.base, before))
	switch {
	case before == "" && tree.IsAbs(old):
		way = files.Abs(p.New)
	case before == "":
	case strings.HasPrefix(old, "/"):
		way = "/" + strings.TrimPrefix(way, "./")
	case strings.HasSuffix(before, "/"):
		way = strings.TrimPrefix(way, "./")
	default:
		return "", false
	}
	return strings.CutSuffix(way, after)
}

// wayFrom spells the way from a directory to the new place.
func (p Path) wayFrom(files *tree.Tree, dir string) string {
	s := p.site
	relative := func(name string) string { return files.Rel(dir, name) }
	way := relative(p.New)
	// Terragrunt copies what stands before the double slash, which must still hold all that it held.
	if copied, _, split := strings.Cut(s.text, "//"); split && s.wants == aModule {
		top := s.resolve(files, p.writtenIn, copied)
		if tree.Within(p.Move.From, top) && p.writtenIn == s.base {
			top = p.Move.apply(top)
		}
		for !tree.Within(top, p.New) && top != "." && top != "/" {
			top = path.Dir(top)
		}
		way = relative(top) + "//" + tree.Rel(top, p.New)
		if rest, atTop := strings.CutPrefix(way, ".//"); atTop && dir != s.base {
			return "/" + rest
		}
	}
	// Terraform looks for source = "modules/tags" in the registry.
	if s.wants == aModule && !strings.HasPrefix(way, ".") {
		way = "./" + way
	}
	if way == ".." && s.isCall || strings.HasSuffix(s.text, "/") {
		way += "/"
	}
	return way
}

// piecesOf lists the literal text in an expression, and in the locals that nothing else reads.
func piecesOf(file *syntax.File, expr hclsyntax.Expression) []*hclsyntax.LiteralValueExpr {
	if file.JSON {
		return nil
	}
	var pieces []*hclsyntax.LiteralValueExpr
	followed := map[string]bool{}
	for queue := []hclsyntax.Expression{expr}; len(queue) > 0; queue = queue[1:] {
		syntax.Visit(queue[0], func(node hclsyntax.Node) {
			switch node := node.(type) {
			case *hclsyntax.LiteralValueExpr:
				pieces = append(pieces, node)
			case *hclsyntax.ScopeTraversalExpr:
				name, isLocal := syntax.NameUnder("local", node)
				if isLocal && !followed[name] && file.Local(name) != nil && isReadOnce(file, name) {
					followed[name] = true
					queue = append(queue, file.Local(name).Expr)
				}
			}
		})
	}
	return pieces
}

func isReadOnce(file *syntax.File, local string) bool {
	isOther := func(ref *syntax.Ref) bool { return ref.Name(1) != local }
	return len(slices.DeleteFunc(slices.Clone(file.RefsTo("local")), isOther)) == 1
}
