package split

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/backend"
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
			for _, key := range keysIn(doc.Body()) {
				renameKey(doc, key, w.unit.Dir, half.Dir)
			}
		}
	}
	return nil
}

// renameKey puts a half's name in the place of the unit's. To a key that lacks the unit's name, it adds the half's.
func renameKey(doc *edit.Doc, key hclsyntax.Expression, whole, half string) {
	template, isTemplate := key.(*hclsyntax.TemplateExpr)
	if !isTemplate {
		return
	}
	for _, part := range slices.Backward(template.Parts) {
		_, isText := part.(*hclsyntax.LiteralValueExpr)
		if old := doc.Text(part.Range()); isText && renamed(old, whole, half) != old {
			doc.Replace(part.Range(), renamed(old, whole, half))
			return
		}
	}
	if len(template.Parts) > 0 {
		if last, isText := template.Parts[len(template.Parts)-1].(*hclsyntax.LiteralValueExpr); isText {
			doc.Replace(last.Range(), withName(doc.Text(last.Range()), path.Base(half)))
		}
	}
}

// withName adds a name to the end of a key: a/terraform.tfstate gives a/NAME/terraform.tfstate, and a.tfstate
// gives a-NAME.tfstate.
func withName(key, name string) string {
	if dir, found := strings.CutSuffix(key, backend.LocalFile); found {
		return dir + name + "/" + backend.LocalFile
	}
	stem := strings.TrimSuffix(strings.TrimSuffix(key, "/"), ".tfstate")
	return stem + "-" + name + key[len(stem):]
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

// keysIn finds the key of a remote_state or backend block, or of a -backend-config argument.
func keysIn(body *hclsyntax.Body) []hclsyntax.Expression {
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
	return keys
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
					"%s would use %s, as %s does. Make the key from path_relative_to_include(), "+
						"with the value that it has "+
						"today, and run split again.", half.Dir, half.Location, other.Dir).In(w.unit.Own.File.Path, 0)
			}
		}
	}
	return nil
}
