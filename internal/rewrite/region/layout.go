package region

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	regions "github.com/tfrewire/tfrewire/internal/model/region"
)

// layout says which region is copied from, and where each of its paths goes.
type layout struct {
	files       *tree.Tree
	environment string
	// from and to are the names of the regions' directories.
	from, to string
	// dirs are the directories of the first region: one, or one for each group, as in stage/payments/us-east-1.
	dirs []string
	// name has the cloud's name for the first region, which a directory such as dublin does not give.
	name spelling
}

func newLayout(g *graph.Graph, options Options) (*layout, error) {
	environment, err := findEnvironment(g, options)
	if err != nil {
		return nil, err
	}
	units := unitsByRegion(g, environment)
	from, err := chooseSource(environment, slices.Sorted(maps.Keys(units)), options)
	if err != nil {
		return nil, err
	}
	l := &layout{files: g.Tree, environment: environment, from: from, to: options.Region}
	cloudName := from
	for _, u := range units[from] {
		if dir := regionDir(g, environment, u); !slices.Contains(l.dirs, dir) {
			l.dirs = append(l.dirs, dir)
		}
		if regions.IsName(cloudName) {
			continue
		}
		if rendered := regions.Rendered(g, u).Region(); regions.IsName(rendered) {
			cloudName = rendered
		}
	}
	l.name = newSpelling(cloudName, l.to)
	return l, l.checkTarget(g)
}

// findEnvironment also takes the stage of prod/us-east-1/stage, once an earlier run has made prod/us-west-2/stage.
func findEnvironment(g *graph.Graph, options Options) (string, error) {
	dir, err := g.EnvironmentIn(options.Within, options.Environment)
	if err == nil {
		return dir, nil
	}
	var dirs []string
	for _, u := range g.Units {
		place := regions.PlaceOf(g, u)
		below := path.Join(place.Dir, options.Environment)
		isSource := place.Region != "" && place.Region != options.Region
		if isSource && tree.Within(below, u.Dir) && (options.From == "" || options.From == place.Region) {
			dirs = append(dirs, below)
		}
	}
	if len(slices.Compact(dirs)) == 1 {
		return dirs[0], nil
	}
	return "", err
}

func unitsByRegion(g *graph.Graph, environment string) map[string][]*graph.Unit {
	units := map[string][]*graph.Unit{}
	for _, u := range g.Units {
		if !tree.Within(environment, u.Dir) || u.Excluded || !isRun(u) {
			continue
		}
		if dir := regionDir(g, environment, u); dir != "" {
			units[path.Base(dir)] = append(units[path.Base(dir)], u)
		}
	}
	return units
}

// isRun is false for a terragrunt.hcl that only holds settings, and for a stack's template.
func isRun(u *graph.Unit) bool { return u != nil && u.Stack == "" && (u.Runs() || u.Broken != nil) }

// regionDir gives the directory of a unit's region, or "" for a global unit and for one that is still flat.
func regionDir(g *graph.Graph, environment string, u *graph.Unit) string {
	place := regions.PlaceOf(g, u)
	// In stage/peering/us-west-2, the name may be that of the other end.
	if place.Dir == u.Dir && !hasRegionFile(g.Tree, u.Dir) && regions.Rendered(g, u).Region() != place.Region {
		return ""
	}
	if place.Region != "" {
		return place.Dir
	}
	// stage/dublin/app, or a region of another cloud.
	first, _, nested := strings.Cut(tree.Rel(environment, u.Dir), "/")
	if dir := path.Join(environment, first); nested && !place.Global() && hasRegionFile(g.Tree, dir) {
		return dir
	}
	return ""
}

func hasRegionFile(files *tree.Tree, dir string) bool {
	return files.Stat(path.Join(dir, regions.File)) == tree.File
}

func chooseSource(environment string, present []string, options Options) (string, error) {
	others := slices.DeleteFunc(slices.Clone(present), func(name string) bool { return name == options.Region })
	switch {
	case len(present) == 0:
		return "", diag.Errorf("flat-environment", "The environment has no region yet",
			"No unit of %s lies in a region's directory. Relocate it first, and then run this again:\n\n  %s",
			environment, words.Command("tfrewire", "relocate", "--env", environment))
	case options.From == options.Region:
		return "", diag.Errorf("region", "A region cannot be copied into itself",
			"--from and --region are both %s. Give the new region with --region.", options.Region)
	case options.From != "" && !slices.Contains(others, options.From):
		return "", diag.Errorf("region", "Unknown region",
			"%s has no unit in %q. Give --from one of its regions: %s.",
			environment, options.From, strings.Join(present, ", "))
	case options.From != "":
		return options.From, nil
	case len(others) == 0:
		return "", diag.Errorf("region", "The region is not a new one",
			"%s is the only region of %s, so there is none to copy from. Give the new region with --region.",
			options.Region, environment)
	case len(others) > 1 && len(options.Copy) > 0:
		return "", diag.Errorf("region", "The environment has several regions",
			"%s has units in %s. Say which to copy from with --from.", environment, strings.Join(others, ", "))
	}
	return others[0], nil
}

var isDirectoryName = regexp.MustCompile(`^[A-Za-z0-9][\w.-]*$`).MatchString

// checkTarget refuses a misspelt region, whose name would become part of state keys.
func (l *layout) checkTarget(g *graph.Graph) error {
	cloud := regions.CloudOf(l.name.from)
	isDeclared := hasRegionFile(g.Tree, l.twin(l.dirs[0])) || slices.Contains(l.configured(g).Regions, l.to)
	switch {
	case !isDirectoryName(l.to) && cloud == "":
		return diag.Errorf("region", "Invalid directory name",
			"%q cannot name a region's directory. Use letters, digits, dots, hyphens and underscores.", l.to)
	case cloud == "" || slices.Contains(openRegions[cloud], l.to) || isDeclared && isDirectoryName(l.to):
		return nil
	case regions.IsName(l.to) && regions.CloudOf(l.to) != cloud:
		return diag.Errorf("region", "The region is another cloud's",
			"%s is a region of %s, and %s one of %s. Give a region of the same cloud.",
			l.to, regions.CloudOf(l.to), l.name.from, cloud)
	}
	remedy := "Correct --region."
	if near := nearestRegions(cloud, l.to); len(near) > 0 {
		remedy = "Did you mean " + strings.Join(near, " or ") + "?"
	}
	if regions.IsName(l.to) {
		remedy += " If it has just opened, list it under regions in the config's environment block."
	}
	return diag.Errorf("region", "Unknown region", "%q is not a region of %s. %s", l.to, cloud, remedy)
}

// dirOf gives the directory of the first region that holds a path, or "".
func (l *layout) dirOf(name string) string {
	for _, dir := range l.dirs {
		if tree.Within(dir, name) {
			return dir
		}
	}
	return ""
}

// holds reports whether a path lies in the first region.
func (l *layout) holds(name string) bool { return l.dirOf(name) != "" }

// twin gives the place in the new region of a path of the first, and any other path as it is. Names on the way
// follow the region: eu-west-2/eu-west-2a/subnet becomes eu-west-1/eu-west-1a/subnet.
func (l *layout) twin(name string) string {
	was := l.dirOf(name)
	if was == "" {
		return name
	}
	now := path.Join(path.Dir(was), l.to)
	for part := range strings.SplitSeq(tree.Rel(was, name), "/") {
		was = path.Join(was, part)
		if !l.hasCounterpart(was) {
			part = l.name.rename(part)
		}
		now = path.Join(now, part)
	}
	return now
}

// hasCounterpart reports whether a file is one of a set, as us-east-1.tfvars is beside us-west-2.tfvars.
func (l *layout) hasCounterpart(name string) bool {
	renamed := l.name.rename(path.Base(name))
	return renamed != path.Base(name) && l.files.Lstat(path.Join(path.Dir(name), renamed)) != tree.Missing
}

// flatName is a unit's path in its environment, without the region: payments/app for stage/payments/us-east-1/app.
func (l *layout) flatName(name string) string {
	dir := l.dirOf(name)
	if !tree.Within(l.environment, path.Dir(dir)) {
		return tree.Rel(l.environment, name)
	}
	return path.Join(tree.Rel(l.environment, path.Dir(dir)), tree.Rel(dir, name))
}

// isFlat reports whether a unit of the environment is neither in a region nor global.
func (l *layout) isFlat(g *graph.Graph, u *graph.Unit) bool {
	return tree.Within(l.environment, u.Dir) && regions.PlaceOf(g, u).Dir == "" && regionDir(g, l.environment, u) == ""
}
