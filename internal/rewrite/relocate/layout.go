package relocate

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
	"github.com/tfrewire/tfrewire/internal/rewrite/move"
)

var directoryName = regexp.MustCompile(`^\w[\w.-]*$`)

// layout decides where the units of one environment belong.
type layout struct {
	graph             *graph.Graph
	dir, within       string
	region, globalDir string
	global            []string
	places            map[string]string
	record            *pins.Record
}

func newLayout(g *graph.Graph, options Options) (*layout, error) {
	dir, err := g.EnvironmentIn(options.Within, options.Environment)
	if err != nil {
		return nil, err
	}
	l := &layout{
		graph: g, dir: dir, within: cmp.Or(options.Within, "."),
		region: options.Region, global: options.Global, globalDir: options.GlobalDir,
		places: map[string]string{},
	}
	l.applyConfig(g.Options.Config)
	for _, name := range append(slices.Sorted(maps.Values(l.places)), l.region, l.globalDir) {
		if name != "" && !directoryName.MatchString(name) {
			return nil, diag.Errorf("region", "Invalid directory name",
				"%q cannot name a region's directory. Use letters, digits, dots, hyphens and underscores.", name)
		}
	}
	for _, glob := range l.global {
		if !doublestar.ValidatePattern(glob) {
			return nil, diag.Errorf("region", "Invalid glob",
				"%q is not a glob. Write it from the environment, as in iam/**.", glob)
		}
	}
	l.record, err = pins.ReadRecord(g.Tree, dir)
	if err != nil {
		return nil, err
	}
	// After `mv stage/db stage/data/db`, data is no region.
	maps.DeleteFunc(l.record.Units, func(_ string, moved pins.Moved) bool { return moved.Renamed })
	return l, nil
}

func (l *layout) applyConfig(settings *config.Config) {
	if settings.Defaults != nil {
		l.globalDir = cmp.Or(l.globalDir, settings.Defaults.GlobalDir)
	}
	l.globalDir = cmp.Or(l.globalDir, DefaultGlobalDir)
	for _, environment := range settings.Environments {
		if dir, _ := l.graph.Environment(environment.Name); dir != l.dir {
			continue
		}
		l.region = cmp.Or(l.region, environment.Region)
		if len(l.global) == 0 {
			l.global = environment.Global
		}
		for name, region := range environment.Place {
			l.places[path.Clean(name)] = region
		}
	}
}

// Pending lists the directories of an environment's units that are not yet in a region.
func Pending(g *graph.Graph, options Options) ([]string, error) {
	l, err := newLayout(g, options)
	if err != nil {
		return nil, err
	}
	var dirs []string
	for _, u := range l.pending() {
		dirs = append(dirs, u.Dir)
	}
	return dirs, nil
}

func (l *layout) pending() []*graph.Unit {
	return slices.DeleteFunc(move.Units(l.graph), func(u *graph.Unit) bool {
		return !l.holds(u) || !tree.Within(l.within, u.Dir) || u.Excluded || l.inRegion(u)
	})
}

// holds reports whether a unit lies below the environment.
func (l *layout) holds(u *graph.Unit) bool { return tree.Within(l.dir, u.Dir) && u.Dir != l.dir }

// placement gives the directory below the environment that each unit goes into, by the unit's old directory.
type placement map[string]string

// place gives each pending unit its region, and lists those that have none.
func (l *layout) place() (regions placement, homeless []string) {
	regions = placement{}
	for _, u := range l.pending() {
		if region := l.regionFor(u, tree.Rel(l.dir, u.Dir)); region != "" {
			regions[u.Dir] = region
		} else {
			homeless = append(homeless, u.Dir)
		}
	}
	return regions, homeless
}

func (l *layout) regionFor(u *graph.Unit, name string) string {
	for dir := name; dir != "."; dir = path.Dir(dir) {
		if region, ok := l.places[dir]; ok {
			return region
		}
	}
	switch {
	case config.MatchAny(l.global, name), len(l.global) == 0 && l.groupRegion(name) == l.globalDir:
		return l.globalDir
	case l.region != "":
		return l.region
	}
	return l.recordedRegion(u, name)
}

// unmatched warns of globs and places that name no unit, since a typo would put a unit in the wrong place.
func (l *layout) unmatched() (problems diag.List) {
	var names []string
	for _, u := range l.graph.Units {
		if name := tree.Rel(l.dir, u.Dir); tree.Within(l.dir, u.Dir) {
			_, below, _ := strings.Cut(name, "/")
			names = append(names, name, cmp.Or(l.record.Units[name].From, below))
		}
	}
	for _, glob := range append(slices.Sorted(maps.Keys(l.places)), l.global...) {
		if !slices.ContainsFunc(names, func(name string) bool { return config.Match(glob, name) }) {
			problems = append(problems, diag.Warnf("no-match", "No unit matches",
				"%q matches no unit of %s. It is relative to the environment.", glob, l.dir))
		}
	}
	return problems
}

// newPaths maps the directories. One that holds units and is none goes with them if they all go one way.
func (l *layout) newPaths(regions placement) map[string]string {
	dirs := map[string]string{}
	groups := map[string][]string{}
	for _, u := range l.graph.Units {
		if !l.holds(u) {
			continue
		}
		if regions[u.Dir] == "" && u.Stateless && !u.Excluded {
			continue // A file that units read goes where its directory does.
		}
		dirs[u.Dir] = path.Join(l.dir, regions[u.Dir], tree.Rel(l.dir, u.Dir))
		for dir := path.Dir(u.Dir); dir != l.dir; dir = path.Dir(dir) {
			groups[dir] = append(groups[dir], regions[u.Dir])
		}
	}
	for dir, below := range groups {
		_, isUnit := dirs[dir]
		if !isUnit && slices.Min(below) == slices.Max(below) {
			dirs[dir] = path.Join(l.dir, below[0], tree.Rel(l.dir, dir))
		}
	}
	return dirs
}

// linkedUnits warns of each link to a unit's directory that stays, since only the directory's own path is evaluated.
func (l *layout) linkedUnits(dirs map[string]string) (warnings diag.List) {
	files := l.graph.Tree
	mapping := &paths.Move{Paths: dirs}
	for _, name := range files.Files(l.dir) {
		isUnit := files.Lstat(name) == tree.Link && unit.FileIn(files, name) != ""
		if isUnit && !mapping.Moves(name) && !files.Foreign(name) {
			warnings = append(warnings, diag.Warnf("linked-unit", "A unit that is a link stays where it is",
				"%s is a symbolic link to a unit's directory. "+
					"Replace it with a directory to have it moved, and check its plan after this move.", name))
		}
	}
	return warnings
}
