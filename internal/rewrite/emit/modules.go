package emit

import (
	"cmp"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/base/memo"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

// Modules knows the files of a graph's modules, and so where new code goes.
type Modules struct {
	tree     *tree.Tree
	mayEdit  func(name string) bool
	variants map[string][]*module.Module
	linked   map[string]bool
	chosen   memo.Map[[2]string, string]
}

// NewModules lists a graph's modules. mayEdit is MayEdit, or a verb's own rule where it also edits clones.
func NewModules(g *graph.Graph, mayEdit func(name string) bool) *Modules {
	m := &Modules{tree: g.Tree, mayEdit: mayEdit, variants: map[string][]*module.Module{}, linked: map[string]bool{}}
	for _, onDisk := range g.Modules {
		m.add(onDisk)
	}
	for _, u := range g.Roots {
		if u.Inspected() {
			m.add(u.Module)
		}
	}
	return m
}

func (m *Modules) add(variant *module.Module) {
	if slices.Contains(m.variants[variant.Dir], variant) {
		return
	}
	m.variants[variant.Dir] = append(m.variants[variant.Dir], variant)
	for _, file := range variant.Files {
		if file.Linked || file.Reader != "" {
			m.linked[file.Path] = true
		}
	}
}

// Dirs lists the modules' directories, in order.
func (m *Modules) Dirs() []string { return slices.Sorted(maps.Keys(m.variants)) }

// Variants lists a module as it is on disk, and then as units run it with their own files.
func (m *Modules) Variants(dir string) []*module.Module { return m.variants[dir] }

// Linked reports whether some module holds a file through a symbolic link, or a generate block that reads it.
func (m *Modules) Linked(name string) bool { return m.linked[name] }

// FileFor is where a module gets new blocks of a kind, "variable" or "output": in the file that is named for them, or
// else the one that has most. A file that other modules share, or that some units replace, is never chosen.
func (m *Modules) FileFor(dir, kind string) string {
	return m.chosen.Get([2]string{dir, kind}, func() string {
		best, most := "", 0
		for _, file := range m.variants[dir][0].Files {
			count := len(file.Blocks(kind))
			if file.Name == kind+"s"+m.extension(dir) {
				count = math.MaxInt
			}
			if count > most && m.takesNewBlocks(dir, file) {
				best, most = file.Path, count
			}
		}
		return cmp.Or(best, m.newFile(dir, kind+"s"))
	})
}

func (m *Modules) takesNewBlocks(dir string, file *module.File) bool {
	for _, variant := range m.variants[dir] {
		if !slices.ContainsFunc(variant.Files, func(other *module.File) bool { return other.File == file.File }) {
			return false
		}
	}
	ordinary := strings.HasSuffix(file.Name, m.extension(dir)) && !file.Override() && !file.Shadowed
	return ordinary && !m.linked[file.Path] && file.Err == nil && m.mayEdit(file.Path)
}

// extension is .tofu for a module that has nothing else.
func (m *Modules) extension(dir string) string {
	files := m.variants[dir][0].Files
	isOther := func(file *module.File) bool { return !strings.HasSuffix(file.Name, ".tofu") }
	if len(files) == 0 || slices.ContainsFunc(files, isOther) {
		return ".tf"
	}
	return ".tofu"
}

// newFile gives a path in dir that no file of the module has, in any unit.
func (m *Modules) newFile(dir, stem string) string {
	for ; ; stem += "_remote" {
		hasStem := func(file *module.File) bool { return strings.HasPrefix(file.Name, stem+".") }
		taken := slices.ContainsFunc(m.variants[dir], func(variant *module.Module) bool {
			return slices.ContainsFunc(variant.Files, hasStem)
		})
		name := path.Join(dir, stem+m.extension(dir))
		if !taken && !strings.HasSuffix(stem, "_override") && m.tree.Lstat(name) == tree.Missing {
			return name
		}
	}
}

// open opens a file of the module in dir. A new one takes the style of its neighbours.
func (m *Modules) open(d *draft.Draft, dir, name string) *edit.Doc {
	for _, file := range m.variants[dir][0].Files {
		if !file.JSON {
			return d.FileLike(name, file.Path)
		}
	}
	return d.File(name)
}

// Open gives the code behind a module's file, wherever that is written. It is nil for JSON, and for generated code
// that is not written out as a heredoc or a file.
func Open(d *draft.Draft, file *module.File) *edit.Doc {
	switch {
	case file.JSON:
		return nil
	case file.Origin != module.Generated || file.Reader == "file":
		return d.File(file.Path)
	case file.Reader == "templatefile":
		return d.Template(file.Path, hcl.Range{End: hcl.Pos{Byte: len(d.File(file.Path).Src)}})
	}
	host := d.File(file.Host)
	for _, generate := range syntax.Blocks(host.Body(), "generate", file.Label) {
		if contents, ok := generate.Body.Attributes["contents"]; ok && !host.JSON {
			if span, ok := edit.HeredocLines(host.Src, module.Contents(host.File, contents.Expr)); ok {
				return d.Template(file.Host, span)
			}
		}
	}
	return nil
}
