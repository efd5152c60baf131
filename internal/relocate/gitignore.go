package relocate

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// followInGitignore gives each pattern that names a file by its old path a twin for the new one, or the next
// `git add` would commit a secret. The old pattern stays, as the old files do.
func (p *planner) followInGitignore() {
	for _, name := range p.graph.Tree.Files(".") {
		dir := path.Dir(name)
		if path.Base(name) != ".gitignore" || !tree.Within(dir, p.move.Environment) && !tree.Within(p.move.Environment, dir) || !p.graph.Tree.Tracked(name) {
			continue
		}
		src, err := p.graph.Tree.Read(name)
		if err != nil || !p.graph.Tree.Writable(name) {
			continue
		}
		if text := p.withTwins(dir, string(src)); text != string(src) {
			p.edited[name] = []byte(text)
		}
	}
}

func (p *planner) withTwins(dir, text string) string {
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	var result []string
	lines := strings.Split(text, newline)
	for _, line := range lines {
		result = append(result, line)
		for _, twin := range p.twins(dir, strings.TrimSpace(strings.TrimPrefix(line, syntax.BOM))) {
			if !slices.Contains(lines, twin) {
				result = append(result, twin)
			}
		}
	}
	return strings.Join(result, newline)
}

// twins gives the patterns that match after the move what one in dir's .gitignore matched before, and no longer does.
func (p *planner) twins(dir, line string) []string {
	pattern, negated := strings.CutPrefix(line, "!")
	if strings.HasPrefix(pattern, "#") || !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") {
		return nil
	}
	twins := map[string]bool{}
	segments := strings.Split(strings.TrimPrefix(pattern, "/"), "/")
	for _, move := range p.result.Moves {
		to := tree.Rel(p.move.Path(dir), move.To)
		rest, matched := below(segments, strings.Split(tree.Rel(dir, move.From), "/"))
		if now, still := below(segments, strings.Split(to, "/")); !matched || still && slices.Equal(rest, now) || !tree.Within(dir, move.From) {
			continue
		}
		twin := strings.Join(append([]string{to}, rest...), "/")
		if wider := p.inRegion(dir, segments, move.Region); wider != "" {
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

// inRegion puts a region into a pattern that goes through the environment by name or by a single wildcard, or gives "".
func (p *planner) inRegion(dir string, segments []string, region string) string {
	var way []string
	if dir != p.move.Environment {
		way = strings.Split(tree.Rel(dir, p.move.Environment), "/")
	}
	if !tree.Within(dir, p.move.Environment) || len(segments) <= len(way) || slices.Contains(segments[:len(way)], "**") {
		return ""
	}
	return strings.Join(slices.Concat(way, []string{region}, segments[len(way):]), "/")
}

// below matches the start of a pattern against all of a directory's names, and gives the rest of the pattern.
func below(pattern, names []string) (rest []string, matched bool) {
	switch {
	case len(names) == 0:
		return pattern, true
	case len(pattern) == 0:
		return nil, false
	case pattern[0] == "**":
		if rest, matched = below(pattern[1:], names); matched && len(rest) > 0 {
			return rest, true
		}
		return below(pattern, names[1:])
	}
	if matched, _ = path.Match(pattern[0], names[0]); !matched {
		return nil, false
	}
	return below(pattern[1:], names[1:])
}
