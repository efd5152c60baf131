package paths

import (
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
)

// Start is the directory that the unknown start of a path stands for, to judge by the rest of the path:
//
//	config_path = "${get_env("CHECKOUT")}/stage/vpc"
type Start struct {
	// Abs is the directory. Sure is false where the rest says too little, as "/vpc" does, or fits several.
	Abs  string
	Sure bool
}

// Resolve puts the directory in the place of the unknown that text starts with.
func (s Start) Resolve(text string) string {
	if rest, found := eval.CutSymbol(text); found {
		return s.Abs + rest
	}
	return text
}

// belowUnknown gives what follows the unknown directory that text starts with, or "".
func belowUnknown(text string) string {
	rest, found := eval.CutSymbol(text)
	if !found || !strings.HasPrefix(rest, "/") {
		return ""
	}
	return rest
}

// StartOf reports whether a path that starts with an unknown may lead into a directory that moves.
func (c Matcher) StartOf(text string) (Start, bool) {
	below := belowUnknown(text)
	if below == "" || c.Stay || c.Kind == Data || c.Kind == Exact || tree.Outside(path.Clean(below[1:])) {
		return Start{}, false
	}
	below = path.Clean(below)[1:]
	var starts []string
	sure := true
	for moved := range c.move.Paths {
		for dir := moved; dir != "."; {
			dir = path.Dir(dir)
			name := path.Join(dir, below)
			if !tree.Within(moved, name) || !c.move.Moves(name) || c.move.Moves(dir) || !c.mayName(name) {
				continue
			}
			starts = append(starts, dir)
			// "/stage/vpc" names the directory above vpc too, and "/vpc" might lie anywhere.
			sure = sure && (dir != path.Dir(moved) || dir == "." && strings.Contains(below, "/"))
		}
	}
	starts = slices.Compact(slices.Sorted(slices.Values(starts)))
	// source = "${local.modules}/vpc" names a module, and not the unit that is called after it.
	if len(starts) == 0 || !sure && (c.Kind == Source || !c.IsPath()) {
		return Start{}, false
	}
	return Start{Abs: c.move.Before.Abs(starts[0]), Sure: sure && len(starts) == 1}, true
}

// mayName reports whether something is at name that the value could be a path to.
func (c Matcher) mayName(name string) bool {
	kind := c.move.Before.Stat(name)
	// In a command, "${local.bucket}/stage/vpc" may be a prefix of objects.
	return kind == tree.File || kind == tree.Dir && c.IsPath()
}

func (c Matcher) sameBelow(start Start, was, now string) bool {
	wasRest, nowRest := belowUnknown(was), belowUnknown(now)
	sameStart := c.sameSymbols(strings.TrimSuffix(was, wasRest), strings.TrimSuffix(now, nowRest))
	return start.Sure && sameStart && c.SamePath(start.Resolve(was), start.Resolve(now))
}
