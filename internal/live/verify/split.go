package verify

import (
	"cmp"
	"context"
	"errors"
	"maps"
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
	// splits are all that the work tree records.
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
		d := &division{parts: made.Parts(c.head.graph, all), splits: all}
		isNew := func(part *graph.Unit) bool { return c.base.graph.Unit(part.Dir) == nil }
		if runnable(whole) && slices.ContainsFunc(d.parts, isNew) {
			pairs = append(pairs, &pair{base: whole, head: d.parts[0], division: d})
		}
	}
	return pairs, nil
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
	before, together := whole.changes(), map[string]planned{}
	for _, part := range p.division.parts {
		plan, err := read(v.head, part)
		if err != nil {
			return result, err
		}
		changes := plan.changes()
		maps.DeleteFunc(changes, func(address string, change planned) bool {
			_, wasThere := before[address]
			return !wasThere && change.action == actionNone && p.division.adds(address)
		})
		join(together, part, changes)
	}
	result.compareChanges(whole, together, hidden)
	return result, nil
}

// adds reports whether an address is that of an output which only carries a value from one part to another.
func (d *division) adds(address string) bool {
	output, isOutput := strings.CutPrefix(address, "output.")
	return isOutput && slices.ContainsFunc(d.splits, func(made splits.Split) bool { return made.Adds(output) })
}

// join adds the changes of one part. What another part has too gets an address of its own, and so differs.
func join(together map[string]planned, part *graph.Unit, changes map[string]planned) {
	for address, change := range changes {
		if _, isDoubled := together[address]; isDoubled && change.action != "read" {
			address += " (again in " + part.Dir + ")"
		}
		together[address] = change
	}
}
