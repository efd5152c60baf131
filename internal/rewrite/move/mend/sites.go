package mend

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// need is what a path must lead to.
type need uint8

const (
	aFile need = iota
	aUnit
	aModule
)

// site is a path in the code, as one unit or module evaluates it.
type site struct {
	owner, subject string
	// where is the place that check reports.
	where hcl.Range
	file  *syntax.File
	expr  hclsyntax.Expression
	// text is the value of the path, and base the directory at which it starts.
	text, base string
	wants      need
	// optional marks a path whose absence is no error, and isCall the source of a module call.
	optional, isCall bool
}

// target gives the place that the path leads to, if its unit or module lies in dir.
func (s site) target(files *tree.Tree, dir string) string { return s.resolve(files, dir, s.text) }

func (s site) resolve(files *tree.Tree, dir, text string) string {
	// "${get_terragrunt_dir()}/../db" starts at the unit as "../db" does.
	if rest, fromUnit := strings.CutPrefix(text, files.Abs(s.base)+"/"); fromUnit {
		text = "./" + rest
	}
	return files.Join(dir, text)
}

// isServedBy does not count a directory that holds nothing but the caches of what has left it.
func (s site) isServedBy(files *tree.Tree, name string) bool {
	switch s.wants {
	case aUnit:
		return files.Stat(name) == tree.File || unit.FileIn(files, name) != ""
	case aModule:
		return slices.ContainsFunc(files.List(name), func(entry tree.Entry) bool { return syntax.IsTerraform(entry.Name) })
	default:
		return files.Stat(name) != tree.Missing
	}
}

// sitesOf lists the paths of every unit and module.
func sitesOf(g *graph.Graph) []site {
	var all []site
	for _, u := range g.Units {
		if !u.Excluded && u.Stack == "" {
			all = append(all, slices.Concat(settingsOf(u), includesOf(u), readsOf(g.Tree, u), varFilesOf(u))...)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(g.Modules)) {
		// The files beside a unit that has a source are copied over it, so their calls start from there.
		if u := g.Unit(dir); u == nil || u.ModuleDir() == dir {
			all = append(all, callsOf(g.Modules[dir])...)
		}
	}
	return slices.DeleteFunc(all, func(s site) bool { return s.text == "" || !eval.KnownText(s.text) })
}

func settingsOf(u *graph.Unit) []site {
	var all []site
	add := func(subject string, setting unit.Setting, wants need) {
		if setting.Expr != nil && setting.In != nil {
			all = append(all, site{
				owner: u.Dir, subject: subject, where: setting.Expr.Range(), wants: wants,
				file: setting.In.File, expr: setting.Expr, text: setting.Text, base: u.Dir,
			})
		}
	}
	if source.IsLocal(u.Source.Text) {
		add("terraform.source", u.Source, aModule)
	}
	for _, dependency := range u.Dependencies {
		if !dependency.Disabled {
			add("dependency."+dependency.Label, dependency.Path, aUnit)
		}
	}
	for _, order := range u.Order {
		add("dependencies "+path.Base(order.Dir), order.Path, aUnit)
	}
	return all
}

func includesOf(u *graph.Unit) []site {
	var all []site
	for _, block := range u.Own.File.Blocks("include") {
		if attr := block.Body.Attributes["path"]; attr != nil {
			all = append(all, site{
				owner: u.Dir, subject: "include", where: block.DefRange(),
				file: u.Own.File, expr: attr.Expr, text: eval.Text(u.Own.Eval(attr.Expr)), base: u.Dir,
			})
		}
	}
	return all
}

func readsOf(files *tree.Tree, u *graph.Unit) []site {
	var all []site
	for _, read := range u.Reads {
		call := read.Call
		if len(call.Args) == 0 || call.Name == "find_in_parent_folders" {
			continue
		}
		fails := slices.ContainsFunc(u.Problems, func(problem diag.Diagnostic) bool {
			return problem.File == call.Range().Filename && problem.Line == call.Range().Start.Line
		})
		s := site{
			owner: u.Dir, subject: call.Name + " " + path.Base(read.Path), where: call.Range(), optional: !fails,
			file: read.In.File, expr: call.Args[0], base: read.In.Dir,
		}
		// An argument that reads the variable of a loop has no value outside it.
		isLooped := slices.ContainsFunc(s.expr.Variables(), func(ref hcl.Traversal) bool {
			return ref.RootName() != "local" && ref.RootName() != "include"
		})
		s.text = files.Abs(read.Path)
		if !isLooped {
			s.text = eval.Text(read.In.Eval(s.expr))
		}
		if s.target(files, s.base) == read.Path {
			all = append(all, s)
		}
	}
	return all
}

func varFilesOf(u *graph.Unit) []site {
	var all []site
	for _, config := range u.Own.Layers() {
		for _, terraform := range config.File.Blocks("terraform") {
			for _, block := range syntax.Blocks(terraform.Body, "extra_arguments") {
				all = append(all, varFilesIn(u, config, block, "required_var_files")...)
				all = append(all, varFilesIn(u, config, block, "optional_var_files")...)
			}
		}
	}
	return all
}

func varFilesIn(u *graph.Unit, config *unit.Config, block *hclsyntax.Block, list string) []site {
	attr := block.Body.Attributes[list]
	if attr == nil {
		return nil
	}
	var all []site
	texts := eval.Texts(config.Eval(attr.Expr))
	for i, text := range texts {
		s := site{
			owner: u.Dir, subject: list + " " + path.Base(text), where: block.DefRange(),
			file: config.File, expr: attr.Expr, text: text, base: u.Dir, optional: list == "optional_var_files",
		}
		if tuple, ok := attr.Expr.(*hclsyntax.TupleConsExpr); ok && len(tuple.Exprs) == len(texts) {
			s.expr = tuple.Exprs[i]
		}
		// A relative one starts where Terraform runs.
		if tree.IsAbs(text) {
			all = append(all, s)
		}
	}
	return all
}

func callsOf(m *module.Module) []site {
	var all []site
	for _, call := range m.Calls {
		for _, decl := range call.Decls {
			if text := syntax.LiteralAttribute(decl.Block.Body, "source"); source.IsLocal(text) {
				all = append(all, site{
					owner: m.Dir, subject: "module." + call.Name, where: call.Range(), wants: aModule, isCall: true,
					file: decl.File.File, expr: decl.Block.Body.Attributes["source"].Expr, text: text, base: m.Dir,
				})
			}
		}
	}
	return all
}
