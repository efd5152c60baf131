package module

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/memo"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// Loader reads the modules of one tree, each once. It is safe for concurrent use.
type Loader struct {
	Tree   *tree.Tree
	Syntax *syntax.Cache
	// Mounted gives the directory at which a remote source can be read, or "". It may be nil.
	Mounted func(source string) string

	// Earlier, if set, gives the module of a directory that is as it was in an earlier view, or nil.
	Earlier func(dir string) *Module

	modules memo.Map[string, *Module]
}

// Load reads the module in dir, whose links must be resolved.
func (l *Loader) Load(dir string) *Module {
	return l.modules.Get(dir, func() *Module {
		if l.Earlier != nil {
			if same := l.Earlier(dir); same != nil {
				return same
			}
		}
		return l.assemble(dir, l.filesIn(dir, Own))
	})
}

// HasBackend reports whether the module in dir has a backend or a cloud block.
func (l *Loader) HasBackend(dir string) bool {
	_, declared := l.Load(dir).Backend()
	return declared
}

// LoadFor gives the module in dir as a unit runs it: with the unit's own files and generated ones.
// Units whose additions are the same get the same Module.
func (l *Loader) LoadFor(u *unit.Unit, dir string) *Module {
	plain := l.Load(dir)
	added := map[string]*File{}
	if u.Dir != dir {
		added = l.filesIn(u.Dir, Overlaid)
	}
	for _, generate := range u.Generates {
		name := path.Clean(generate.Path)
		sameName := func(file *File) bool { return file.Name == name }
		exists := added[name] != nil || slices.ContainsFunc(plain.Files, sameName)
		if syntax.IsTerraform(name) && path.Dir(name) == "." && (!exists || generate.IfExists != "skip") {
			added[name] = l.generated(u, name, generate)
		}
	}
	if len(added) == 0 {
		return plain
	}
	key := dir
	for _, name := range slices.Sorted(maps.Keys(added)) {
		file := added[name]
		key += fmt.Sprintf("\x00%q %q %q %x", name, file.Host, file.Path, sha256.Sum256(file.Src))
	}
	return l.modules.Get(key, func() *Module {
		files := l.filesIn(dir, Own)
		maps.Copy(files, added)
		return l.assemble(dir, files)
	})
}

func (l *Loader) generated(u *unit.Unit, name string, generate unit.Generate) *File {
	host := generate.Contents.In.File
	contents := Contents(host, generate.Contents.Expr)
	file := &File{Name: name, Origin: Generated, Label: generate.Label, Host: l.resolved(host.Path)}
	// Blank lines in front make the generated text's line numbers those of its heredoc.
	from, blank := file.Host, contents.Range().Start.Line-1
	if !host.JSON && strings.HasPrefix(host.Text(contents.Range()), "<<") {
		blank++
	}
	for _, read := range u.Reads {
		if read.Call == contents && (read.Call.Name == "file" || read.Call.Name == "templatefile") {
			from, blank, file.Reader = l.resolved(read.Path), 0, read.Call.Name
		}
	}
	if strings.HasSuffix(name, ".json") != strings.HasSuffix(from, ".json") {
		// The parser takes the syntax from the path.
		from += "/" + name
	}
	text := generate.Contents.Text
	if eval.IsSymbol(cty.StringVal(strings.TrimSpace(text))) {
		text = ""
	}
	file.File = l.Syntax.Text(from, strings.Repeat("\n", blank)+text)
	return file
}

// Contents gives the expression behind a generate block's contents, looking through a local of the same file.
func Contents(host *syntax.File, expr hclsyntax.Expression) hclsyntax.Expression {
	if name, ok := syntax.NameUnder("local", expr); ok && host.Local(name) != nil {
		expr = host.Local(name).Expr
	}
	return syntax.Bare(expr)
}

func (l *Loader) resolved(name string) string {
	if resolved, err := l.Tree.Resolve(name); err == nil {
		return resolved
	}
	return name
}

func (l *Loader) filesIn(dir string, origin Origin) map[string]*File {
	files := map[string]*File{}
	for _, entry := range l.Tree.List(dir) {
		if entry.Kind == tree.Dir || !syntax.IsTerraform(entry.Name) {
			continue
		}
		name := path.Join(dir, entry.Name)
		if entry.Kind == tree.Link {
			name = l.resolved(name)
		}
		files[entry.Name] = &File{
			File:   l.Syntax.Read(l.Tree, name),
			Name:   entry.Name,
			Origin: origin,
			Linked: entry.Kind == tree.Link,
		}
	}
	return files
}

func (l *Loader) assemble(dir string, named map[string]*File) *Module {
	files := make([]*File, 0, len(named))
	for _, name := range slices.Sorted(maps.Keys(named)) {
		// OpenTofu ignores main.tf where there is a main.tofu.
		twin := syntax.Stem(name) + strings.Replace(strings.TrimPrefix(name, syntax.Stem(name)), ".tf", ".tofu", 1)
		named[name].Shadowed = twin != name && named[twin] != nil
		files = append(files, named[name])
	}
	m := newModule(dir, files)
	for _, call := range m.Calls {
		if text, ok := syntax.Literal(call.Expr("source")); ok && source.IsLocal(text) {
			call.Dir = l.Local(dir, text)
		} else if ok && l.Mounted != nil {
			version, _ := syntax.Literal(call.Expr("version"))
			call.Dir = l.Mounted(source.AtVersion(text, version))
		}
	}
	return m
}

// Local resolves a local source, with or without //, to a directory. It gives "" when there is none.
func (l *Loader) Local(from, source string) string {
	dir, err := l.Tree.Resolve(l.Tree.Join(from, strings.ReplaceAll(source, `\`, "/")))
	if err != nil || l.Tree.Stat(dir) != tree.Dir {
		return ""
	}
	return dir
}
