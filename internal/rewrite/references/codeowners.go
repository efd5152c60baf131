package references

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// ownersFiles are where GitHub and GitLab look for code owners.
var ownersFiles = []string{"CODEOWNERS", ".github/CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"}

// rule is one line of a CODEOWNERS file.
type rule struct {
	// start and end bound the pattern, and lineEnd is where the line's text ends.
	start, end, lineEnd int
	pattern, owners     string
	// section counts GitLab's [headings] above it. In each section, the last rule that matches a file wins.
	section int
}

var (
	ruleLine    = regexp.MustCompile(`^(?:` + syntax.BOM + `)?[ \t]*((?:\\.|[^\s\\])+)([^#\r\n]*)`)
	sectionLine = regexp.MustCompile(`^\^?\[`)
)

func readRules(src []byte) []rule {
	var rules []rule
	at, section := 0, 0
	for line := range strings.Lines(string(src)) {
		switch match := ruleLine.FindStringSubmatchIndex(line); {
		case match == nil || line[match[2]] == '#':
		case sectionLine.MatchString(line[match[2]:]):
			section++
		default:
			rules = append(rules, rule{
				start:   at + match[2],
				end:     at + match[3],
				lineEnd: at + len(strings.TrimRight(line, "\r\n")),
				pattern: line[match[2]:match[3]],
				owners:  strings.Join(strings.Fields(line[match[4]:match[5]]), " "),
				section: section,
			})
		}
		at += len(line)
	}
	return rules
}

// glob gives the pattern as a glob from the root. One with no slash but at its end matches at any depth.
func (r rule) glob() string {
	pattern := strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(r.pattern, "!"), "/"), `\ `, " ")
	if !strings.Contains(pattern, "/") {
		return "**/" + pattern
	}
	return strings.TrimPrefix(pattern, "/")
}

// spell writes a glob from the root in the manner of the rule's own pattern.
func (r rule) spell(glob string) string {
	pattern := strings.ReplaceAll(glob, " ", `\ `)
	own := strings.TrimPrefix(r.pattern, "!")
	if strings.HasPrefix(own, "/") || !strings.Contains(glob, "/") || strings.HasPrefix(r.glob(), "**/") {
		pattern = "/" + pattern
	}
	if strings.HasSuffix(own, "/") {
		pattern += "/"
	}
	return strings.TrimSuffix(r.pattern, own) + pattern
}

// owns is how code owners match: a directory stands for all below it, but docs/* only for the files in docs.
func owns(glob, name string) bool {
	if strings.HasSuffix(glob, "/*") {
		return matchesFile(glob, name)
	}
	return matchesOrHolds(glob, name)
}

// ownersOf gives the owners of a file in one section, and reports whether a rule matches it.
func ownersOf(rules []rule, section int, name string) (string, bool) {
	for _, r := range slices.Backward(rules) {
		if r.section == section && !strings.HasPrefix(r.pattern, "!") && owns(r.glob(), name) {
			return r.owners, true
		}
	}
	return "", false
}

// fixOwners respells each rule where it stands, so that the same one wins. justMoved are the files whose old paths
// the rules are sure to have been written for.
func (m *moves) fixOwners(src []byte, justMoved []file) ([]byte, error) {
	rules := readRules(src)
	var edits []edit.Edit
	for i, r := range rules {
		var neighbours []string
		for _, next := range rules[i+1:] {
			if next.owners != r.owners || next.section != r.section {
				break
			}
			neighbours = append(neighbours, next.glob())
		}
		globs := m.respell(r.glob(), neighbours, owns)
		if globs[0] != r.glob() {
			edits = append(edits, edit.Edit{Start: r.start, End: r.end, Text: r.spell(globs[0])})
		}
		twins := ""
		for _, glob := range globs[1:] {
			twins += edit.Newline(src) + strings.TrimSpace(r.spell(glob)+" "+r.owners)
		}
		edits = append(edits, edit.Edit{Start: r.lineEnd, End: r.lineEnd, Text: twins})
	}
	fixed, err := edit.Apply(src, edits)
	if err != nil {
		return nil, err
	}
	return m.keepOwners(rules, fixed, justMoved), nil
}

// keepOwners adds a last rule for the files that have moved under someone else's: with /stage/db/ above
// /stage/data/, stage/data/db would change hands. A file that had no owner takes those of its new place.
func (m *moves) keepOwners(before []rule, src []byte, justMoved []file) []byte {
	rules := readRules(src)
	for _, f := range justMoved {
		for section := 0; len(before) > 0 && section <= before[len(before)-1].section; section++ {
			owners, owned := ownersOf(before, section, f.from)
			if now, _ := ownersOf(rules, section, f.to); !owned || now == owners {
				continue
			}
			last := slices.IndexFunc(rules, func(r rule) bool { return r.section > section })
			if last < 0 {
				last = len(rules)
			}
			at := rules[last-1].lineEnd
			pattern := "/" + strings.ReplaceAll(m.widest(before, section, f, justMoved), " ", `\ `)
			src = slices.Concat(src[:at], []byte(edit.Newline(src)+strings.TrimSpace(pattern+" "+owners)), src[at:])
			rules = readRules(src)
		}
	}
	return src
}

// widest gives the highest directory around a moved file in which all had its owners, or else the file.
func (m *moves) widest(before []rule, section int, moved file, justMoved []file) string {
	owners, _ := ownersOf(before, section, moved.from)
	widest := moved.to
	for dir := path.Dir(moved.to); dir != "."; dir = path.Dir(dir) {
		if slices.ContainsFunc(m.files, func(f file) bool {
			if !tree.Within(dir, f.to) {
				return false
			}
			had, _ := ownersOf(before, section, f.from)
			return had != owners || !slices.Contains(justMoved, f)
		}) {
			break
		}
		widest = dir + "/"
	}
	return widest
}
