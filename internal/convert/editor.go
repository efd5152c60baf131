package convert

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/syntax"
)

// editor opens the text behind a module's files, wherever that is written.
type editor struct {
	*edit.Session
	analysis *Analysis
}

func newEditor(a *Analysis) *editor {
	return &editor{Session: edit.NewSession(a.graph.Tree, a.graph.Syntax), analysis: a}
}

// open gives the code of a file, or nil for generated code that is not written out as such.
func (e *editor) open(file *module.File) *edit.Doc {
	switch {
	case file.JSON:
		return nil
	case file.Origin != module.Generated || file.Reader == "file":
		return e.File(file.Path)
	case file.Reader == "templatefile":
		return e.Template(file.Path, hcl.Range{End: hcl.Pos{Byte: len(e.File(file.Path).Src)}})
	}
	host := e.File(file.Host)
	for _, block := range syntax.Blocks(host.Body(), "generate", file.Label) {
		if contents, ok := block.Body.Attributes["contents"]; ok && !host.JSON {
			if span, ok := edit.HeredocLines(host.Src, module.Contents(host.File, contents.Expr)); ok {
				return e.Template(file.Host, span)
			}
		}
	}
	return nil
}

// siteDoc is a piece of code that a site is written in, and a file that it gives.
type siteDoc struct {
	*edit.Doc
	file *module.File
}

// docs opens, once each, the code that declares or mentions a site.
func (e *editor) docs(s *site) []siteDoc {
	var docs []siteDoc
	for _, m := range s.members {
		for _, file := range m.files {
			if doc := e.open(file); doc != nil && !slices.ContainsFunc(docs, func(d siteDoc) bool { return d.Doc == doc }) {
				docs = append(docs, siteDoc{doc, file})
			}
		}
	}
	return docs
}

// declares gives a file's block for a lookup, or nil.
func declares(file *syntax.File, name string) *hclsyntax.Block {
	if blocks := file.Blocks("data", module.RemoteState, name); len(blocks) > 0 {
		return blocks[0]
	}
	return nil
}

// inModule opens a file of the module in dir. A new one takes the style of its neighbours.
func (e *editor) inModule(dir, name string) *edit.Doc {
	for _, file := range e.analysis.variants[dir][0].Files {
		if !file.JSON {
			return e.FileLike(name, file.Path)
		}
	}
	return e.File(name)
}
