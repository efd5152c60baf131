package convert

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/tree"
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

// cannotWrite says why this run may not change a path, or gives nil.
func (a *Analysis) cannotWrite(name string) *graph.Problem {
	switch mount := graph.MountOf(name); {
	case mount != "":
		if why, frozen := a.options.Pins.Frozen[mount]; frozen {
			return graph.Problemf(graph.PinnedSource, "%s would have to change, but %s", name, why)
		}
	case tree.Outside(name):
		return graph.Problemf(graph.NotEditable, "%s lies outside the repository. Move the module inside, or pin it and pass --source-map.", name)
	case a.graph.Options.Config.Excludes(name):
		return graph.Problemf(graph.NotEditable, "%s would have to change, but the config excludes it. Take it out of exclude, or keep the lookup.", name)
	case !a.graph.Tree.Writable(name):
		return graph.Problemf(graph.NotEditable, "%s would have to change, but it is ignored, untracked, a link, or in another repository. Commit it here as a file of its own.", name)
	}
	return nil
}

// cannotEdit says why a module's file cannot be edited, or gives nil.
func (a *Analysis) cannotEdit(file *module.File) *graph.Problem {
	if file.JSON {
		return graph.Problemf(graph.JSONSyntax, "%s is JSON, which is usually written by a program. Change that program, or rewrite the file in native syntax.", file.Path)
	}
	if problem := a.cannotWrite(file.Path); problem != nil || file.Origin != module.Generated {
		return problem
	}
	if doc := a.files.open(file); doc == nil || doc.Err != nil {
		return graph.Problemf(graph.GeneratedCode, "The generate block %q in %s computes its code, or has it in a quoted string. Write its contents as one heredoc or one file.", file.Label, file.Host)
	}
	return nil
}

func (a *Analysis) variablesFile(dir string) string { return a.fileFor(dir, "variable") }

// fileFor is where the module in dir gets new variables or outputs: where it has most, unless others share that file.
func (a *Analysis) fileFor(dir, kind string) string {
	return a.chosenFiles.Get([2]string{dir, kind}, func() string { return a.chooseFile(dir, kind) })
}

func (a *Analysis) chooseFile(dir, kind string) string {
	variants := a.variants[dir]
	best, most := "", 0
	for _, file := range variants[0].Files {
		count := len(file.Blocks(kind))
		if file.Name == kind+"s"+a.extension(dir) {
			count = 1 << 30
		}
		everywhere := !slices.ContainsFunc(variants, func(m *module.Module) bool {
			return !slices.ContainsFunc(m.Files, func(other *module.File) bool { return other.File == file.File })
		})
		if count > most && everywhere && strings.HasSuffix(file.Name, a.extension(dir)) && !a.linked[file.Path] &&
			!file.Override() && !file.Shadowed && file.Err == nil && a.cannotWrite(file.Path) == nil {
			best, most = file.Path, count
		}
	}
	return cmp.Or(best, a.newFile(dir, kind+"s"))
}

// extension is .tofu for a module that has nothing else.
func (a *Analysis) extension(dir string) string {
	files := a.variants[dir][0].Files
	if len(files) == 0 || slices.ContainsFunc(files, func(file *module.File) bool { return !strings.HasSuffix(file.Name, ".tofu") }) {
		return ".tf"
	}
	return ".tofu"
}

// newFile gives a path in dir that no file of the module has, in any unit.
func (a *Analysis) newFile(dir, stem string) string {
	for ; ; stem += "_remote" {
		taken := slices.ContainsFunc(a.variants[dir], func(m *module.Module) bool {
			return slices.ContainsFunc(m.Files, func(file *module.File) bool { return strings.HasPrefix(file.Name, stem+".") })
		})
		if name := path.Join(dir, stem+a.extension(dir)); !taken && !strings.HasSuffix(stem, "_override") && a.graph.Tree.Lstat(name) == tree.Missing {
			return name
		}
	}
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
