package repath

import (
	"path"
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// Matcher says whether a value after a move means what another meant before it.
type Matcher struct {
	move *Move
	// base gives the directory that a relative path started from, and false if the text is no path. It may be nil.
	base func(text string) (string, bool)
	// whole takes each string as one path. Otherwise paths are found inside the text.
	whole bool
	// bare finds the relative paths that start with no dot too.
	bare bool
	// exact lets no path follow the move, and strict lets none be respelled without need.
	exact, strict bool
	// source marks the source of a unit.
	source bool
	// stay wants a path to lead to the old place.
	stay bool
	// region is where a path to a unit of unknown name is taken to go.
	region string
}

// Value matches what reaches Terraform as data, for a unit as it was.
func (m *Move) Value(u *graph.Unit) Matcher {
	return Matcher{move: m, strict: true, base: m.workDir(u, false)}
}

// PathFrom matches paths that start from a directory.
func (m *Move) PathFrom(dir string) Matcher { return Matcher{move: m, whole: true, base: fixed(dir)} }

// Unit is PathFrom for a path that names a unit.
func (m *Move) Unit(dir string) Matcher {
	matcher := m.PathFrom(dir)
	if m.Moves(dir) {
		matcher.region = m.regionOf(dir)
	} else if len(m.Regions) == 1 {
		matcher.region = m.Regions[0]
	}
	return matcher
}

// Exact matches only what is unchanged, apart from unknowns that come from the same place.
func (m *Move) Exact() Matcher { return Matcher{move: m, exact: true} }

func fixed(dir string) func(string) (string, bool) {
	return func(string) (string, bool) { return dir, true }
}

// workDir resolves a path from where Terraform runs. With a source that is a directory of the cache, from which
// only a long climb leads back to the repository; lenient then takes the unit's directory, as the author meant.
func (m *Move) workDir(u *graph.Unit, lenient bool) func(string) (string, bool) {
	if u.Source.Text == "" {
		return fixed(u.Dir)
	}
	return func(text string) (string, bool) {
		switch files, cache := m.Before, CacheDir(u); {
		case files.Stat(files.Join(cache, text)) == tree.File:
			return cache, true
		case u.Module != nil && files.Stat(files.Join(u.Dir, text)) == tree.Missing && files.Stat(files.Join(u.Module.Dir, text)) != tree.Missing:
			return "", false
		}
		return u.Dir, lenient
	}
}

// CacheDir stands for the directory in which Terragrunt runs a unit. It has the right depth, and not the right hashes.
func CacheDir(u *graph.Unit) string {
	_, subdir, _ := strings.Cut(strings.Replace(u.Source.Text, "://", ":", 1), "//")
	subdir, _, _ = strings.Cut(subdir, "?")
	return path.Join(u.Dir, tree.TerragruntCache, "unit", "source", subdir)
}

// Same compares two values, at any depth.
func (c Matcher) Same(was, now cty.Value) bool {
	wasText, wasString := eval.String(was)
	nowText, nowString := eval.String(now)
	switch {
	case wasString && nowString:
		return c.SameText(wasText, nowText)
	case was.IsNull() || now.IsNull():
		return was.IsNull() == now.IsNull()
	case !was.CanIterateElements() || !now.CanIterateElements():
		return was.RawEquals(now)
	case eval.IsMapping(was) != eval.IsMapping(now) || was.LengthInt() != now.LengthInt():
		return false
	}
	for left, right := was.ElementIterator(), now.ElementIterator(); left.Next() && right.Next(); {
		wasKey, wasElement := left.Element()
		nowKey, nowElement := right.Element()
		if eval.IsMapping(was) && wasKey.AsString() != nowKey.AsString() || !c.Same(wasElement, nowElement) {
			return false
		}
	}
	return true
}

// SameText compares two strings.
func (c Matcher) SameText(was, now string) bool {
	switch {
	case c.exact:
		return c.sameSymbols(was, now)
	case c.whole:
		return c.samePath(was, now)
	case !strings.Contains(was, c.move.root()) && !c.bare && (c.base == nil || !strings.Contains(was, "..")):
		return c.sameSymbols(was, now)
	}
	left, right := c.tokens(was), c.tokens(now)
	if len(left) != len(right) {
		return false
	}
	for i := range left {
		if i%2 == 0 && !c.sameSymbols(left[i], right[i]) || i%2 == 1 && !c.samePath(left[i], right[i]) {
			return false
		}
	}
	return true
}

var remoteAddress = regexp.MustCompile(`^([\w+-]{2,}:|[\w.-]+@|[\w-]+(\.[\w-]+)+/.*/)`)

// target is where a path led, and where it must lead.
type target struct {
	// base is the directory that a relative path starts from after the move.
	base     string
	was, now string
}

// target resolves text, and gives false for one that is no path.
func (c Matcher) target(text string) (target, bool) {
	files, base, ok := c.move.Before, ".", tree.IsAbs(text)
	known, _ := eval.Split(text)
	if len(known) == 0 || known[0] == "" {
		return target{}, false
	}
	if c.base != nil {
		dir, relative := c.base(text)
		if base = dir; !ok {
			ok = relative && (c.looksRelative(text) || c.whole && !remoteAddress.MatchString(text))
		}
	}
	found := target{base: c.move.Path(base), was: files.Join(base, text)}
	if !ok || !tree.IsAbs(text) && !c.whole && len(known) == 1 && !c.move.mayExist(found.was) {
		return target{}, false
	}
	found.now = c.move.Path(found.was)
	if below, _, _ := strings.Cut(tree.Rel(c.move.Environment, found.was), "/"); c.stay {
		found.now = found.was
	} else if c.region != "" && !eval.KnownText(below) {
		found.now = path.Join(c.move.Environment, c.region, tree.Rel(c.move.Environment, found.was))
	}
	return found, true
}

func (c Matcher) samePath(was, now string) bool {
	was, now = strings.TrimPrefix(was, "file://"), strings.TrimPrefix(now, "file://")
	to, isPath := c.target(was)
	if !isPath && c.whole && c.base != nil {
		return c.sameChoices(was, now)
	}
	if !isPath {
		return c.sameSymbols(was, now)
	}
	// Terragrunt copies what stands before the double slash of a source, so that must stay the same too.
	if top, _, split := strings.Cut(was, "//"); split && c.source {
		if nowTop, _, _ := strings.Cut(now, "//"); !c.samePath(top, nowTop) {
			return false
		}
	}
	if c.strict && c.leads(was, to) {
		return c.sameSymbols(was, now)
	}
	return c.leads(now, to)
}

// leads reports whether text reaches the target after the move. An ignored file is at both places then.
func (c Matcher) leads(text string, to target) bool {
	reached := c.move.Before.Join(to.base, text)
	return (c.sameSymbols(to.now, reached) || reached == to.was && c.move.Ignores(to.was)) && c.move.walkable(to.base, text)
}
