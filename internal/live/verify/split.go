package verify

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/live/scratch"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	"github.com/tfrewire/tfrewire/internal/model/splits"
)

// division is what has become of a unit that was split since the base, once or several times.
type division struct {
	parts []*graph.Unit
	// splits are the entries of the record that lead to the parts.
	splits []splits.Split
}

// recordedSplits gives a pair for each unit of the base that the work tree has in parts. Its head is the first.
func (c *change) recordedSplits() ([]*pair, error) {
	if !slices.ContainsFunc(c.paths, func(name string) bool { return path.Base(name) == splits.RecordFile }) {
		return nil, nil
	}
	all, err := splits.All(c.head.graph.Tree)
	if err != nil {
		return nil, err
	}
	// A record of moves that cannot be read is reported with the moves.
	formers, _ := pins.History(c.head.graph.Tree)
	var pairs []*pair
	for _, made := range all {
		whole := c.base.graph.Unit(made.Unit)
		for _, dir := range slices.Backward(formers[made.Unit]) {
			whole = cmp.Or(whole, c.base.graph.Unit(dir))
		}
		d := &division{}
		isNew := func(part *graph.Unit) bool { return c.base.graph.Unit(part.Dir) == nil }
		if runnable(whole) && d.follow(c.head.graph, made, all) && slices.ContainsFunc(d.parts, isNew) {
			pairs = append(pairs, &pair{base: whole, head: d.parts[0], division: d})
		}
	}
	return pairs, nil
}

// follow adds the halves of a split, or their own halves. It reports false if one is gone.
func (d *division) follow(g *graph.Graph, made splits.Split, all []splits.Split) bool {
	isFollowed := func(other splits.Split) bool { return other.Unit == made.Unit }
	if slices.ContainsFunc(d.splits, isFollowed) {
		return false
	}
	d.splits = append(d.splits, made)
	for i, half := range made.Units(g) {
		again := slices.IndexFunc(all, func(other splits.Split) bool { return other.Unit == made.Halves()[i].Unit })
		switch {
		case runnable(half):
			d.parts = append(d.parts, half)
		case again < 0 || !d.follow(g, all[again], all):
			return false
		}
	}
	return true
}

func (d *division) dirs() []string {
	var dirs []string
	for _, part := range d.parts {
		dirs = append(dirs, part.Dir)
	}
	return dirs
}

// compareParts holds the plan of a unit to those of its parts together. They have other states, so all refresh.
func (v *verifier) compareParts(ctx context.Context, workdir *scratch.Workdir, p *pair) (Unit, error) {
	result, hidden := p.describe(), secrets{}
	if !v.Refresh {
		result.Refreshed = "the two sides have different states"
	}
	read := func(on *side, u *graph.Unit) (*document, error) {
		saved, err := v.planUnit(ctx, workdir, on, u, true)
		if failed, ok := errors.AsType[*planError](err); ok {
			return nil, &planError{on: on, cause: "in " + u.Dir + ", " + hidden.scrub(failed.cause)}
		}
		if err != nil {
			return nil, err
		}
		defer saved.remove()
		return saved.read(ctx, hidden)
	}
	whole, err := read(v.base, p.base)
	if err != nil {
		return result, err
	}
	together := map[string]planned{}
	for _, part := range p.division.parts {
		plan, err := read(v.head, part)
		if err != nil {
			return result, err
		}
		p.division.join(together, part, plan.changes())
	}
	result.compareChanges(whole, together, hidden)
	return result, nil
}

// join adds the changes of one part, less the outputs that only carry a value to another part and that stay as they are.
func (d *division) join(together map[string]planned, part *graph.Unit, changes map[string]planned) {
	for address, change := range changes {
		output, isOutput := strings.CutPrefix(address, "output.")
		isAdded := isOutput && slices.ContainsFunc(d.splits, func(made splits.Split) bool { return made.Adds(output) })
		_, isDoubled := together[address]
		switch {
		case isAdded && change.action == actionNone:
		case isDoubled && change.action != "read":
			together[address+" (again in "+part.Dir+")"] = change
		default:
			together[address] = change
		}
	}
}
