package relocate

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/parallel"
	"github.com/tfrewire/tfrewire/internal/pins"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// Mention is a line of a tracked file that names a path from before the move.
type Mention struct {
	File string `json:"file"`
	Line int    `json:"line"`
	// Path is the old path as the line spells it.
	Path string `json:"path"`
}

var climbingPath = regexp.MustCompile(`(\.\./)+[\w./-]*`)

// findMentions searches the planned tree for what relocate cannot repair: CI, CODEOWNERS, scripts and prose.
func (p *planner) findMentions(planned *tree.Tree) {
	pattern, origins := p.oldPaths(), map[string]string{}
	for from, to := range p.files.renames {
		origins[to] = from
	}
	environment := []byte(path.Base(p.move.Environment) + "/")
	parent := []byte(path.Base(path.Dir(p.move.Environment)) + "/")
	found := parallel.Map(planned.Files("."), func(name string) (mentions []Mention) {
		src, err := planned.Read(name)
		isCode := module.IsCode(path.Base(name)) || path.Ext(name) == ".hcl"
		climbs := !isCode && tree.Within(p.move.Environment, name)
		if err != nil || path.Base(name) == pins.RecordFile || name == p.configFile() || path.Base(name) == ".gitignore" || !planned.Writable(name) ||
			!climbs && !bytes.Contains(src, environment) && (isCode || !bytes.Contains(src, parent)) || bytes.IndexByte(src, 0) >= 0 {
			return nil
		}
		for i, line := range strings.Split(string(src), "\n") {
			spelled := p.oldPathIn(pattern, line, isCode)
			if spelled == "" && climbs {
				spelled = p.brokenClimb(cmp.Or(origins[name], name), line)
			}
			if spelled != "" {
				mentions = append(mentions, Mention{name, i + 1, spelled})
			}
		}
		return mentions
	})
	p.result.Mentions = append(p.result.Mentions, slices.Concat(found...)...)
}

// oldPaths matches a moved directory after the environment's name, or after a variable or a wildcard in its place.
func (p *planner) oldPaths() *regexp.Regexp {
	var names []string
	for from, to := range p.move.Paths {
		if from != to {
			names = append(names, regexp.QuoteMeta(tree.Rel(p.move.Environment, from)))
		}
	}
	slices.Sort(names)
	environment := regexp.QuoteMeta(path.Base(p.move.Environment))
	if parent := path.Dir(p.move.Environment); parent != "." {
		environment += `|` + regexp.QuoteMeta(path.Base(parent)) + `/(?:\*|\$\{\{[^}]*\}\}|[$%{<][^/\s]*)`
	}
	return regexp.MustCompile(`(?:^|[^\w.-])((?:` + environment + `)/(?:` + strings.Join(names, "|") + `|\*/[^\s"']+))(?:$|[^\w-])`)
}

// oldPathIn leaves out the old paths that code keeps on purpose: state keys, pins and preserved values.
func (p *planner) oldPathIn(pattern *regexp.Regexp, line string, isCode bool) string {
	match := pattern.FindStringSubmatch(line)
	trimmed := strings.TrimSpace(line)
	if match == nil || strings.Contains(line, ".tfstate") || isCode && !strings.HasPrefix(trimmed, "#") && !strings.HasPrefix(trimmed, "//") && !mayRun.MatchString(line) {
		return ""
	}
	return match[1]
}

// mayRun matches a line of code whose text evaluation does not follow: a command, or a default that the environment overrides.
var mayRun = regexp.MustCompile(`get_env\(|run_cmd\(|\b(execute|command|program)\s*=`)

// asksWhere matches a command that can tell the directory in which it runs.
var asksWhere = regexp.MustCompile(`(?i)\b(pwd|getcwd|show-prefix|show-cdup)\b`)

// warnOfCommands names the commands whose words stay the same, and whose output probably does not.
func (p *planner) warnOfCommands() {
	for _, u := range p.moved() {
		for _, need := range u.Needs {
			if need.Call.Name == "run_cmd" && asksWhere.MatchString(need.What) {
				p.report(diag.Warnf("command", "A command may depend on the unit's directory",
					"%s was not run, so the move may change what it prints. Check with tfrewire verify.", need.What).At(need.Call.Range()))
			}
		}
	}
}

// brokenClimb finds a relative path that led from a file to another, and no longer does.
func (p *planner) brokenClimb(former, line string) string {
	for _, way := range climbingPath.FindAllString(line, -1) {
		target := path.Join(path.Dir(former), way)
		if p.graph.Tree.Stat(target) != tree.Missing && path.Join(path.Dir(p.move.Path(former)), way) != p.move.Path(target) {
			return way
		}
	}
	return ""
}
