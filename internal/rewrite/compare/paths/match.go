package paths

import (
	"path"
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
)

// Matcher says whether a value after a move means what another meant before it.
type Matcher struct {
	Rule

	move *Move
	// base is nil where no relative path is a path.
	base baseOf
	// region is where a path to a unit of unknown name is taken to go.
	region string
	// at is zero for a matcher that holds anywhere.
	at Place
}

// Same compares two values, at any depth.
func (c Matcher) Same(was, now cty.Value) bool {
	wasText, wasString := eval.String(was)
	nowText, nowString := eval.String(now)
	switch {
	case c.Kind == Free:
		return true
	case wasString && nowString:
		return c.SameText(wasText, nowText)
	case was.IsNull() || now.IsNull():
		return was.IsNull() == now.IsNull()
	case !was.CanIterateElements() || !now.CanIterateElements():
		return was.RawEquals(now)
	case len(c.move.Paths) == 0 && was.RawEquals(now):
		// Where nothing moves, equal values mean the same, and need not be taken apart.
		return true
	case eval.IsMapping(was) != eval.IsMapping(now) || was.LengthInt() != now.LengthInt():
		return false
	}
	for left, right := was.ElementIterator(), now.ElementIterator(); left.Next() && right.Next(); {
		wasKey, wasElement := left.Element()
		nowKey, nowElement := right.Element()
		renamed := eval.IsMapping(was) && !c.sameSymbols(wasKey.AsString(), nowKey.AsString())
		if renamed || !c.Same(wasElement, nowElement) {
			return false
		}
	}
	return true
}

// SameText compares two strings.
func (c Matcher) SameText(was, now string) bool {
	switch {
	case c.Kind == Exact || len(c.move.Paths) == 0:
		return c.sameSymbols(was, now)
	case c.IsPath():
		return !c.commandDecides(was) && c.SamePath(was, now)
	case !c.mayHoldPath(was):
		return c.sameSymbols(was, now)
	}
	left, right := c.tokens(was), c.tokens(now)
	if len(left) != len(right) {
		return false
	}
	for i := range left {
		same := c.sameSymbols
		if i%2 == 1 {
			same = c.SamePath
		}
		if !same(left[i], right[i]) {
			return false
		}
	}
	return true
}

// mayHoldPath is false for a text in which no path can be affected by a move.
func (c Matcher) mayHoldPath(text string) bool {
	climbs := c.base != nil && strings.Contains(text, "..")
	startsUnknown := c.base != nil && c.Kind != Data && !eval.KnownText(text)
	return c.Kind == Words || climbs || startsUnknown || strings.Contains(text, c.move.Root())
}

var remoteAddress = regexp.MustCompile(`^([\w+-]{2,}:|[\w.-]+@|[\w-]+(\.[\w-]+)+/.*/)`)

// Target is where a path led, and where it must lead.
type Target struct {
	// Base is the directory that a relative path starts from after the move.
	Base     string
	Was, Now string
}

// Target resolves text, and gives false for one that is no path.
func (c Matcher) Target(text string) (Target, bool) {
	known, unknown := eval.Split(text)
	if known[0] == "" {
		return Target{}, false
	}
	base, relative := ".", false
	if c.base != nil {
		base, relative = c.base(text)
	}
	found := Target{Base: c.move.Path(base), Was: c.move.Before.Join(base, text)}
	switch {
	case tree.IsAbs(text):
	case !relative:
		return Target{}, false
	case c.IsPath():
		// A source may be github.com/acme/modules as well as modules/app.
		if !c.looksRelative(text) && remoteAddress.MatchString(text) {
			return Target{}, false
		}
	case !c.looksRelative(text) || len(unknown) == 0 && !c.move.mayExist(found.Was):
		// Inside a text, "../" may be anything, unless a file is there.
		return Target{}, false
	}
	found.Now = c.destination(found.Was)
	return found, true
}

// destination gives the place that a path to name must lead to after the move.
func (c Matcher) destination(name string) string {
	if c.Stay {
		return name
	}
	if c.region != "" {
		inside := tree.Rel(c.move.Hint.Environment, name)
		// "../${get_env("PRODUCER")}" names some unit of the environment, which goes into the region too.
		if first, _, _ := strings.Cut(inside, "/"); !eval.KnownText(first) {
			return path.Join(c.move.Hint.Environment, c.region, inside)
		}
	}
	return c.move.Path(name)
}

// SamePath compares two texts that are each one path, or none.
func (c Matcher) SamePath(was, now string) bool {
	was, now = strings.TrimPrefix(was, "file://"), strings.TrimPrefix(now, "file://")
	if start, found := c.StartOf(was); found {
		return c.sameBelow(start, was, now)
	}
	to, isPath := c.Target(was)
	if !isPath && c.IsPath() && c.base != nil {
		return c.sameChoices(was, now)
	}
	if !isPath {
		return c.sameSymbols(was, now)
	}
	if c.Kind == Source && !c.sameCopy(was, now, to) {
		return false
	}
	if c.Kind == Data && c.leads(was, to) {
		return c.sameSymbols(was, now)
	}
	return c.leads(now, to) && !c.move.Detours(to.Base, was, now)
}

// leads reports whether text reaches the target after the move. An ignored file is at both places then.
func (c Matcher) leads(text string, to Target) bool {
	reached := c.move.Before.Join(to.Base, text)
	leftBehind := reached == to.Was && c.move.Ignores(to.Was)
	return (c.sameSymbols(to.Now, reached) || leftBehind) && c.move.walkable(to.Base, text)
}
