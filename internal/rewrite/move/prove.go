package move

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
	"github.com/tfrewire/tfrewire/internal/rewrite/move/repair"
)

// proof is the planned repository, as the move leaves it and as `state move` will.
type proof struct {
	pinned, final *draft.Trial
	// differences are those of both, as the repository is now.
	differences []compare.Difference
	// writtenOut are the inputs that units state, since no repair kept them.
	writtenOut []repair.Permanent
	problems   diag.List
}

// prove tries the move. It writes out the inputs that no repair could keep, and reports what is left.
func prove(m *mapping, edits edited) (proof, error) {
	result, err := try(m, edits)
	if err != nil {
		return proof{}, err
	}
	writtenOut, warnings := keepInputs(m, edits.draft, result.differences)
	if len(writtenOut) > 0 {
		result, err = try(m, edits)
		if err != nil {
			return proof{}, err
		}
	}
	if recopy(m, edits.draft, result.pinned) {
		result, err = try(m, edits)
		if err != nil {
			return proof{}, err
		}
	}
	result.writtenOut = writtenOut
	result.problems = slices.Concat(warnings, result.explain(m))
	return result, nil
}

// units says where each moved unit has its state, with the pins and without.
func (r proof) units(m *mapping) []Unit {
	units := make([]Unit, len(m.units))
	for i, was := range m.units {
		to := m.Path(was.Dir)
		units[i] = Unit{From: was.Dir, To: to}
		if was.Stateless {
			continue
		}
		units[i].State = was.Location.String()
		if next := r.final.After.Unit(to).Location; next != r.pinned.After.Unit(to).Location {
			units[i].NextState = next.String()
		}
	}
	return units
}

// try compares the move, and then the removal of its pins, so that `state move` will find nothing in its way.
func try(m *mapping, edits edited) (proof, error) {
	pinned, err := edits.draft.Try(edits.expect)
	if err != nil {
		return proof{}, err
	}
	held, err := pins.Find(pinned.After, m.top)
	if err != nil {
		return proof{}, err
	}
	held = slices.DeleteFunc(held, func(pin pins.Pin) bool {
		return !slices.ContainsFunc(m.units, func(u *graph.Unit) bool { return m.Path(u.Dir) == pin.Unit.Dir })
	})
	later := draft.New(pinned.After)
	emit.RemovePins(later.Session, held)
	final, err := later.Try(compare.NewStateKeys(pins.Units(held)))
	if err != nil {
		return proof{}, err
	}
	result := proof{pinned: pinned, final: final, differences: slices.Clone(pinned.Differences)}
	for _, d := range final.Differences {
		result.differences = append(result.differences, beforeMove(m, d))
	}
	return result, nil
}

// beforeMove places a difference of the moved tree in the one that the user has.
func beforeMove(m *mapping, d compare.Difference) compare.Difference {
	// What changes when a pin goes reads a state key, and cannot be accepted.
	d.Value = ""
	d.Dir = m.Former(d.Dir)
	d.Where = hcl.Range{Filename: m.Former(d.Where.Filename)}
	for _, u := range m.graph.Roots {
		if d.Root != nil && u.Dir == d.Dir {
			d.Root = u
		}
	}
	return d
}

// finding is one difference, however many units meet it.
type finding struct {
	subject     compare.Subject
	what, value string
	where       hcl.Range
}

func unitsByFinding(differences []compare.Difference) map[finding][]string {
	units := map[finding][]string{}
	for _, d := range differences {
		key := finding{d.Subject, d.What, d.Value, d.Where}
		dir := cmp.Or(d.Dir, "the repository")
		if !slices.Contains(units[key], dir) {
			units[key] = append(units[key], dir)
		}
	}
	return units
}

// explain words the differences, each with its remedy.
func (r proof) explain(m *mapping) diag.List {
	var problems diag.List
	for found, dirs := range unitsByFinding(r.pinned.Followed) {
		problems = append(problems, diag.Warnf("path-follows",
			"A path that reaches Terraform follows the move",
			"In %s, %s leads to the same file by its new path. "+
				"If the path itself is stored, the next plan shows that.",
			words.Some(dirs, 1), found.what).At(found.where))
	}
	var changes []compare.Difference
	for _, d := range r.differences {
		if d.Subject != compare.OfOwner {
			changes = append(changes, d)
			continue
		}
		to := m.Path(d.Dir)
		problems = append(problems, diag.Errorf("shared-state", "Two units would share a state",
			"%s and %s would both use %s. Give each a key of its own, %s.",
			to, d.Name, r.final.After.Unit(to).Location, m.runAgain()).At(d.Where))
	}
	for found, dirs := range unitsByFinding(changes) {
		remedy := "Write it so that it does not depend on the unit's directory"
		if found.subject == compare.OfLookup {
			remedy = "Replace the lookup with tfrewire convert, or if it must stay, " +
				"give it its location in an input that does not depend on the unit's directory"
		}
		if found.value != "" && !m.wording.NoAccept {
			remedy += ", or let it change with " + words.Command("--accept", found.value)
		}
		problems = append(problems, diag.Errorf("value-changes", "The move would change a value",
			"In %s, the move would change %s, and no repair keeps it. %s, %s.",
			words.Some(dirs, 1), found.what, remedy, m.runAgain()).At(found.where))
	}
	return problems
}

// warnOfSharedStates tells of the states that moved units shared already. The move makes that no worse.
func warnOfSharedStates(m *mapping) diag.List {
	var problems diag.List
	for _, u := range m.units {
		owners := m.graph.Owners(u.Location)
		other := slices.IndexFunc(owners, func(owner *graph.Unit) bool { return owner != u })
		if other >= 0 && !u.Stateless {
			problems = append(problems, diag.Warnf("shared-state", "Two units share a state",
				"%s and %s both use %s, as they did before the move. Give each a key of its own.",
				m.Path(u.Dir), m.Path(owners[other].Dir), u.Location).In(u.Own.File.Path, 0))
		}
	}
	return problems
}
