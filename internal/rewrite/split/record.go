package split

import (
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/splits"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

// Again describes a split that has been made. Its plan is empty until Record has something new to say.
func Again(g *graph.Graph, made splits.Split) (*Planned, error) {
	halves := made.Units(g)
	for i, half := range made.Halves() {
		if halves[i] == nil || !halves[i].Inspected() {
			return nil, diag.Errorf("split", "A half is gone",
				"%s was split, and %s has since been removed or split again, so no rerun can catch up. "+
					"tfrewire state check says whether the old key was applied to. If it was, "+
					"import that change by hand.",
				made.Unit, half.Unit).In(made.File, 0)
		}
	}
	p := &Planned{Result: resultOf(g, made.Unit, halves), Split: made, After: g}
	p.AlreadySplit = true
	return p, nil
}

// Halves gives the two units, as the plan leaves them.
func (p *Planned) Halves() [2]*graph.Unit {
	return [2]*graph.Unit{p.After.Unit(p.Into.Unit), p.After.Unit(p.Rest.Unit)}
}

// Changes gives the files that the plan writes.
func (p *Planned) Changes() []tree.Change {
	if p.Plan.Empty() {
		return nil
	}
	return p.Plan.Steps[0].Changes
}

// Record completes the plan with what became of the states. states are the local ones that git is to track.
func (p *Planned) Record(record splits.Split, states []tree.Change) error {
	data, err := record.Encode(p.After.Tree)
	if err != nil {
		return err
	}
	d, expect := draft.New(p.After), compare.Expect{}
	for _, change := range append(slices.Clone(states), tree.Change{Path: record.File, Data: data}) {
		d.Write(change.Path, change.Data)
		expect.Files = append(expect.Files, change.Path)
	}
	title := "Record the state of " + record.Unit + " as divided again"
	if err := d.Step(draft.Message{Kind: plan.Record, Title: title}, expect); err != nil {
		return err
	}
	recorded := d.Plan()
	if p.AlreadySplit {
		p.Plan = recorded
		return nil
	}
	// A commit with the code and without its states would plan to create everything.
	for _, step := range recorded.Steps {
		isReplaced := func(change tree.Change) bool { return slices.Contains(expect.Files, change.Path) }
		changes := append(slices.DeleteFunc(slices.Clone(p.Changes()), isReplaced), step.Changes...)
		slices.SortFunc(changes, func(a, b tree.Change) int { return strings.Compare(a.Path, b.Path) })
		p.Plan.Steps[0].Changes = changes
	}
	return nil
}
