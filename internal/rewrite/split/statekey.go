package split

import (
	"path"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// renameKeys gives a half a key of its own where the unit's key is written out, and so has not followed the directory:
//
//	key = "stage/eks/terraform.tfstate"
func (w *writer) renameKeys() error {
	for _, s := range sides {
		half := w.half(s)
		if !half.Location.Same(w.unit.Location) {
			continue
		}
		for _, doc := range w.filesWithKeys(half) {
			for _, literal := range keyLiterals(doc.Body()) {
				doc.Replace(literal.Range(), renamed(doc.Text(literal.Range()), w.unit.Dir, half.Dir))
			}
		}
	}
	return nil
}

// filesWithKeys opens the half's own file, and the one with its backend block unless other units run that too.
func (w *writer) filesWithKeys(half *graph.Unit) []*edit.Doc {
	docs := []*edit.Doc{w.draft.File(half.Own.File.Path)}
	declared, exists := half.Module.Backend()
	if exists && canEdit(w.now, half, declared.File) && (w.earlier == nil || declared.File.Origin != module.Own) {
		docs = append(docs, emit.Open(w.draft, declared.File))
	}
	return docs
}

// keyLiterals finds the text in the key of a remote_state or backend block, or of a -backend-config argument.
func keyLiterals(body *hclsyntax.Body) []*hclsyntax.LiteralValueExpr {
	var keys []hclsyntax.Expression
	syntax.Visit(body, func(node hclsyntax.Node) {
		block, isBlock := node.(*hclsyntax.Block)
		if !isBlock {
			return
		}
		for _, name := range paths.KeySettings {
			config, setting := block.Body.Attributes["config"], block.Body.Attributes[name]
			switch {
			case block.Type == "remote_state" && config != nil && syntax.Entry(config.Expr, name) != nil:
				keys = append(keys, syntax.Entry(config.Expr, name).ValueExpr)
			case (block.Type == "backend" || block.Type == "workspaces") && setting != nil:
				keys = append(keys, setting.Expr)
			case block.Type == "extra_arguments":
				keys = append(keys, backendArguments(block, name)...)
			}
		}
	})
	var literals []*hclsyntax.LiteralValueExpr
	for _, key := range keys {
		syntax.Visit(key, func(node hclsyntax.Node) {
			if literal, ok := node.(*hclsyntax.LiteralValueExpr); ok {
				literals = append(literals, literal)
			}
		})
	}
	return literals
}

func backendArguments(block *hclsyntax.Block, setting string) []hclsyntax.Expression {
	var found []hclsyntax.Expression
	syntax.Visit(block, func(node hclsyntax.Node) {
		if template, ok := node.(*hclsyntax.TemplateExpr); ok && len(template.Parts) > 0 {
			if start, _ := syntax.Literal(template.Parts[0]); strings.HasPrefix(start, "-backend-config="+setting+"=") {
				found = append(found, template)
			}
		}
	})
	return found
}

// renamed puts a half's name in the place of the unit's, where a text holds its path, or else its last name.
func renamed(text, whole, half string) string {
	for _, names := range [][2]string{{whole, half}, {path.Base(whole), path.Base(half)}} {
		asWord := regexp.MustCompile(`^(.*(?:^|[^\pL\pN]))` + regexp.QuoteMeta(names[0]) + `((?:$|[^\pL\pN]).*)$`)
		if around := asWord.FindStringSubmatch(text); around != nil {
			return around[1] + names[1] + around[2]
		}
	}
	return text
}

// checkKeys refuses a half whose state is not known to be at a place of its own.
func (w *writer) checkKeys() error {
	for _, s := range sides {
		half := w.half(s)
		for _, other := range []*graph.Unit{w.unit, w.half(s.other())} {
			if half.Location.Same(other.Location) {
				return diag.Errorf("split-key", "A half would have no state key of its own",
					"%s would use %s, as %s does. Make the key from path_relative_to_include(), with the value that it has "+
						"today, and run split again.", half.Dir, half.Location, other.Dir).In(w.unit.Own.File.Path, 0)
			}
		}
	}
	return nil
}
