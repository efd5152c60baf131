package relocate

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfrewire/tfrewire/internal/config"
	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/pins"
	"github.com/tfrewire/tfrewire/internal/repath"
	"github.com/tfrewire/tfrewire/internal/term"
	"github.com/tfrewire/tfrewire/internal/tree"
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
	l := &layout{graph: g, dir: dir, within: cmp.Or(options.Within, "."), region: options.Region, global: options.Global, globalDir: options.GlobalDir}
	l.applyConfig(g.Options.Config)
	for _, name := range append(slices.Sorted(maps.Values(l.places)), l.region, l.globalDir) {
		if name != "" && !directoryName.MatchString(name) {
			return nil, diag.Errorf("region", "Invalid directory name", "%q cannot name a region's directory. Use letters, digits, dots, hyphens and underscores.", name)
		}
	}
	for _, glob := range l.global {
		if !doublestar.ValidatePattern(glob) {
			return nil, diag.Errorf("region", "Invalid glob", "%q is not a glob. Write it from the environment, as in iam/**.", glob)
		}
	}
	l.record, err = pins.ReadRecord(g.Tree, dir)
	return l, err
}

func (l *layout) applyConfig(settings *config.Config) {
	if settings.Defaults != nil {
		l.globalDir = cmp.Or(l.globalDir, settings.Defaults.GlobalDir)
	}
	l.globalDir, l.places = cmp.Or(l.globalDir, DefaultGlobalDir), map[string]string{}
	for _, environment := range settings.Environments {
		if dir, _ := l.graph.Environment(environment.Name); dir != l.dir {
			continue
		}
		if l.region = cmp.Or(l.region, environment.Region); len(l.global) == 0 {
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
	read := map[string]bool{}
	for _, u := range l.graph.Units {
		for _, other := range u.ReadConfigs() {
			read[other.File.Path] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(l.graph.Units), func(u *graph.Unit) bool {
		shared := !u.Runs() && read[u.Own.File.Path]
		return !tree.Within(l.dir, u.Dir) || u.Dir == l.dir || !tree.Within(l.within, u.Dir) || u.Excluded || u.Stack != "" || shared || l.inRegion(u)
	})
}

func (l *layout) inRegion(u *graph.Unit) bool {
	name := tree.Rel(l.dir, u.Dir)
	first, _, nested := strings.Cut(name, "/")
	if _, moved := l.record.Units[name]; moved || first == l.region || first == l.globalDir || isCloudRegion(first) {
		return true
	}
	if !nested || l.graph.Unit(path.Join(l.dir, first)) != nil {
		return false
	}
	for other := range l.record.Units {
		if tree.Within(first, other) {
			return true
		}
	}
	return l.graph.Tree.Stat(path.Join(l.dir, first, regionFile)) == tree.File ||
		slices.Contains(slices.Collect(maps.Values(l.places)), first) || regionOf(l.graph, u) == first
}

// place gives each pending unit its new directory.
func (l *layout) place() (moves []Move, problems diag.List) {
	var homeless []string
	for _, u := range l.pending() {
		name := tree.Rel(l.dir, u.Dir)
		region := l.regionFor(u, name)
		if region == "" {
			homeless = append(homeless, u.Dir)
			continue
		}
		moves = append(moves, Move{From: u.Dir, To: path.Join(l.dir, region, name), Region: region})
	}
	if len(homeless) > 0 {
		problems = append(problems, diag.Errorf("no-region", "Some units have no region",
			"%s\nNeither a provider nor an input gives these a region that is known offline. Pass --region, match them with --global, "+
				"or list them under place in the config's environment block.", term.Listed(homeless)))
	}
	return moves, append(problems, l.unmatched()...)
}

func (l *layout) regionFor(u *graph.Unit, name string) string {
	for dir := name; dir != "."; dir = path.Dir(dir) {
		if region, ok := l.places[dir]; ok {
			return region
		}
	}
	switch {
	case config.MatchAny(l.global, name):
		return l.globalDir
	case l.region != "":
		return l.region
	}
	return regionOf(l.graph, u)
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
			problems = append(problems, diag.Warnf("no-match", "No unit matches", "%q matches no unit of %s. It is relative to the environment.", glob, l.dir))
		}
	}
	return problems
}

// move maps the directories. One that holds units and is none goes with them if they all go one way.
func (l *layout) move(moves []Move) *repath.Move {
	m := &repath.Move{Before: l.graph.Tree, Environment: l.dir, Paths: map[string]string{}, Ignores: newIgnorer(l.graph.Tree).ignores}
	regions := map[string]string{}
	for _, move := range moves {
		regions[move.From], m.Regions = move.Region, append(m.Regions, move.Region)
	}
	m.Regions = slices.Compact(slices.Sorted(slices.Values(m.Regions)))
	groups := map[string][]string{}
	for _, u := range l.graph.Units {
		if !tree.Within(l.dir, u.Dir) || u.Dir == l.dir {
			continue
		}
		if regions[u.Dir] == "" && u.Stateless && !u.Excluded {
			continue // A file that units read goes where its directory does.
		}
		m.Paths[u.Dir] = path.Join(l.dir, regions[u.Dir], tree.Rel(l.dir, u.Dir))
		for dir := path.Dir(u.Dir); dir != l.dir; dir = path.Dir(dir) {
			groups[dir] = append(groups[dir], regions[u.Dir])
		}
	}
	for dir, below := range groups {
		if _, isUnit := m.Paths[dir]; !isUnit && len(slices.Compact(slices.Sorted(slices.Values(below)))) == 1 {
			m.Paths[dir] = path.Join(l.dir, below[0], tree.Rel(l.dir, dir))
		}
	}
	return m
}
