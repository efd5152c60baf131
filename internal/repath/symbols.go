package repath

import (
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/eval"
)

// sameChoices compares two paths that start with an unknown, by the relative paths among which it chooses.
func (c Matcher) sameChoices(was, now string) bool {
	wasKnown, wasUnknown := eval.Split(was)
	nowKnown, nowUnknown := eval.Split(now)
	if len(wasUnknown) == 0 || wasKnown[0] != "" || !slices.Equal(wasKnown, nowKnown) {
		return c.sameSymbols(was, now)
	}
	inside := Matcher{move: c.move, base: c.base}
	wasMeaning, nowMeaning := eval.Meaning(wasUnknown[0]), eval.Meaning(nowUnknown[0])
	if strings.Contains(wasMeaning, "\x00") || !strings.Contains(wasMeaning, `"../`) {
		return c.sameSymbols(was, now)
	}
	return inside.SameText(wasMeaning, nowMeaning) && c.sameSymbols(was[len(wasUnknown[0]):], now[len(nowUnknown[0]):])
}

// sameSymbols compares texts whose unknowns may have been worked out in different directories.
func (c Matcher) sameSymbols(was, now string) bool {
	if was == now || eval.KnownText(was) || eval.KnownText(now) {
		return was == now
	}
	wasKnown, wasUnknown := eval.Split(was)
	nowKnown, nowUnknown := eval.Split(now)
	if len(wasUnknown) != len(nowUnknown) || strings.Join(wasKnown, "\x00") != strings.Join(nowKnown, "\x00") {
		return false
	}
	for i, symbol := range wasUnknown {
		if symbol != nowUnknown[i] && !c.move.sameMeaning(symbol, nowUnknown[i]) {
			return false
		}
	}
	return true
}

// namesDir are the starts of the origins that end in a unit's directory.
var namesDir = []string{"the outputs of ", "the inputs of ", "the content of ", "the missing var file ", "the missing backend file "}

func (m *Move) sameMeaning(wasSymbol, nowSymbol string) bool {
	return m.meanings.Get([2]string{wasSymbol, nowSymbol}, func() bool {
		was, now := eval.Meaning(wasSymbol), eval.Meaning(nowSymbol)
		wasOrigin, wasIdentity, leaf := strings.Cut(was, "\x00")
		nowOrigin, nowIdentity, _ := strings.Cut(now, "\x00")
		text := Matcher{move: m}
		switch {
		case !leaf:
			return text.SameText(was, now)
		case strings.HasPrefix(wasOrigin, "the failing expression") && strings.HasPrefix(nowOrigin, "the failing expression"):
			return true
		case strings.HasPrefix(wasOrigin, "run_cmd("):
			// The origin only shows the words, and the identity holds them.
			return text.SameText(wasIdentity, nowIdentity)
		}
		for _, start := range namesDir {
			if dir, ok := strings.CutPrefix(wasOrigin, start); ok {
				return nowOrigin == start+m.Path(dir) || strings.Contains(dir, "${") && strings.HasPrefix(nowOrigin, start)
			}
		}
		if setting, dir, ok := strings.Cut(strings.TrimSuffix(wasOrigin, " leaves empty"), " that the code of "); ok {
			return nowOrigin == setting+" that the code of "+m.Path(dir)+" leaves empty"
		}
		// What Terraform computes is told apart by the directory that it runs for.
		if dir, _, _ := strings.Cut(wasIdentity, "\x00"); m.Moves(dir) {
			wasIdentity = m.Path(dir) + wasIdentity[len(dir):]
		}
		return wasOrigin == nowOrigin && text.SameText(wasIdentity, nowIdentity)
	})
}
