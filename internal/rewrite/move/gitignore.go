package move

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// followInGitignore gives each pattern that names a file by its old path a twin for the new one, or the next
// `git add` would commit a secret. The old pattern stays, as the old files do.
func followInGitignore(m *mapping) contents {
	rewritten := contents{}
	for _, name := range m.Before.Files(".") {
		if path.Base(name) != ".gitignore" || !m.Before.Tracked(name) || !m.Before.Writable(name) {
			continue
		}
		src, err := m.Before.Read(name)
		if err != nil {
			continue
		}
		if text := withTwins(m, path.Dir(name), string(src)); text != string(src) {
			rewritten[name] = []byte(text)
		}
	}
	return rewritten
}

func withTwins(m *mapping, dir, text string) string {
	newline := edit.Newline([]byte(text))
	patterns := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	var result strings.Builder
	for line := range strings.Lines(text) {
		pattern := strings.TrimRight(line, "\r\n")
		result.WriteString(pattern)
		for _, twin := range twins(m, dir, strings.TrimSpace(strings.TrimPrefix(pattern, syntax.BOM))) {
			if !slices.Contains(patterns, twin) {
				result.WriteString(newline + twin)
			}
		}
		result.WriteString(line[len(pattern):])
	}
	return result.String()
}

// twins gives the patterns that match after the move what one in dir's .gitignore matched before, and no longer does.
func twins(m *mapping, dir, line string) []string {
	pattern, negated := strings.CutPrefix(line, "!")
	if strings.HasPrefix(pattern, "#") || !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") {
		return nil
	}
	twins := map[string]bool{}
	segments := strings.Split(strings.TrimPrefix(pattern, "/"), "/")
	for from, moved := range m.dirs {
		if !tree.Within(dir, from) {
			continue
		}
		to := tree.Rel(m.Path(dir), moved)
		rest, matched := below(segments, strings.Split(tree.Rel(dir, from), "/"))
		restNow, matchesNow := below(segments, strings.Split(to, "/"))
		if !matched || matchesNow && slices.Equal(rest, restNow) {
			continue
		}
		twin := strings.Join(append([]string{to}, rest...), "/")
		if wider := inRegion(m, dir, segments, from); wider != "" {
			twin = wider
		}
		if strings.HasPrefix(pattern, "/") {
			twin = "/" + twin
		}
		if negated {
			twin = "!" + twin
		}
		if !tree.Outside(to) {
			twins[twin] = true
		}
	}
	return slices.Sorted(maps.Keys(twins))
}

// inRegion puts the region of a moved directory into a pattern, which then serves later units too:
// stage/*/secrets.yaml gets stage/us-east-1/*/secrets.yaml. It gives "" unless the pattern goes through the
// environment by name or by a single wildcard.
func inRegion(m *mapping, dir string, segments []string, moved string) string {
	if m.Hint == nil || !tree.Within(dir, m.Hint.Environment) {
		return ""
	}
	var way []string
	if dir != m.Hint.Environment {
		way = strings.Split(tree.Rel(dir, m.Hint.Environment), "/")
	}
	if len(segments) <= len(way) || slices.Contains(segments[:len(way)], "**") {
		return ""
	}
	return strings.Join(slices.Concat(way, []string{m.RegionOf(moved)}, segments[len(way):]), "/")
}

// below matches the start of a pattern against all of a directory's names, and gives the rest of the pattern.
func below(pattern, names []string) (rest []string, matched bool) {
	switch {
	case len(names) == 0:
		return pattern, true
	case len(pattern) == 0:
		return nil, false
	case pattern[0] == "**":
		if rest, matched := below(pattern[1:], names); matched && len(rest) > 0 {
			return rest, true
		}
		return below(pattern, names[1:])
	}
	if matched, _ := path.Match(pattern[0], names[0]); !matched {
		return nil, false
	}
	return below(pattern[1:], names[1:])
}
