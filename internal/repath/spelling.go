package repath

import (
	"path"
	"strings"

	"github.com/tfrewire/tfrewire/internal/tree"
)

// spelling is a path, of which only the middle can be edited.
type spelling struct{ head, middle, tail string }

func (s spelling) String() string { return s.head + s.middle + s.tail }

// around cuts the text on both sides of middle down to what belongs to the same path.
func (c Matcher) around(head, middle, tail string) spelling {
	if c.whole {
		return spelling{head, middle, tail}
	}
	start := strings.LastIndexAny(head, notInPath) + 1
	if at := strings.LastIndex(head, c.move.root()); at >= 0 && at+len(c.move.root()) >= start {
		start = at
	}
	return spelling{head[start:], middle, tail[:wordEnd(tail, 0)]}
}

// respell gives the middle with which a path leads where was led. It gives false if it does already, or if none does.
func (c Matcher) respell(was string, now spelling) (string, bool) {
	if c.samePath(was, now.String()) {
		return "", false
	}
	return c.spell(was, now)
}

func (c Matcher) spell(was string, now spelling) (string, bool) {
	to, isPath := c.target(strings.TrimPrefix(was, "file://"))
	if !isPath {
		return "", false
	}
	from, lead := to.base, ""
	if now.head != "" {
		if !strings.HasSuffix(now.head, "/") {
			lead = "/"
		}
		from = c.move.Before.Join(to.base, strings.TrimPrefix(now.head, "file://"))
	}
	way := c.way(from, to, was, now.middle+now.tail)
	if now.head == "" && !isRelative(way) && (isRelative(now.middle) || !c.whole && !c.bare) {
		way = "./" + way
	}
	middle, ok := strings.CutSuffix(lead+way, now.tail)
	return middle, ok && c.samePath(was, now.head+middle+now.tail)
}

// way leads from a directory to the target of was, with the double slash and the last slash that like has.
func (c Matcher) way(from string, to target, was, like string) string {
	rel := func(dir, name string) string { return tree.Rel(c.move.Before.Abs(dir), c.move.Before.Abs(name)) }
	way := rel(from, to.now)
	if top, subdir, split := strings.Cut(strings.TrimPrefix(was, "file://"), "//"); split && strings.Contains(like, "//") {
		if copied, ok := c.target(top); ok && !tree.Outside(rel(copied.now, to.now)) {
			if path.Join(copied.now, subdir) != to.now {
				subdir = rel(copied.now, to.now)
			}
			return rel(from, copied.now) + "//" + subdir
		}
	}
	if strings.HasSuffix(like, "/") {
		return way + "/"
	}
	return way
}
