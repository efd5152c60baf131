package relocate

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/region"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
)

// leftBehind tells of the roots of the environment that stay, where a person would expect them to move.
func (l *layout) leftBehind(regions placement) diag.List {
	// A plain root that lies in a unit, or in a group of units, goes with that.
	mapping := &paths.Move{Paths: l.newPaths(regions)}
	byReason := map[string][]string{}
	for _, u := range l.graph.Roots {
		if !tree.Within(l.dir, u.Dir) || !tree.Within(l.within, u.Dir) || mapping.Moves(u.Dir) {
			continue
		}
		if reason := l.whyStays(u); reason != "" {
			byReason[reason] = append(byReason[reason], u.Dir)
		}
	}
	var warnings diag.List
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		warnings = append(warnings, diag.Warnf("stays-behind", "Some directories stay where they are",
			"%s\n%s", words.Listed(byReason[reason]), reason))
	}
	return warnings
}

// whyStays gives the reason and the remedy, or "" for a root that is where it belongs.
func (l *layout) whyStays(u *graph.Unit) string {
	switch {
	case u.Role == graph.Caller:
		return ""
	case u.Dir == l.dir && u.Own != nil && u.Runs():
		return "The environment's own directory is a unit, which cannot go below itself. Give it a directory first."
	case u.Dir == l.dir:
		return ""
	case l.inRegion(u):
		return l.whyOtherRegion(u)
	case u.Excluded:
		return "The config excludes each. Take it out of exclude to have it moved."
	case u.Stack != "":
		return "Each is a template of a stack. Change the path of its unit in terragrunt.stack.hcl instead."
	case u.Own == nil:
		return "Each is a plain root, with no terragrunt.hcl. Make it a unit to have it moved, or use tfrewire mv."
	}
	return ""
}

// whyOtherRegion speaks only of a region that is not just below the environment, where relocate would have put it.
func (l *layout) whyOtherRegion(u *graph.Unit) string {
	dir := l.regionDir(u)
	name := path.Base(dir)
	if path.Dir(dir) == l.dir || l.region == "" || name == l.region || name == l.globalDir {
		return ""
	}
	return fmt.Sprintf("Each is in the region %s already. Use tfrewire mv to put it in %s.", name, l.region)
}

// contradicted warns of the units that go into the region that was asked for, and themselves name another.
func (l *layout) contradicted(regions placement) diag.List {
	if !region.IsName(l.region) {
		return nil // Nothing says whether dublin is eu-west-1.
	}
	byRegion := map[string][]string{}
	for _, dir := range slices.Sorted(maps.Keys(regions)) {
		if regions[dir] != l.region {
			continue
		}
		if own := regionOf(l.graph, l.graph.Unit(dir)); own != l.region && region.IsName(own) {
			byRegion[own] = append(byRegion[own], dir)
		}
	}
	var warnings diag.List
	for _, own := range slices.Sorted(maps.Keys(byRegion)) {
		warnings = append(warnings, diag.Warnf("other-region", "Some units name another region",
			"%s\nThe provider or an input of each says %s, and it goes into %s. Its resources stay in %[2]s. "+
				"Leave out --region to put each unit in its own, or list it under place in the config's environment block.",
			words.Listed(byRegion[own]), own, l.region))
	}
	return warnings
}
