package relocate

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
)

// Straggler is a unit at a flat path of an environment that has been relocated without it.
type Straggler struct {
	Unit        *graph.Unit
	Environment string
	// Command moves it, from the repository's root.
	Command string
	// Guessed says that nothing tells its region, so that Command names the first of the environment's.
	Guessed bool
	// MayBeMeant says that the record is too old to list the units that were left on purpose.
	MayBeMeant bool
}

// Stragglers lists those of every environment.
func Stragglers(g *graph.Graph) ([]Straggler, error) {
	records, err := pins.Records(g.Tree)
	if err != nil {
		return nil, err
	}
	var all []Straggler
	for _, dir := range slices.Sorted(maps.Keys(records)) {
		// A record that mv wrote may lie in a directory that is no environment.
		if l, err := newLayout(g, Options{Environment: dir}); err == nil && l.dir == dir && records[dir].Relocated() {
			all = append(all, l.stragglers(records[dir])...)
		}
	}
	return all, nil
}

func (l *layout) stragglers(record *pins.Record) []Straggler {
	hasKeys := slices.ContainsFunc(slices.Collect(maps.Values(l.record.Units)), func(moved pins.Moved) bool {
		return moved.Key != ""
	})
	var all []Straggler
	for _, u := range l.pending() {
		name := tree.Rel(l.dir, u.Dir)
		if _, chosen := record.Units[name]; chosen || slices.Contains(record.Left, name) || !u.Runs() {
			continue
		}
		command := []string{"tfrewire", "relocate", "--env", l.dir}
		guessed := l.regionFor(u, name) == ""
		if guessed {
			regions := l.regionsOf(func(string, pins.Moved) bool { return true })
			others := slices.DeleteFunc(regions, func(region string) bool { return region == l.globalDir })
			command = append(command, "--region", cmp.Or(append(others, l.globalDir)...))
		}
		all = append(all, Straggler{
			Unit: u, Environment: l.dir, Command: words.Command(command...), Guessed: guessed, MayBeMeant: !hasKeys,
		})
	}
	return all
}

// regionsOf lists the directories below the environment into which some of the recorded units went.
func (l *layout) regionsOf(counts func(name string, moved pins.Moved) bool) []string {
	var regions []string
	for name, moved := range l.record.Units {
		if region, _, nested := strings.Cut(name, "/"); nested && counts(name, moved) {
			regions = append(regions, region)
		}
	}
	slices.Sort(regions)
	return slices.Compact(regions)
}

// groupRegion gives the one place to which the rest of a late unit's group went, as iam/a did for iam/b, or "".
func (l *layout) groupRegion(name string) string {
	group := path.Dir(name)
	if group == "." || slices.Contains(l.record.Left, name) {
		return ""
	}
	return only(l.regionsOf(func(_ string, moved pins.Moved) bool { return tree.Within(group, moved.From) }))
}

// recordedRegion gives the region of a unit for which the options name none. A late unit follows those that say the
// same of their region as it does, since their directory may have another name than that.
func (l *layout) recordedRegion(u *graph.Unit, name string) string {
	own := regionOf(l.graph, u)
	if slices.Contains(l.record.Left, name) {
		return own
	}
	alike := l.regionsOf(func(other string, _ pins.Moved) bool {
		moved := l.graph.Unit(path.Join(l.dir, other))
		return moved != nil && !tree.Within(l.globalDir, other) && (own == "" || regionOf(l.graph, moved) == own)
	})
	if own == "" {
		return cmp.Or(l.groupRegion(name), only(alike))
	}
	return cmp.Or(only(alike), own)
}

func only(names []string) string {
	if len(names) != 1 {
		return ""
	}
	return names[0]
}

// leftOut lists the flat units that a run on one directory of the environment passes over.
func (l *layout) leftOut() []string {
	whole := *l
	whole.within = "."
	var dirs []string
	for _, u := range whole.pending() {
		if !tree.Within(l.within, u.Dir) {
			dirs = append(dirs, u.Dir)
		}
	}
	return dirs
}
