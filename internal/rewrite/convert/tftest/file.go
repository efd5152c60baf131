// Package tftest reads the files of `tofu test` and `terraform test`: which module each run tests, with which
// variables, and what it overrides. It edits nothing.
package tftest

import (
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// File is one file of tests.
type File struct {
	*syntax.File
	// Dir is the module in which the tests are started.
	Dir string
	// Runs is empty where the file is JSON or does not parse.
	Runs []Run
}

// Run is one run block.
type Run struct {
	File  *File
	Block *hclsyntax.Block
	// Dir is the module that it tests, or "" for one from a registry.
	Dir string
}

var fileName = regexp.MustCompile(`\.(tf|tofu)test\.(hcl|json)$`)

// Find lists the test files of a repository.
func Find(g *graph.Graph) []*File {
	var files []*File
	for _, name := range g.Tree.Files(".") {
		if path.Ext(name) != ".hcl" && path.Ext(name) != ".json" || !fileName.MatchString(name) {
			continue
		}
		file := &File{File: g.Syntax.Read(g.Tree, name), Dir: startDir(g, path.Dir(name))}
		if !file.JSON && file.Err == nil {
			for _, block := range syntax.Blocks(file.Body(), "run") {
				file.Runs = append(file.Runs, Run{File: file, Block: block, Dir: file.testedBy(g, block)})
			}
		}
		files = append(files, file)
	}
	return files
}

// startDir gives the module whose tests lie in dir: beside its code, in tests, or where -test-directory points.
func startDir(g *graph.Graph, dir string) string {
	if path.Base(dir) == "tests" && g.Modules[path.Dir(dir)] != nil {
		return path.Dir(dir)
	}
	for g.Modules[dir] == nil && dir != "." {
		dir = path.Dir(dir)
	}
	return dir
}

func (f *File) testedBy(g *graph.Graph, run *hclsyntax.Block) string {
	// module { source = "./examples/basic" }
	if other := syntax.Blocks(run.Body, "module"); len(other) > 0 {
		return g.Loader.Local(f.Dir, syntax.LiteralAttribute(other[0].Body, "source"))
	}
	return f.Dir
}

// Modules lists the modules that the file tests.
func (f *File) Modules() []string {
	var dirs []string
	for _, run := range f.Runs {
		if run.Dir != "" && !slices.Contains(dirs, run.Dir) {
			dirs = append(dirs, run.Dir)
		}
	}
	if len(f.Runs) == 0 {
		return []string{f.Dir}
	}
	return dirs
}

// Variables gives what the variables block of a file's or a run's body sets.
func Variables(body *hclsyntax.Body) hclsyntax.Attributes {
	set := hclsyntax.Attributes{}
	for _, block := range syntax.Blocks(body, "variables") {
		maps.Copy(set, block.Body.Attributes)
	}
	return set
}

// Variables gives what the run sets, over what its file does.
func (r Run) Variables() hclsyntax.Attributes {
	set := Variables(r.File.Body())
	maps.Copy(set, Variables(r.Block.Body))
	return set
}

// Start evaluates the run's module with its variables. One that is no constant is unknown.
func (r Run) Start(g *graph.Graph) *module.Instance {
	plain := g.UnitLoader(r.File.Dir).Plain(r.File.Dir)
	vars := plain.Vars(r.File.Dir, nil)
	// The var files beside the tests count too.
	testDir := path.Dir(r.File.Path)
	maps.Copy(vars.Set, g.UnitLoader(testDir).Plain(testDir).Vars(testDir, nil).Set)
	for name, attr := range r.Variables() {
		value, err := eval.Constant(attr.Expr)
		if err != nil {
			value = eval.Unknown(eval.Origin{Kind: eval.FileValue, Name: name, Path: r.File.Path})
		}
		vars.Set[name] = unit.Assignment{Value: value, Source: r.File.Path}
	}
	run := &module.Run{Loader: g.Loader, Dir: r.Dir, Vars: vars, Workspace: backend.DefaultWorkspace}
	return run.Root(g.Loader.Load(r.Dir))
}

// Reads lists the run's references that start with these names. The target of an override is not one.
func (r Run) Reads(names ...string) []*syntax.Ref {
	return slices.DeleteFunc(syntax.RefsIn(r.Block), func(ref *syntax.Ref) bool {
		return !ref.Is(names...) || ref.Attribute().Name == "target"
	})
}
