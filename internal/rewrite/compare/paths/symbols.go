package paths

import (
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
)

// sameChoices compares two paths that start with an unknown, by the relative paths among which it chooses.
func (c Matcher) sameChoices(was, now string) bool {
	wasKnown, wasUnknown := eval.Split(was)
	nowKnown, nowUnknown := eval.Split(now)
	if len(wasUnknown) == 0 || wasKnown[0] != "" || !slices.Equal(wasKnown, nowKnown) {
		return c.sameSymbols(was, now)
	}
	inside := Matcher{Rule: Rule{Kind: Text}, move: c.move, base: c.base}
	wasMeaning, nowMeaning := eval.Meaning(wasUnknown[0]), eval.Meaning(nowUnknown[0])
	_, _, leaf := eval.Leaf(wasUnknown[0])
	if leaf || !strings.Contains(wasMeaning, `"../`) {
		return c.sameSymbols(was, now)
	}
	return inside.SameText(wasMeaning, nowMeaning) && c.sameSymbols(was[len(wasUnknown[0]):], now[len(nowUnknown[0]):])
}

// sameSymbols compares texts whose unknowns may have been worked out in different directories.
func (c Matcher) sameSymbols(was, now string) bool {
	if was == now || eval.KnownText(was) || eval.KnownText(now) || len(c.move.Paths) == 0 {
		return was == now
	}
	wasKnown, wasUnknown := eval.Split(was)
	nowKnown, nowUnknown := eval.Split(now)
	if len(wasUnknown) != len(nowUnknown) || strings.Join(wasKnown, "\x00") != strings.Join(nowKnown, "\x00") {
		return false
	}
	for i, symbol := range wasUnknown {
		if symbol != nowUnknown[i] && !c.sameMeaning(symbol, nowUnknown[i]) {
			return false
		}
	}
	return true
}

// question is whether a rule at a place takes two symbols for the same value.
type question struct {
	was, now string
	rule     Rule
	at       Place
}

func (c Matcher) sameMeaning(was, now string) bool {
	q := question{was: was, now: now, rule: c.Rule, at: c.at}
	return c.move.meanings.Get(q, func() bool { return c.answer(q) })
}

func (c Matcher) answer(q question) bool {
	m := c.move
	was, wasIdentity, wasLeaf := eval.Leaf(q.was)
	now, nowIdentity, nowLeaf := eval.Leaf(q.now)
	switch {
	case wasLeaf != nowLeaf || was.Kind != now.Kind:
		return false
	case !wasLeaf || was.Kind == eval.Operation:
		return c.sameStep(eval.StepOf(q.was), eval.StepOf(q.now))
	case was.Kind == eval.Failure:
		return (now.Path == was.Path || now.Path == m.Path(was.Path)) && c.sameFailure(q)
	case was.Kind == eval.Command:
		// The words must name the same files. Whether the command also looks at where it runs is for Sight to say.
		return sameIdentity(m.text(), wasIdentity, nowIdentity)
	case was.Name != now.Name:
		return false
	case was.Kind == eval.RunFunction:
		// get_working_dir() is a path below the unit.
		return sameIdentity(c.carried(), wasIdentity, nowIdentity)
	case was.Path != "":
		// The outputs of stage/vpc are those of stage/eu/vpc after it moves there.
		return now.Path == m.Path(was.Path) || !eval.KnownText(was.Path)
	}
	// What Terraform computes is told apart by the directory that it runs for.
	if len(wasIdentity) > 0 && m.Moves(wasIdentity[0]) {
		wasIdentity = slices.Concat([]string{m.Path(wasIdentity[0])}, wasIdentity[1:])
	}
	return sameIdentity(m.text(), wasIdentity, nowIdentity)
}

func sameIdentity(c Matcher, was, now []string) bool {
	return c.SameText(strings.Join(was, "\x00"), strings.Join(now, "\x00"))
}

// sameFailure reports whether an expression that cannot be evaluated offline fails for the same reason.
func (c Matcher) sameFailure(q question) bool {
	wasStep, nowStep := eval.StepOf(q.was), eval.StepOf(q.now)
	was, now := eval.Cause(q.was), eval.Cause(q.now)
	if !readsPath(wasStep.Operation) || wasStep.Operation != nowStep.Operation {
		return c.as(Exact).SameText(was, now) && c.sameStep(wasStep, nowStep)
	}
	// file("${path.module}/build/app.zip") misses a file that a build makes, and the cause names that file.
	return c.as(Exact).SameText(was, now) || c.as(Exact).SameText(word.ReplaceAllStringFunc(was, c.move.Path), now)
}
