package verify

import (
	"fmt"
	"slices"

	"github.com/tfrewire/tfrewire/internal/model/copies"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
)

// recordedCopies gives a pair with no base for each unit that `region add` has made since the base. They are
// taken before any clue is tried, since a copy looks just like its original after a move.
func (c *change) recordedCopies(moved []*pair) ([]*pair, error) {
	head := c.head.graph
	originals, err := copies.Originals(head.Tree, head.Tree.Files("."))
	if err != nil || len(originals) == 0 {
		return nil, err
	}
	formers, err := pins.History(head.Tree)
	if err != nil {
		return nil, err
	}
	var pairs []*pair
	for _, u := range head.Units {
		// A copy may have moved since it was made.
		trail := history(formers).trail(u)
		isPaired := slices.ContainsFunc(moved, func(p *pair) bool { return p.head == u })
		if originals[trail[0]] == "" || isPaired || !runnable(u) || runnable(c.base.graph.Unit(u.Dir)) {
			continue
		}
		pairs = append(pairs, &pair{head: u, original: originals[trail[0]], fault: faultOfCopy(head, u)})
	}
	return pairs, nil
}

// faultOfCopy says what an edit has done to a copy that stops it from passing, or gives "".
func faultOfCopy(g *graph.Graph, u *graph.Unit) string {
	if u.Broken != nil {
		return fmt.Sprintf("%s cannot be read: %s.", u.Broken.File, u.Broken.Summary)
	}
	for _, owner := range g.Owners(u.Location) {
		if owner != u && !u.Stateless {
			return fmt.Sprintf("It would use the state of %s, at %s. Give it a key of its own.", owner.Dir, u.Location)
		}
	}
	return ""
}
