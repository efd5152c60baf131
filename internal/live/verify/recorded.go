package verify

import (
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
)

func isRecord(name string) bool { return path.Base(name) == pins.RecordFile }

// history gives the former directories of each unit that has moved, oldest first.
type history map[string][]string

// trail lists every directory that a unit has had, and last the one that it has.
func (h history) trail(u *graph.Unit) []string { return append(slices.Clone(h[u.Dir]), u.Dir) }

func trailKey(dirs []string) string { return strings.Join(dirs, "\x00") }

// recordedMoves pairs the units that the records of moves list. A directory alone is no proof of which unit is
// which: after `mv a b` and `mv c a`, both sides have an a.
func (c *change) recordedMoves() ([]*pair, error) {
	if !slices.ContainsFunc(c.paths, isRecord) {
		return nil, nil
	}
	now, err := pins.History(c.head.graph.Tree)
	if err != nil {
		return nil, err
	}
	// The change may be the one that repairs a record, so the base's need not be readable.
	before, _ := pins.History(c.base.graph.Tree)
	return pairByHistory(c.base.graph, c.head.graph, before, now), nil
}

func pairByHistory(base, head *graph.Graph, before, now history) []*pair {
	left := runnableUnits(base, head)
	pairs := left.take(continuedTrails(left, before, now))
	// A trail may have started anew since the base, from the directory that the base has.
	pairs = append(pairs, left.takeBy(
		func(was *graph.Unit) []string { return []string{was.Dir} },
		func(is *graph.Unit) []string { return now[is.Dir] })...)
	// A unit that went back to where it came from has no entry any more.
	return append(pairs, left.takeBy(
		func(was *graph.Unit) []string { return before[was.Dir] },
		func(is *graph.Unit) []string {
			if base.Unit(is.Dir) != nil {
				return nil
			}
			return []string{is.Dir}
		})...)
}

// continuedTrails pairs each unit that has moved with the one at the base that has the longest start of its trail.
func continuedTrails(left unpaired, before, now history) []*pair {
	free := map[string]*graph.Unit{}
	for _, u := range left.gone {
		free[trailKey(before.trail(u))] = u
	}
	var pairs []*pair
	for _, u := range left.come {
		if len(now[u.Dir]) == 0 {
			continue
		}
		for trail := now.trail(u); len(trail) > 0; trail = trail[:len(trail)-1] {
			if former := free[trailKey(trail)]; former != nil {
				pairs = append(pairs, &pair{base: former, head: u})
				break
			}
		}
	}
	// After `mv a b`, a new unit in a and `mv a c`, both b and c came from a. The record cannot say which was first.
	claims := map[*graph.Unit]int{}
	for _, p := range pairs {
		claims[p.base]++
	}
	return slices.DeleteFunc(pairs, func(p *pair) bool { return claims[p.base] > 1 })
}
