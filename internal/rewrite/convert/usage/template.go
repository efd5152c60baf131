package usage

import (
	"path"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// typeSensitive matches what in a template could tell a set or a list from a tuple: a loop with keys, or a comparison
// with a collection.
var typeSensitive = regexp.MustCompile(`\bfor\s+\w+\s*,|[!=]=\s*(\[|\{|to(list|set|map))`)

// inTemplate notes a value that is given to a template. The result is text, so the flow ends there.
func (t *tracer) inTemplate(at place, call *hclsyntax.FunctionCallExpr, f flow) {
	if text, ok := t.templateText(at, call.Args[0]); ok && !typeSensitive.Match(text) {
		t.consume(at, f)
		return
	}
	t.sink(at, f, "a template")
}

// templateText reads a template whose path is a literal, or one below path.module.
func (t *tracer) templateText(at place, name hclsyntax.Expression) ([]byte, bool) {
	if template, ok := name.(*hclsyntax.TemplateExpr); ok && len(template.Parts) > 1 {
		if root, _ := syntax.NameUnder("path", template.Parts[0]); root == "module" {
			name = &hclsyntax.TemplateExpr{Parts: slices.Clone(template.Parts[1:])}
		}
	}
	file, ok := syntax.Literal(name)
	if !ok {
		return nil, false
	}
	text, err := t.graph.Tree.Read(path.Join(at.module.Dir, file))
	return text, err == nil
}
