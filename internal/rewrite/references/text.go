package references

import (
	"bytes"
	"path"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
)

const rootVariables = `(\$\{\{\s*github\.workspace\s*\}\}|\$\{?(GITHUB_WORKSPACE|CI_PROJECT_DIR)\}?)"?`

var (
	word         = regexp.MustCompile(`\$\w+|[\pL\pN_./*@+-]+`)
	belowRoot    = regexp.MustCompile(rootVariables + `/`)
	rootVariable = regexp.MustCompile(`^` + rootVariables + `(/|$)`)

	// These look at the text of a line up to a word.
	afterRoot     = regexp.MustCompile(rootVariables + `$`)
	afterVariable = regexp.MustCompile(`(\}|\$\w+)$`)
	startsNew     = regexp.MustCompile(`(^|[\s"'=(\[,!<>;&|])$`)
	afterCd       = regexp.MustCompile(`(^|[\s;&|(])(cd|pushd)\s+["']?(` + rootVariables + `)?$`)
	afterFlag     = regexp.MustCompile(`(-dir|-chdir|\s-C)[=\s]+["']?$`)
	inSubshell    = regexp.MustCompile(`\([^)]*$`)
	// notPath is a comment, a message, or a setting such as -backend-config=key=.
	notPath = regexp.MustCompile(`(^|\s)#|\b(echo|printf)\s[^;&|>=]*$|(?i:key|prefix|name|branch|ref)(=|:\s+)["']?$|` +
		`\bgit\s+(checkout|switch|push|fetch|branch|tag)\s[^;&|]*$`)
	// leaves is a cd to a place that the text does not give.
	leaves = regexp.MustCompile(`(^|[\s;&|])((cd|pushd)\s+(["']?[$~]|-(\s|$)|\S*\$)|popd\b)`)
)

// fixText rewrites the paths among the words of a scalar. dir is where they start, or "" if that is not known, and
// follows each cd. isPath says that the scalar is known to be a path.
func (c ciFixer) fixText(scalar *yaml.Node, dir *string, isPath bool) {
	cursor := c.offset(scalar)
	for line := range strings.Lines(scalar.Value) {
		here := *dir
		for _, match := range word.FindAllStringIndex(line, -1) {
			before, written, after := line[:match[0]], line[match[0]:match[1]], line[match[1]:]
			at := bytes.Index(c.src[cursor:], []byte(written))
			if at < 0 {
				return
			}
			cursor += at + len(written)
			from, isCd := here, afterCd.MatchString(before)
			switch {
			// $CI_PROJECT_DIR/stage/db, and Dependabot's directory: /stage/db
			case written[0] == '/' && (afterRoot.MatchString(before) || isPath && before == ""):
				from = "."
			case written[0] == '/', written[0] == '$', !startsNew.MatchString(before), notPath.MatchString(before):
				continue
			case leaves.MatchString(before) && !belowRoot.MatchString(before):
				from = ""
			}
			sure := isPath || isCd || afterFlag.MatchString(before) || strings.Contains(written, "/")
			// In stage/db${SUFFIX}, the last name is not db.
			whole := strings.HasSuffix(written, "/") || !strings.HasPrefix(after, "$")
			if from != "" && sure && whole && !strings.Contains(written, ".tfstate") {
				if fixed := c.followed(from, written); fixed != written {
					c.edits = append(c.edits, edit.Edit{Start: cursor - len(written), End: cursor, Text: fixed})
				}
			}
			if isCd {
				here = below(from, written)
				if !inSubshell.MatchString(before) {
					*dir = here
				}
			}
		}
		if leaves.MatchString(line) && !belowRoot.MatchString(line) {
			*dir = ""
		}
	}
}

func below(dir, written string) string {
	if dir == "" {
		return ""
	}
	return path.Join(dir, written)
}

// followed gives the spelling of a path that starts in dir, once both have moved.
func (m *moves) followed(dir, written string) string {
	target := path.Join(dir, written)
	moved := m.path(target)
	// stage/*/plan.json has one new spelling if its units all went to one region.
	if strings.Contains(target, "*") {
		if globs := m.respell(target, nil, matchesOrHolds); len(globs) == 1 {
			moved = globs[0]
		}
	}
	start, _, _ := strings.Cut(moved, "*")
	if tree.Outside(target) || path.Join(m.path(dir), written) == moved ||
		moved == target && !m.leadsTo(path.Clean(start)) && !m.leadsTo(path.Dir(start)) {
		return written
	}
	fixed := tree.Rel(m.path(dir), moved)
	for _, prefix := range []string{"/", "./"} {
		if strings.HasPrefix(written, prefix) && !strings.HasPrefix(fixed, "..") {
			fixed = prefix + fixed
		}
	}
	if strings.HasSuffix(written, "/") {
		fixed += "/"
	}
	return fixed
}

// oldPathIn gives the old path that a line still names, or "". One that ends in a variable may be one:
// stage/${{ matrix.unit }}.
func (m *moves) oldPathIn(line string) string {
	for _, match := range word.FindAllStringIndex(line, -1) {
		written := strings.TrimRight(line[match[0]:match[1]], ".")
		name := strings.Trim(path.Clean(written), "/")
		if !strings.Contains(written, "/") || name == "" || name == "." || strings.Contains(written, ".tfstate") {
			continue
		}
		open := strings.HasSuffix(written, "/") && strings.HasPrefix(line[match[1]:], "$")
		lostFiles := m.holdsMoved(name) && (open || !m.leadsTo(name))
		if lostFiles || m.path(name) != name {
			return written
		}
		// ${{ matrix.env }}/db, or $ENV/db
		if strings.HasPrefix(written, "/") && afterVariable.MatchString(line[:match[0]]) && m.endsOldPath("/"+name) {
			return written
		}
	}
	return ""
}

// endsOldPath reports whether a directory that has gone had a path with this ending.
func (m *moves) endsOldPath(ending string) bool {
	for from := range m.dirs {
		if strings.HasSuffix(from, ending) {
			return true
		}
	}
	return false
}
