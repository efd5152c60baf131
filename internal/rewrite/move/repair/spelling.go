package repair

import (
	"path"
	"regexp"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
)

// spelling is a path, of which only the middle can be edited.
type spelling struct{ head, middle, tail string }

func (s spelling) String() string { return s.head + s.middle + s.tail }

// around cuts the text on both sides of middle down to what belongs to the same path.
func (c speller) around(head, middle, tail string) spelling {
	if c.IsPath() {
		return spelling{head, middle, tail}
	}
	start := strings.LastIndexAny(head, paths.NotInPath) + 1
	if at := strings.LastIndex(head, c.move.Root()); at >= 0 && at+len(c.move.Root()) >= start {
		start = at
	}
	return spelling{head[start:], middle, tail[:paths.WordEnd(tail, 0)]}
}

// respell gives the middle with which a path leads where was led. It gives false if it does already, or if none does.
func (c speller) respell(was string, now spelling) (string, bool) {
	if c.SamePath(was, now.String()) {
		return "", false
	}
	return c.spell(was, now)
}

func (c speller) spell(was string, now spelling) (string, bool) {
	if start, found := c.StartOf(was); found && start.Sure && !eval.KnownText(now.head) {
		// "${local.top}/stage/vpc" keeps its start, and is respelled below it.
		was, now.head = start.Resolve(was), start.Resolve(now.head)
	}
	to, isPath := c.Target(strings.TrimPrefix(was, "file://"))
	if !isPath {
		return "", false
	}
	from, lead := to.Base, ""
	if now.head != "" {
		if !strings.HasSuffix(now.head, "/") {
			lead = "/"
		}
		from = c.move.Before.Join(to.Base, strings.TrimPrefix(now.head, "file://"))
	}
	way := c.way(from, to, was, now.middle+now.tail)
	if lead != "" && strings.HasPrefix(way, ".//") {
		// "${get_repo_root()}//modules/app"
		lead, way = "", way[1:]
	}
	// In execute = ["../lint.sh"], a bare lint.sh would be looked for on the PATH.
	needsDot := paths.IsRelative(now.middle) || !c.IsPath() && c.Kind != paths.Words
	if now.head == "" && !paths.IsRelative(way) && needsDot {
		way = "./" + way
	}
	middle, ok := strings.CutSuffix(lead+way, now.tail)
	return middle, ok && c.SamePath(was, now.head+middle+now.tail)
}

// way leads from a directory to the target of was, with the double slash and the last slash that like has.
func (c speller) way(from string, to paths.Target, was, like string) string {
	rel := c.move.Before.Rel
	way := rel(from, to.Now)
	// In source = "../modules//app", Terragrunt copies all of modules.
	if copied, changes := c.Recopied(strings.TrimPrefix(was, "file://")); changes {
		if copied == to.Now {
			return way
		}
		return rel(from, copied) + "//" + rel(copied, to.Now)
	}
	top, subdir, split := strings.Cut(strings.TrimPrefix(was, "file://"), "//")
	if split && strings.Contains(like, "//") {
		if copied, ok := c.Target(top); ok && !tree.Outside(rel(copied.Now, to.Now)) {
			if path.Join(copied.Now, subdir) != to.Now {
				subdir = rel(copied.Now, to.Now)
			}
			return rel(from, copied.Now) + "//" + subdir
		}
	}
	if strings.HasSuffix(like, "/") {
		return way + "/"
	}
	return way
}

// speller finds the spellings of paths that a matcher accepts.
type speller struct {
	paths.Matcher
	move *paths.Move
}

// word matches what may be a path, or a piece of one.
var word = regexp.MustCompile("[^" + regexp.QuoteMeta(paths.NotInPath) + "]+")
