package verify

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/graph"
)

// pair is a unit and its former self. One is nil for a unit that appeared or disappeared.
type pair struct {
	base, head *graph.Unit
	// cachedStates are the unit's states in the checkout's .terragrunt-cache.
	cachedStates []string
}

func (p *pair) complete() bool { return p.base != nil && p.head != nil }

func (p *pair) moved() bool { return p.complete() && p.base.Dir != p.head.Dir }

func (p *pair) dir() string { return cmp.Or(p.head, p.base).Dir }

// units lists those that exist, the base's first.
func (p *pair) units() []*graph.Unit {
	return slices.DeleteFunc([]*graph.Unit{p.base, p.head}, func(u *graph.Unit) bool { return u == nil })
}

// describe gives what is known before any plan.
func (p *pair) describe() Unit {
	u := Unit{Unit: p.dir()}
	switch {
	case p.base == nil:
		u.Status, u.Detail = Added, "The base has no such unit, so there is no plan to compare. Review its plan yourself."
	case p.head == nil:
		u.Status, u.Detail = Removed, "The work tree has no such unit, so nothing manages what its state holds."
	case p.moved():
		u.MovedFrom = p.base.Dir
	}
	return u
}

// hint explains a difference by a changed location.
func (p *pair) hint() string {
	if p.base.Stateless || p.head.Stateless || p.base.Location.CouldBe(p.head.Location) {
		return ""
	}
	return fmt.Sprintf("The state was %s and is now %s. Pin the old key, or move the state.", p.base.Location, p.head.Location)
}

// clues recognise a moved unit, surest first. Each gives the names that a unit answers to.
var clues = []func(*graph.Unit) []string{
	func(u *graph.Unit) []string { return append(shortened(u.Dir), u.Dir) },
	func(u *graph.Unit) []string {
		if u.Stateless {
			return nil
		}
		return []string{u.Location.Backend + "\x00" + u.Location.Store + "\x00" + u.Location.Key}
	},
	func(u *graph.Unit) []string { return []string{path.Base(u.Dir) + "\x00" + code(u)} },
	func(u *graph.Unit) []string { return []string{string(u.Own.File.Src) + "\x00" + code(u)} },
}

// shortened gives dir less each one of the directories above it, such as a region.
func shortened(dir string) []string {
	parts := strings.Split(dir, "/")
	var dirs []string
	for i := range parts[1:] {
		dirs = append(dirs, path.Join(slices.Concat(parts[:i], parts[i+1:])...))
	}
	return dirs
}

// code names the module that a unit runs, wherever the unit is.
func code(u *graph.Unit) string {
	if u.Source.Text == "" {
		return ""
	}
	source, _, _ := strings.Cut(u.Source.Text, "?")
	if u.Inspected() && !graph.Pinned(u.ModuleDir()) {
		return u.ModuleDir()
	}
	return source
}

// pairUp matches the units of two graphs, by directory.
func pairUp(base, head *graph.Graph) []*pair {
	var pairs []*pair
	var gone, come []*graph.Unit
	for _, u := range base.Units {
		if now := head.Unit(u.Dir); runnable(u) && runnable(now) {
			pairs = append(pairs, &pair{base: u, head: now})
		} else if runnable(u) {
			gone = append(gone, u)
		}
	}
	for _, u := range head.Units {
		if runnable(u) && !runnable(base.Unit(u.Dir)) {
			come = append(come, u)
		}
	}
	for i, clue := range clues {
		for _, p := range match(gone, come, clue, i == 0) {
			pairs = append(pairs, p)
			gone = slices.DeleteFunc(gone, func(u *graph.Unit) bool { return u == p.base })
			come = slices.DeleteFunc(come, func(u *graph.Unit) bool { return u == p.head })
		}
	}
	for _, u := range gone {
		pairs = append(pairs, &pair{base: u})
	}
	for _, u := range come {
		pairs = append(pairs, &pair{head: u})
	}
	slices.SortFunc(pairs, func(a, b *pair) int { return strings.Compare(a.dir(), b.dir()) })
	return pairs
}

// runnable gives a unit that does not load the benefit of the doubt.
func runnable(u *graph.Unit) bool {
	return u != nil && (u.Runs() || u.Broken != nil)
}

// match pairs the units that share a name with each other and with no third. With byDir, the name must be the directory of one of them.
func match(gone, come []*graph.Unit, clue func(*graph.Unit) []string, byDir bool) []*pair {
	named := map[string][]*graph.Unit{}
	for _, u := range gone {
		for _, name := range clue(u) {
			named[name] = append(named[name], u)
		}
	}
	var found []*pair
	rivals := map[*graph.Unit]int{}
	for _, now := range come {
		var formers []*graph.Unit
		for _, name := range clue(now) {
			for _, former := range named[name] {
				if (!byDir || name == former.Dir || name == now.Dir) && !slices.Contains(formers, former) {
					formers, found = append(formers, former), append(found, &pair{base: former, head: now})
					rivals[former]++
					rivals[now]++
				}
			}
		}
	}
	return slices.DeleteFunc(found, func(p *pair) bool { return rivals[p.base] > 1 || rivals[p.head] > 1 })
}
