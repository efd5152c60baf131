package graph

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/doubt"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// Doubts lists all that could affect a root and cannot be seen. They are found when first asked for.
func (g *Graph) Doubts() []doubt.Doubt { return g.doubts() }

func (g *Graph) findDoubts() []doubt.Doubt {
	var found []doubt.Doubt
	for _, dir := range slices.Sorted(maps.Keys(g.Modules)) {
		for _, file := range g.Modules[dir].Files {
			if file.Err != nil {
				found = append(found, brokenCode(file))
			}
		}
		found = append(found, g.callDoubts(g.Modules[dir], module.Own)...)
	}
	return slices.Concat(found, slices.Concat(parallel.Map(g.Roots, g.doubtsOf)...), g.secondConfigs())
}

func (g *Graph) doubtsOf(u *Unit) []doubt.Doubt {
	var found []doubt.Doubt
	for _, cut := range u.Cut {
		found = append(found, doubt.Doubt{
			Hides:  doubt.Calls,
			Range:  cut.Call.Range(),
			Cause:  "In " + u.Dir + ", " + cut.Err.Error(),
			Remedy: "The lookups below it are kept.",
			Reason: string(Limit),
			Called: doubt.Modules{Dirs: []string{cut.Call.Dir}},
		})
	}
	if u.Role != Terragrunt {
		return found
	}
	found = append(found, g.sourceDoubts(u)...)
	if !u.Inspected() {
		return found
	}
	return slices.Concat(found, u.Doubts(u.Module.Dir), g.varDoubts(u), g.overlayDoubts(u),
		g.callDoubts(u.Module, module.Overlaid, module.Generated))
}

func wholeFile(name string) hcl.Range { return hcl.Range{Filename: name} }

// unparsed is the doubt of a file that does not parse.
func unparsed(problem *diag.Diagnostic) doubt.Doubt {
	found := doubt.Doubt{
		Hides:  doubt.Calls,
		Range:  hcl.Range{Filename: problem.File, Start: hcl.Pos{Line: problem.Line}},
		Cause:  problem.Summary,
		Remedy: "Repair that file, and run again.",
		Reason: string(ParseError),
	}
	if problem.Code == syntax.Locked {
		found.Remedy = "To have it read, unlock it, and run again."
	}
	return found
}

func brokenCode(file *module.File) doubt.Doubt {
	found := unparsed(file.Err)
	found.AddSources(string(file.Src))
	return found
}

// varDoubts finds the var files that are there and locked, and the inputs that have no known names.
func (g *Graph) varDoubts(u *Unit) []doubt.Doubt {
	var found []doubt.Doubt
	for _, origin := range eval.Origins(u.Vars.Rest) {
		if origin.Kind != eval.FileContent {
			continue
		}
		if problem := g.Syntax.Read(g.Tree, origin.Path).Err; problem != nil && problem.Code == syntax.Locked {
			locked := unparsed(problem)
			locked.Hides, locked.Blind, locked.Unit, locked.Module = doubt.Variables, true, u.Dir, u.Module.Dir
			found = append(found, locked)
		}
	}
	if !eval.HasRest(u.Inputs) {
		return found
	}
	_, rest := eval.Fields(u.Inputs)
	inputs := doubt.Doubt{
		Hides:  doubt.Inputs,
		Range:  wholeFile(u.Own.File.Path),
		Cause:  "Some inputs come from " + eval.Origins(rest).String(),
		Remedy: "Check with tfrewire verify that none has the name of a new variable.",
		Unit:   u.Dir,
		Module: u.Module.Dir,
	}
	// inputs = dependency.vpc.outputs
	for _, origin := range eval.Origins(rest) {
		producer := g.byDir[origin.Path]
		if origin.Kind == eval.DependencyOutputs && producer != nil && producer.Inspected() {
			inputs.Names = append(inputs.Names, slices.Sorted(maps.Keys(producer.Module.Outputs()))...)
		} else {
			inputs.Blind = true
		}
	}
	return append(found, inputs)
}

// overlayDoubts finds the code in a unit's subdirectories, which Terragrunt copies over those of its module.
func (g *Graph) overlayDoubts(u *Unit) []doubt.Doubt {
	var found []doubt.Doubt
	var seen []string
	for _, r := range u.Reaches {
		dir := r.Instance.Module.Dir
		if u.Dir == u.Module.Dir || dir == u.Module.Dir || !tree.Within(u.Module.Dir, dir) || slices.Contains(seen, dir) {
			continue
		}
		seen = append(seen, dir)
		for _, file := range g.Loader.Load(path.Join(u.Dir, tree.Rel(u.Module.Dir, dir))).Files {
			copied := doubt.Doubt{
				Range:  wholeFile(file.Path),
				Cause:  "Terragrunt copies that file into " + dir,
				Remedy: "Move what it holds into the module.",
				Unit:   u.Dir,
				Module: dir,
			}
			copied.AddCode(strings.TrimSpace(string(file.Src)))
			found = append(found, copied)
		}
	}
	return found
}
