package move

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	"github.com/tfrewire/tfrewire/internal/model/splits"
	"github.com/tfrewire/tfrewire/internal/rewrite/references"
)

// Mention is a line of a tracked file that names a path from before the move.
type Mention = references.Mention

var climbingPath = regexp.MustCompile(`(\.\./)+[\w./-]*`)

// findMentions searches the planned tree for what a move cannot repair: CI, CODEOWNERS, scripts and prose.
func findMentions(m *mapping, files inventory, planned *tree.Tree) []Mention {
	old := oldPathsOf(m)
	origins := map[string]string{}
	for from, to := range files.renames {
		origins[to] = from
	}
	found := parallel.Map(planned.Files("."), func(name string) []Mention {
		base := path.Base(name)
		keepsOldPaths := slices.Contains([]string{pins.RecordFile, splits.RecordFile, ".gitignore"}, base) ||
			name == m.graph.Options.ConfigPath()
		src, err := planned.Read(name)
		if err != nil || keepsOldPaths || !planned.Writable(name) {
			return nil
		}
		isCode := syntax.IsTerraform(base) || path.Ext(name) == ".hcl"
		// The relative paths of code are repaired, and those of a script are not.
		mayClimb := !isCode && tree.Within(m.top, name)
		isBinary := bytes.IndexByte(src, 0) >= 0
		if isBinary || !mayClimb && !old.mayBeIn(src, isCode) || isBaseline(src) {
			return nil
		}
		var mentions []Mention
		for i, line := range strings.Split(string(src), "\n") {
			spelled := old.in(line, isCode)
			if spelled == "" && mayClimb {
				spelled = brokenClimb(m, cmp.Or(origins[name], name), line)
			}
			if spelled != "" {
				mentions = append(mentions, Mention{File: name, Line: i + 1, Path: spelled})
			}
		}
		return mentions
	})
	return slices.Concat(found...)
}

// isBaseline knows the baseline of check by its form, since any file can be one. Its entries follow a move.
func isBaseline(src []byte) bool {
	var baseline struct {
		Version  int
		Accepted []struct{ Code, Owner string }
	}
	err := json.Unmarshal(bytes.TrimPrefix(src, []byte(syntax.BOM)), &baseline)
	return err == nil && baseline.Version > 0 && len(baseline.Accepted) > 0 && baseline.Accepted[0].Owner != ""
}

// oldPaths finds the moved directories in text. It knows live/stage/app as stage/app, and with a variable or a
// wildcard for its parent, as in live/${ENV}/app.
type oldPaths struct {
	pattern *regexp.Regexp
	// parent and grandparent are how the two forms start: "stage/" and "live/".
	parent, grandparent string
}

func oldPathsOf(m *mapping) oldPaths {
	dir := commonParent(m.moved())
	var names []string
	if m.Hint != nil {
		dir = m.Hint.Environment
	}
	for _, from := range m.moved() {
		names = append(names, regexp.QuoteMeta(tree.Rel(dir, from)))
	}
	if m.Hint != nil {
		// Every unit goes one level down, so stage/*/terragrunt.hcl is an old path too.
		names = append(names, `\*/[^\s"']+`)
	}
	var old oldPaths
	if dir != "." {
		old.parent = path.Base(dir) + "/"
		old.grandparent = path.Base(path.Dir(dir)) + "/"
	}
	starts := regexp.QuoteMeta(old.parent)
	if path.Dir(dir) != "." {
		starts += `|` + regexp.QuoteMeta(old.grandparent) + `(?:\*|\$\{\{[^}]*\}\}|[$%{<][^/\s]*)/`
	}
	oldPath := `(?:` + starts + `)(?:` + strings.Join(names, "|") + `)`
	old.pattern = regexp.MustCompile(`(?:^|[^\w.-])(` + oldPath + `)(?:$|[^\w-])`)
	return old
}

// mayBeIn spares most files the pattern.
func (o oldPaths) mayBeIn(src []byte, isCode bool) bool {
	return bytes.Contains(src, []byte(o.parent)) || !isCode && bytes.Contains(src, []byte(o.grandparent))
}

// in gives the old path in a line, or "". It leaves out those that code keeps on purpose: state keys, pins and
// preserved values.
func (o oldPaths) in(line string, isCode bool) string {
	trimmed := strings.TrimSpace(line)
	isComment := strings.HasPrefix(trimmed, "#") || strings.HasPrefix(trimmed, "//")
	if strings.Contains(line, ".tfstate") || isCode && !isComment && !mayRun.MatchString(line) {
		return ""
	}
	if match := o.pattern.FindStringSubmatch(line); match != nil {
		return match[1]
	}
	return ""
}

// mayRun matches a line of code whose text evaluation does not follow: a command, or a default that the
// environment overrides.
var mayRun = regexp.MustCompile(`get_env\(|run_cmd\(|\b(execute|command|program)\s*=`)

// brokenClimb finds a relative path that led from a file to another, and no longer does.
func brokenClimb(m *mapping, former, line string) string {
	for _, way := range climbingPath.FindAllString(line, -1) {
		target := path.Join(path.Dir(former), way)
		reached := path.Join(path.Dir(m.Path(former)), way)
		if m.Before.Stat(target) != tree.Missing && reached != m.Path(target) {
			return way
		}
	}
	return ""
}
