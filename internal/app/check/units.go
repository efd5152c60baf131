package check

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// unit checks one unit's own configuration.
func (c *checker) unit(u *graph.Unit) {
	if u.Broken != nil {
		c.broken(u)
		return
	}
	before := len(c.all)
	c.source(u)
	c.unitPaths(u)
	c.varFiles(u)
	c.dependencyUses(u)
	for _, problem := range u.Problems {
		explained := slices.ContainsFunc(c.all[before:], func(f Finding) bool {
			return f.File == problem.File && f.Line == problem.Line
		})
		if !explained {
			c.problem(u, problem)
		}
	}
}

// broken reports what stops Terragrunt from loading a unit. All else about such a unit would be a guess.
func (c *checker) broken(u *graph.Unit) {
	problem := u.Broken.With(diag.Error)
	if problem.Code == ParseError {
		c.all = append(c.all, Finding{Diagnostic: problem, Owner: problem.File, inScope: c.scope.Has(u)})
		return
	}
	problem.Code = DanglingPath
	if slices.ContainsFunc(u.Needs, func(need unit.Need) bool { return inInclude(u, need.Call.Range()) }) {
		problem.Code, problem.Severity = EvalError, diag.Warning
	}
	c.addUnit(u, "include", problem)
}

func inInclude(u *graph.Unit, where hcl.Range) bool {
	for _, block := range u.Own.File.Body().Blocks {
		if block.Type == "include" && block.Range().Overlaps(where) {
			return true
		}
	}
	return false
}

// problem reports an expression that failed, as a dangling path where a missing file is the cause.
func (c *checker) problem(u *graph.Unit, problem diag.Diagnostic) {
	for _, read := range u.Reads {
		where := read.Call.Range()
		if where.Filename == problem.File && where.Start.Line == problem.Line &&
			c.graph.Tree.Stat(read.Path) == tree.Missing {
			c.dangling(u, read.Call.Name+" "+path.Base(read.Path), where, read.Path, "does not exist")
			return
		}
	}
	problem.Code = EvalError
	c.addUnit(u, path.Base(problem.File), problem.With(diag.Warning))
}

func (c *checker) dangling(u *graph.Unit, subject string, where hcl.Range, target, fault string) {
	c.addUnit(u, subject,
		diag.Errorf(DanglingPath, "Dangling path in "+subject,
			"It leads to %s, which %s. Correct the path.", target, fault).At(where), target)
}

func (c *checker) source(u *graph.Unit) {
	if u.Inspected() {
		return
	}
	where := placeOf(u.Source)
	if dir := source.Parse(u.Source.Text).Path(); eval.KnownText(dir) && source.IsLocal(u.Source.Text) {
		c.dangling(u, "terraform.source", where, c.graph.Tree.Join(u.Dir, dir), "is not a directory")
		return
	}
	c.addUnit(u, "", diag.Warnf(NotInspected, "A unit's module was not inspected",
		"The source is %s, so its lookups and variables were not checked. "+
			"Pass --source-map URL=DIR, or the values that the source needs.",
		source.WithoutSecrets(eval.Show(u.Source.Text))).At(where))
}

func placeOf(setting unit.Setting) hcl.Range {
	if setting.Expr == nil {
		return hcl.Range{}
	}
	return setting.Expr.Range()
}

func (c *checker) unitPaths(u *graph.Unit) {
	require := func(subject, dir string, setting unit.Setting) {
		// A config_path may name a file of any name, or a stack.
		files := c.graph.Tree
		if dir != "" && unit.FileIn(files, dir) == "" && files.Stat(dir) != tree.File &&
			files.Stat(path.Join(dir, "terragrunt.stack.hcl")) != tree.File &&
			!strings.Contains(dir, tree.GeneratedStack) {
			c.dangling(u, subject, placeOf(setting), dir, "has no terragrunt.hcl")
		}
	}
	for _, dependency := range u.Dependencies {
		if !dependency.Disabled {
			require("dependency."+dependency.Label, dependency.Dir, dependency.Path)
		}
	}
	for _, order := range u.Order {
		require("dependencies "+path.Base(order.Dir), order.Dir, order.Path)
	}
}

func (c *checker) varFiles(u *graph.Unit) {
	if !u.Inspected() {
		return
	}
	files := c.graph.Tree
	for _, args := range u.ExtraArgs {
		for _, name := range args.RequiredVarFiles {
			if eval.KnownText(name) && args.AppliesTo("plan", "apply") &&
				files.Stat(files.Join(u.Dir, name)) == tree.Missing &&
				files.Stat(files.Join(u.ModuleDir(), name)) == tree.Missing {
				c.dangling(u, "required_var_files "+path.Base(name), args.Block.DefRange(), files.Join(u.Dir, name),
					"does not exist")
			}
		}
	}
}
