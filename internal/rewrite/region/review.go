package region

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	regions "github.com/tfrewire/tfrewire/internal/model/region"
)

// review judges the copies as they are, new or not, so that a second run ends as the first did until they are mended.
func review(g *graph.Graph, l *layout, pairs []pair) (findings regions.Findings, warnings diag.List) {
	var all regions.Findings
	var units []*graph.Unit
	for _, p := range pairs {
		u := g.Unit(p.to)
		if u == nil {
			continue
		}
		units = append(units, u)
		for _, problem := range reviewCopy(g, l, p) {
			all = append(all, regions.Finding{Diagnostic: problem, Unit: u.Dir})
		}
	}
	findings = regions.Findings{}
	if len(units) == 0 {
		return findings, nil
	}
	for _, found := range slices.Concat(all, regions.Mismatches(g, units), regions.Collisions(g, units)) {
		// Check only warns where an environment variable could set the region right. Nobody has set one for a copy.
		if found.Code == regions.Mismatch && strings.HasPrefix(found.Subject, "provider.") &&
			regions.Rendered(g, g.Unit(found.Unit)).Region() == l.name.from {
			found.Severity = diag.Error
		}
		if found.Severity == diag.Error {
			findings = append(findings, found)
		} else {
			warnings = append(warnings, found.Diagnostic)
		}
	}
	return findings, warnings
}

func reviewCopy(g *graph.Graph, l *layout, p pair) diag.List {
	u := g.Unit(p.to)
	if u.Broken != nil {
		return diag.List{*u.Broken}
	}
	var problems diag.List
	if !regions.IsName(l.to) {
		problems = checkRegion(g, l, u)
	}
	if p.exists {
		return slices.Concat(problems, checkState(g, l, p), checkLookups(g, l, p))
	}
	return slices.Concat(problems, surprisingInputs(g, l, p), firstRegionReads(g, l, u), imports(u))
}

// checkRegion finds a provider or an input that stays in the first region, for a cloud whose names are not known.
func checkRegion(g *graph.Graph, l *layout, u *graph.Unit) diag.List {
	var problems diag.List
	rendering := regions.Rendered(g, u)
	for _, setting := range slices.Concat(rendering.Providers, rendering.Inputs) {
		if setting.Region() == l.name.from && !setting.Unused {
			problems = append(problems, diag.Errorf(regions.Mismatch, "A copy is not in its directory's region",
				"In %s, %s has the region %s. Make it follow %s.",
				u.Dir, setting.Name, l.name.from, regions.File).At(setting.Range))
		}
	}
	return problems
}

// surprisingInputs warns of the inputs that a copy does not have as a reader of its diff would expect: those that a
// shared file works out from the directory, or in which it names the first region.
func surprisingInputs(g *graph.Graph, l *layout, p pair) diag.List {
	var warnings diag.List
	original, u := g.Unit(p.from), g.Unit(p.to)
	for _, name := range slices.Sorted(maps.Keys(u.Vars.Set)) {
		if u.Inspected() && u.Module.Variables()[name] == nil || slices.Contains(regions.InputNames, name) {
			continue
		}
		was, isOld := original.Vars.Set[name]
		now, where := u.Vars.Set[name].Value, regions.SetAt(g, u, name)
		texts := slices.DeleteFunc(eval.StringsIn(now), func(text string) bool { return !eval.KnownText(text) })
		isShared := !tree.Within(l.twin(l.dirOf(p.from)), where.Filename)
		namesOnlyTarget := slices.Contains(texts, l.to) && !slices.Contains(texts, l.name.from)
		switch {
		case !isOld:
		case isShared && !namesState(name) && slices.ContainsFunc(texts, l.name.in):
			warnings = append(warnings, diag.Warnf("shared-input", "A shared input names the first region",
				"The copies get %s with %s in it, as their originals do. If it should follow the region, "+
					"build it from %s.", name, l.name.from, regions.File).At(where))
		case namesOnlyTarget && slices.Contains(eval.StringsIn(was.Value), l.to):
			// replica_regions = ["us-west-2"]
			warnings = append(warnings, diag.Warnf("own-region", "An input named the new region already",
				"In %s, %s names %s as another region, and the copy is in that one. Check whether it should name %s.",
				p.from, name, l.to, l.name.from).At(where))
		case isShared && eval.Known(now) && !l.alike(was.Value, now):
			warnings = append(warnings, diag.Warnf("changed-input", "An input differs in more than the region's name",
				"A shared file gives %s another value in %s than in %s. Check that the new one is meant.",
				name, l.to, l.from).At(where))
		}
	}
	return warnings
}

// firstRegionReads warns of the files of the first region that a copy reads through a path that did not follow.
func firstRegionReads(g *graph.Graph, l *layout, u *graph.Unit) diag.List {
	names := slices.DeleteFunc(readBy(g.Tree, u), func(name string) bool {
		return !l.holds(name) || g.Tree.Stat(name) != tree.File
	})
	if len(names) == 0 {
		return nil
	}
	const mostNames = 3
	return diag.List{diag.Warnf("cross-region", "A copy reads a file of the first region",
		"%s reads %s. If it should read its own, make the path follow the unit's directory.",
		u.Dir, words.Some(names, mostNames)).In(u.Own.File.Path, 0)}
}

// imports warns of each import block. The original's state holds that resource, and the copy's would too.
func imports(u *graph.Unit) diag.List {
	if !u.Inspected() {
		return nil
	}
	var warnings diag.List
	for _, file := range u.Module.Files {
		for _, block := range file.Blocks("import") {
			warnings = append(warnings, diag.Warnf("import", "A copy imports what its original did",
				"%s would take this resource into its own state too. Remove the block, unless its id follows "+
					"the region.", u.Dir).At(block.TypeRange))
		}
	}
	return warnings
}
