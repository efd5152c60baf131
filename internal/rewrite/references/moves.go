package references

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfrewire/tfrewire/internal/files/tree"
)

// file is a tracked file, with its paths before and after the moves. They are equal if it stayed.
type file struct{ from, to string }

// moves says where files and directories have gone.
type moves struct {
	files, moved []file
	// dirs gives the new path of each directory that has gone to one place as a whole.
	dirs map[string]string
}

func newMoves(files []file, dirs map[string]string) *moves {
	stayed := func(f file) bool { return f.from == f.to }
	return &moves{files: files, moved: slices.DeleteFunc(slices.Clone(files), stayed), dirs: dirs}
}

// path gives the new form of a path or a glob that lies in a directory that has gone.
func (m *moves) path(name string) string { return tree.Translate(m.dirs, name) }

// leadsTo reports whether a file is at or below a path.
func (m *moves) leadsTo(name string) bool {
	return slices.ContainsFunc(m.files, func(f file) bool { return tree.Within(name, f.to) })
}

// holdsMoved reports whether a file has moved from somewhere below dir.
func (m *moves) holdsMoved(dir string) bool {
	return slices.ContainsFunc(m.moved, func(f file) bool { return tree.Within(dir, f.from) })
}

// matcher reports whether a glob from the repository's root matches a file.
type matcher func(glob, name string) bool

func matchesFile(glob, name string) bool {
	return strings.HasPrefix(name, fixedStart(glob)) && doublestar.MatchUnvalidated(glob, name)
}

// fixedStart is how every match of a glob starts. It spares most files the matcher.
func fixedStart(glob string) string {
	if i := strings.IndexAny(glob, `*?[{\`); i >= 0 {
		return strings.TrimSuffix(glob[:i], "/")
	}
	return glob
}

// matchesOrHolds also takes a directory for all that is in it.
func matchesOrHolds(glob, name string) bool {
	return matchesFile(glob, name) || matchesFile(strings.TrimSuffix(glob, "/")+"/**/*", name)
}

// respell gives the globs that match, after the moves, what one matched before. The glob itself comes first, if it is
// still needed. A file that one of its neighbours matches already needs no new glob.
func (m *moves) respell(glob string, neighbours []string, matches matcher) []string {
	if moved := m.path(glob); moved != glob {
		return []string{moved}
	}
	var added []string
	start := fixedStart(glob)
	for _, f := range m.moved {
		if !strings.HasPrefix(f.from, start) || !matches(glob, f.from) || matches(glob, f.to) {
			continue
		}
		covers := func(other string) bool { return matches(other, f.to) }
		if !slices.ContainsFunc(added, covers) && !slices.ContainsFunc(neighbours, covers) {
			added = append(added, m.spellingFor(glob, f, matches))
		}
	}
	stillMatches := func(f file) bool { return matches(glob, f.to) }
	// stage/*/main.tf stays for later units, if what replaces it names only the one that has left.
	narrower := func(other string) bool { return strings.Count(other, "*") < strings.Count(glob, "*") }
	if len(added) == 0 || slices.ContainsFunc(added, narrower) || slices.ContainsFunc(m.files, stillMatches) {
		return append([]string{glob}, added...)
	}
	return added
}

// spellingFor gives the spelling nearest to a glob that matches a file which it has lost, and no stranger.
func (m *moves) spellingFor(glob string, lost file, matches matcher) string {
	segments, to := strings.Split(glob, "/"), strings.Split(lost.to, "/")
	removed, inserted := difference(strings.Split(lost.from, "/"), to)
	var spellings []string
	// */db/** gains the region where the path did.
	for i := 0; i+removed <= len(segments); i++ {
		spellings = append(spellings, strings.Join(slices.Concat(segments[:i], inserted, segments[i+removed:]), "/"))
	}
	// Else the start is written out, and as much of the glob's end is kept as can be.
	for kept := range len(segments) + 1 {
		for written := range to {
			spellings = append(spellings, strings.Join(slices.Concat(to[:written+1], segments[kept:]), "/"))
		}
	}
	for _, spelling := range spellings {
		isStranger := func(f file) bool {
			return matches(spelling, f.to) && !matches(glob, f.from) && !matches(glob, f.to)
		}
		if matches(spelling, lost.to) && !slices.ContainsFunc(m.files, isStranger) {
			return spelling
		}
	}
	return lost.to
}

// difference takes away the names with which two paths both start and end. It counts what is left of the first, and
// gives what is left of the second.
func difference(from, to []string) (removed int, inserted []string) {
	for len(from) > 0 && len(to) > 0 && from[0] == to[0] {
		from, to = from[1:], to[1:]
	}
	for len(from) > 0 && len(to) > 0 && from[len(from)-1] == to[len(to)-1] {
		from, to = from[:len(from)-1], to[:len(to)-1]
	}
	return len(from), to
}

// movesInto works out the moves that led to a tree. units gives the former directories of units by their present
// ones, and renamed the former paths of the files that are known to have moved.
func movesInto(after *tree.Tree, units, renamed map[string]string) *moves {
	origins := withGroups(after, units)
	var files []file
	for _, name := range after.Files(".") {
		if after.Tracked(name) {
			files = append(files, file{cmp.Or(renamed[name], tree.Translate(origins, name)), name})
		}
	}
	m := newMoves(files, map[string]string{})
	for _, to := range slices.Sorted(maps.Keys(origins)) {
		from := origins[to]
		// The units of stage/data may have gone to two regions.
		strays := func(f file) bool { return tree.Within(from, f.from) && f.to != to+f.from[len(from):] }
		if !m.leadsTo(from) && !slices.ContainsFunc(m.moved, strays) {
			m.dirs[from] = to
		}
	}
	return m
}

// withGroups adds the directories above the units that have moved with them: stage/data, for stage/data/db.
func withGroups(after *tree.Tree, units map[string]string) map[string]string {
	origins := maps.Clone(units)
	vacated := func(dir string) bool { return !slices.ContainsFunc(after.Files(dir), after.Tracked) }
	onlyHolds := func(to, from string) bool {
		return !slices.ContainsFunc(after.Files(to), func(name string) bool {
			return path.Base(name) == "terragrunt.hcl" && !tree.Within(from, tree.Translate(units, name))
		})
	}
	for to, from := range units {
		for path.Base(to) == path.Base(from) {
			to, from = path.Dir(to), path.Dir(from)
			sameName := path.Base(to) == path.Base(from)
			if to == "." || origins[to] != "" || !sameName || !vacated(from) || !onlyHolds(to, from) {
				break
			}
			origins[to] = from
		}
	}
	return origins
}
