package check

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	"github.com/tfrewire/tfrewire/internal/rewrite/move/mend"
	"github.com/tfrewire/tfrewire/internal/rewrite/relocate"
)

// moves reports what merges have broken after a move. It plans the repair, so that a command which it names works.
func (c *checker) moves() {
	// Both fail only on a record that cannot be read, which movedStates reports.
	mended, _ := mend.All(c.graph, mend.Options{WentTo: c.options.WentTo})
	stragglers, _ := relocate.Stragglers(c.graph)
	c.movedStates(mended.Pins, stragglers)

	commands := map[string]string{}
	for _, late := range stragglers {
		commands[late.Unit.Dir] = late.Command
		isStale := slices.ContainsFunc(slices.Concat(mended.Paths, mended.Left), func(p mend.Path) bool {
			return p.Owner == late.Unit.Dir
		})
		if isStale || !late.MayBeMeant {
			c.straggler(late)
		}
	}
	for _, p := range mended.Paths {
		c.oldPath(p, rerun(cmp.Or(commands[p.Owner], commandFor(p.Move, stragglers))))
	}
	for _, p := range mended.Left {
		if command := commands[p.Owner]; command != "" {
			c.oldPath(p, rerun(command))
		} else {
			c.oldPath(p, "Correct the path: no edit of it suits every unit that reads it.")
		}
	}
}

// commandFor gives the rerun of a move, with the region that relocate would ask for.
func commandFor(move mend.Move, stragglers []relocate.Straggler) string {
	for _, late := range stragglers {
		if late.Guessed && late.Environment == move.Environment {
			return late.Command
		}
	}
	return move.Command()
}

func rerun(command string) string { return "Run `" + command + "` in the repository's root." }

func (c *checker) straggler(late relocate.Straggler) {
	remedy := rerun(late.Command)
	if late.Guessed {
		remedy += " Nothing tells the unit's region, so name another if that is not the one."
	}
	c.addUnit(late.Unit, "", diag.Errorf(Straggler, "A unit was not relocated with its environment",
		"%s has been relocated, and %s is not in a region. The move keeps its state key. %s "+
			"If it is to stay, accept it in the baseline.", late.Environment, late.Unit.Dir, remedy))
}

// oldPath adds the remedy to the finding of a path that leads nowhere, or makes one where Terragrunt would go on
// without the file.
func (c *checker) oldPath(p mend.Path, remedy string) {
	detail := fmt.Sprintf("It leads to %s, and was written before %s moved to %s. %s",
		p.Old, p.Move.From, p.Move.To, remedy)
	for i := range c.all {
		finding := &c.all[i]
		if finding.Code == DanglingPath && finding.Owner == p.Owner && finding.Subject == p.Subject {
			finding.Detail, finding.absent = detail, nil
			return
		}
	}
	message := diag.Errorf(DanglingPath, "Dangling path in "+p.Subject, "%s", detail).At(p.Where)
	if u := c.graph.Unit(p.Owner); u != nil {
		c.addUnit(u, p.Subject, message)
	} else {
		c.addCode(p.Owner, p.Subject, message)
	}
}

// movedStates reports each moved unit that is no longer on its state. restorable are the pins that a rerun puts back.
func (c *checker) movedStates(restorable []mend.Pin, stragglers []relocate.Straggler) {
	strays, err := pins.Astray(c.graph)
	// A record that a merge left in conflict.
	if unreadable, ok := errors.AsType[diag.Diagnostic](err); ok {
		unreadable.Code = ParseError
		c.addCode(unreadable.File, "", unreadable)
	}
	for _, stray := range strays {
		if stray.Unit.Excluded {
			continue
		}
		remedy := remedyFor(stray)
		if i := slices.IndexFunc(restorable, func(pin mend.Pin) bool { return pin.Unit == stray.Unit.Dir }); i >= 0 {
			remedy = "A merge may have lost its pin. " + rerun(commandFor(restorable[i].Move, stragglers)) +
				" If you moved the state yourself, take the unit out of the record."
		}
		message := diag.Errorf(MovedState, "A moved unit is not on its state", "%s %s", stray.Cause(), remedy)
		c.addUnit(stray.Unit, "", message.At(stray.Unread))
	}
}

func remedyFor(stray pins.Stray) string {
	if stray.Unread.Filename != "" {
		return "A merge has dropped the lookup of this table from the key. " +
			"Restore it from the commit that moved the unit, which `git log " + stray.Record + "` shows."
	}
	return "Restore its key or its pin from git. If you moved the state yourself, or copied " +
		path.Dir(stray.Record) + " from another environment, take the unit out of the record."
}
