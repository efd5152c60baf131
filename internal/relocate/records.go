package relocate

import (
	"github.com/tfrewire/tfrewire/internal/pins"
	"github.com/tfrewire/tfrewire/internal/tree"
	"github.com/tfrewire/tfrewire/internal/typefile"
)

// record adds the moves to the environment's record.
func (p *planner) record() error {
	environment := p.move.Environment
	record, err := pins.ReadRecord(p.graph.Tree, environment)
	if err != nil {
		return err
	}
	for _, move := range p.result.Moves {
		record.Units[tree.Rel(environment, move.To)] = pins.Moved{From: tree.Rel(environment, move.From)}
	}
	change, err := record.Change(environment)
	p.added[change.Path] = change.Data
	return err
}

// followInTypes renames the units in the record of output types.
func (p *planner) followInTypes() error {
	types, err := typefile.Read(p.graph.Tree)
	if err != nil {
		return err
	}
	renamed := false
	for _, move := range p.result.Moves {
		if outputs, ok := types.Units[move.From]; ok {
			delete(types.Units, move.From)
			types.Units[move.To], renamed = outputs, true
		}
	}
	if renamed && p.graph.Tree.Tracked(typefile.Name) {
		p.edited[typefile.Name], err = types.Bytes()
	}
	return err
}
