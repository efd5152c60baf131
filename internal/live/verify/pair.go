package verify

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/roots"
	"github.com/tfrewire/tfrewire/internal/model/source"
)

// pair is a unit and its former self. One is nil for a unit that appeared or disappeared.
type pair struct {
	base, head *graph.Unit
	// cachedStates are the unit's states in the checkout's .terragrunt-cache.
	cachedStates []string
	// original is the unit that `region add` made head from, and fault what keeps that copy from passing.
	original, fault string
	// division is set for a unit that was split.
	division *division
	// run is set for an adopted unit. Its base is then the plain root, as that run has it.
	run *roots.Run
	// unexplained says why a new unit cannot be compared with its plain root, or is nil.
	unexplained *roots.Unexplained
}

// formerDir is the directory that the unit had at the base, or was adopted in.
func (p *pair) formerDir() string {
	if p.run != nil {
		return p.run.Dir
	}
	return p.base.Dir
}

func (p *pair) complete() bool { return p.base != nil && p.head != nil }

func (p *pair) moved() bool { return p.complete() && p.formerDir() != p.head.Dir }

func (p *pair) dir() string {
	if p.division != nil {
		return p.base.Dir
	}
	return cmp.Or(p.head, p.base).Dir
}

// units lists those that exist, the base's first.
func (p *pair) units() []*graph.Unit {
	if p.division != nil {
		return append([]*graph.Unit{p.base}, p.division.parts...)
	}
	return slices.DeleteFunc([]*graph.Unit{p.base, p.head}, func(u *graph.Unit) bool { return u == nil })
}

// describe gives what is known before any plan.
func (p *pair) describe() Unit {
	u := Unit{Unit: p.dir()}
	switch {
	case p.fault != "":
		u.Status, u.CopiedFrom, u.Detail = Failed, p.original, p.fault
	case p.division != nil:
		u.SplitInto = p.division.dirs()
	case p.original != "":
		u.Status, u.CopiedFrom = Copied, p.original
	case p.unexplained != nil:
		u.Status = Added
		u.Detail = "At the base this is a plain root, and it is not known how it is run. " +
			p.unexplained.Cause + " " + p.unexplained.Remedy
	case p.run != nil:
		u.AdoptedFrom = p.run.Root
	case p.base == nil:
		u.Status = Added
		u.Detail = "The base has no such unit, so there is no plan to compare. Review its plan yourself."
	case p.head == nil:
		u.Status, u.Detail = Removed, "The work tree has no such unit, so nothing manages what its state holds."
	case p.moved():
		u.MovedFrom = p.base.Dir
	}
	return u
}

// hint explains a difference by a changed location.
func (p *pair) hint() string {
	if p.division != nil {
		return "If the old key was applied to since the split, run the same split again."
	}
	if p.base.Stateless || p.head.Stateless || p.base.Location.CouldBe(p.head.Location) {
		return ""
	}
	return fmt.Sprintf("The state was %s and is now %s. Pin the old key, or move the state.",
		p.base.Location, p.head.Location)
}

// clues recognise a unit that was moved by hand, surest first. Each gives the names that a unit answers to.
var clues = []func(*graph.Unit) []string{
	func(u *graph.Unit) []string { return append(shortened(u.Dir), u.Dir) },
	func(u *graph.Unit) []string {
		if u.Stateless {
			return nil
		}
		return []string{u.Location.Backend + "\x00" + u.Location.Store + "\x00" + u.Location.Index()}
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
	if u.Inspected() && !source.Mounted(u.ModuleDir()) {
		return u.ModuleDir()
	}
	return source.Parse(u.Source.Text).Path()
}

// unpaired holds the units of the base and of the work tree that have no partner yet.
type unpaired struct{ gone, come []*graph.Unit }

func runnableUnits(base, head *graph.Graph) unpaired {
	idle := func(u *graph.Unit) bool { return !runnable(u) }
	return unpaired{
		gone: slices.DeleteFunc(slices.Clone(base.Units), idle),
		come: slices.DeleteFunc(slices.Clone(head.Units), idle),
	}
}

// takeBy takes the units that share a name with one of the other side, and with no third.
func (u *unpaired) takeBy(before, now func(*graph.Unit) []string) []*pair {
	names := map[*graph.Unit][]string{}
	for _, gone := range u.gone {
		names[gone] = before(gone)
	}
	for _, come := range u.come {
		names[come] = now(come)
	}
	return u.take(match(u.gone, u.come, func(named *graph.Unit) []string { return names[named] }, false))
}

// take removes the units of some pairs, and gives those pairs.
func (u *unpaired) take(pairs []*pair) []*pair {
	taken := map[*graph.Unit]bool{}
	for _, p := range pairs {
		for _, unit := range p.units() {
			taken[unit] = true
		}
	}
	isTaken := func(unit *graph.Unit) bool { return taken[unit] }
	u.gone = slices.DeleteFunc(u.gone, isTaken)
	u.come = slices.DeleteFunc(u.come, isTaken)
	return pairs
}

// pairUp matches the units of two graphs: those that the records pair, then by directory, and last by clues.
func pairUp(base, head *graph.Graph, recorded []*pair) []*pair {
	left := runnableUnits(base, head)
	pairs := left.take(recorded)
	byDir := func(u *graph.Unit) []string { return []string{u.Dir} }
	pairs = append(pairs, left.takeBy(byDir, byDir)...)
	for i, clue := range clues {
		pairs = append(pairs, left.take(match(left.gone, left.come, clue, i == 0))...)
	}
	for _, u := range left.gone {
		pairs = append(pairs, &pair{base: u})
	}
	for _, u := range left.come {
		pairs = append(pairs, &pair{head: u})
	}
	slices.SortFunc(pairs, func(a, b *pair) int { return strings.Compare(a.dir(), b.dir()) })
	return pairs
}

// runnable gives a unit that does not load the benefit of the doubt.
func runnable(u *graph.Unit) bool {
	return u != nil && (u.Runs() || u.Broken != nil)
}

// match pairs the units that share a name with each other and with no third. With byDir, the name must be the
// directory of one of them.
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
