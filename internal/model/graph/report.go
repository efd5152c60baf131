package graph

import (
	"maps"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/source"
)

// NotInspected is the code of the message about a unit whose module cannot be read.
const NotInspected = "not-inspected"

// report collects the messages about the repository.
func (g *Graph) report() {
	add := func(owner string, problems ...diag.Diagnostic) {
		for _, problem := range problems {
			if !g.Options.Config.Excludes(owner) {
				g.Diagnostics = append(g.Diagnostics, problem.With(diag.Warning))
			}
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(g.Modules)) {
		for _, file := range g.Modules[dir].Files {
			if file.Err != nil {
				add(dir, *file.Err)
			}
		}
	}
	for _, u := range g.Roots {
		if u.Stack == "" {
			add(u.Dir, u.Problems...)
		}
		add(u.Dir, unfollowed(u)...)
		if u.Module != nil && u.Module.Broken != nil {
			add(u.Dir, *u.Module.Broken)
		}
		// The copy of an adopted unit was made to hold the states that it reads.
		if u.Role == Terragrunt && !u.Adopted() && slices.ContainsFunc(u.Reaches, readsRelativeState) {
			add(u.Dir, diag.Warnf("relative-state", "A local state path is relative",
				"Terraform runs in .terragrunt-cache, for every unit since Terragrunt 1.0. "+
					"The path was resolved from %s, as its author presumably meant.", u.Dir).In(u.Own.File.Path, 0))
		}
	}
	g.Diagnostics = g.Diagnostics.Sorted()
}

func readsRelativeState(r *Reach) bool {
	return slices.ContainsFunc(r.Lookups, func(lookup *Lookup) bool { return lookup.relative })
}

// unfollowed reports the calls of a root that were not followed, and a module that was not read.
func unfollowed(u *Unit) diag.List {
	var problems diag.List
	for _, cut := range u.Cut {
		problems = append(problems, diag.Warnf(string(Limit), "Cannot follow a module call",
			"In %s, %v. The lookups below it are kept.", u.Dir, cut.Err).At(cut.Call.Range()))
	}
	if u.Role != Terragrunt || u.Inspected() {
		return problems
	}
	text, remedy := u.Source.Text, "Pass --source-map URL=DIR to read it from a local clone."
	switch {
	case !eval.KnownText(text):
		remedy = "Give the values that the source needs."
	case source.IsLocal(text) && u.Stack != "":
		remedy = "It starts from where " + u.Stack + " generates the unit."
	case source.IsLocal(text):
		remedy = "That directory does not exist: correct the source."
	}
	shown := source.WithoutSecrets(eval.Show(text))
	return append(problems, diag.Warnf(NotInspected, "A unit's module was not inspected",
		"The source is %s, so any lookups in it are not listed. %s", shown, remedy).In(u.Own.File.Path, 0))
}
