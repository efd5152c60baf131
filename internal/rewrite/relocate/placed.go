package relocate

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/region"
)

// inRegion reports whether a unit is in a region already.
func (l *layout) inRegion(u *graph.Unit) bool { return l.regionDir(u) != "" }

// regionDir gives the directory on a unit's path that is a region or the global one, or "".
func (l *layout) regionDir(u *graph.Unit) string {
	first, _, _ := strings.Cut(tree.Rel(l.dir, u.Dir), "/")
	if l.startsWithRegion(u) {
		return path.Join(l.dir, first)
	}
	// In stage/peering/us-west-2, the name may be that of the other end.
	if name := path.Base(u.Dir); region.IsName(name) && slices.Contains([]string{"", name}, regionOf(l.graph, u)) {
		return u.Dir
	}
	// prod/us-east-1/stage/app and stage/payments/us-east-1/app
	for dir := path.Dir(u.Dir); dir != "."; dir = path.Dir(dir) {
		name := path.Base(dir)
		if region.IsName(name) || name == l.globalDir || l.isNamedRegion(dir, u) {
			return dir
		}
	}
	return ""
}

// isNamedRegion reports whether a directory above a unit is a region with a name of the repository's own, as in
// prod/dublin/stage/app. An account's or an environment's directory may hold a region.hcl too, as a default.
func (l *layout) isNamedRegion(dir string, u *graph.Unit) bool {
	if dir == l.dir || l.graph.Unit(dir) != nil {
		return false
	}
	if path.Base(dir) == l.region {
		return true
	}
	if l.graph.Tree.Stat(path.Join(dir, regionFile)) != tree.File {
		return false
	}
	return localNaming(l.graph, path.Join(dir, regionFile)) != "" || regionOf(l.graph, u) == path.Base(dir)
}

// startsWithRegion reports whether the first directory of a unit's path inside the environment is a region.
func (l *layout) startsWithRegion(u *graph.Unit) bool {
	name := tree.Rel(l.dir, u.Dir)
	first, _, nested := strings.Cut(name, "/")
	_, moved := l.record.Units[name]
	if moved || first == l.region || first == l.globalDir || region.IsName(first) {
		return true
	}
	if !nested || l.graph.Unit(path.Join(l.dir, first)) != nil {
		return false
	}
	// In stage/dublin/app, dublin may be a region or a group of units.
	for other := range l.record.Units {
		if tree.Within(first, other) {
			return true
		}
	}
	return l.graph.Tree.Stat(path.Join(l.dir, first, regionFile)) == tree.File ||
		slices.Contains(slices.Collect(maps.Values(l.places)), first) || regionOf(l.graph, u) == first
}

// regionOf gives the region that a unit's default provider or its inputs name, or "".
func regionOf(g *graph.Graph, u *graph.Unit) string {
	if name := region.Rendered(g, u).Region(); directoryName.MatchString(name) {
		return name
	}
	return ""
}
