package adopt

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/workcopy"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// prove writes the step. Where the proof finds a difference, the roots to blame are left, and it starts again.
func prove(g *graph.Graph, all []*adoption, options Options) (*draft.Draft, error) {
	for {
		adoptions := going(all)
		d := draft.New(g)
		if len(adoptions) == 0 {
			return d, nil
		}
		trial, err := d.Try(write(d, adoptions, options))
		if err != nil {
			return nil, err
		}
		for _, difference := range trial.Differences {
			for _, a := range culprits(adoptions, difference) {
				a.blame(difference)
			}
		}
		// A difference that no root is to blame for refuses the step.
		if len(going(all)) == len(adoptions) {
			title, body := describe(adoptions)
			return d, d.Record(trial, draft.Message{Kind: plan.Adopt, Title: title, Body: body})
		}
	}
}

func write(d *draft.Draft, adoptions []*adoption, options Options) compare.Expect {
	expect := compare.Expect{Adopted: map[string]*graph.Unit{}}
	for _, a := range adoptions {
		for _, u := range a.units {
			u.file.Write(d)
			expect.Adopted[u.run.Dir] = u.plain
		}
	}
	for _, shield := range shieldsOf(adoptions) {
		emit.Shield(d, shield)
	}
	if !options.OutsideGit && cachesShow(d.Graph().Tree, adoptions) && emit.MayEdit(d.Graph(), ignoreFile) {
		d.Write(ignoreFile, ignoringCaches(d.Graph().Tree, adoptions[0].units[0].file.Like))
		expect.Files = []string{ignoreFile}
	}
	return expect
}

// culprits gives the roots whose files cause a difference.
func culprits(adoptions []*adoption, difference compare.Difference) []*adoption {
	readsWritten := func(a *adoption) bool {
		return difference.Subject == compare.OfCode && difference.Name != "" && a.writesIn(difference.Name)
	}
	itself := func(a *adoption) bool { return a.dir == difference.Dir }
	// find_in_parent_folders() in a unit below the root would find the new file first.
	isAbove := func(a *adoption) bool {
		return slices.ContainsFunc(a.units, func(u newUnit) bool { return tree.Within(u.run.Dir, difference.Dir) })
	}
	editsIt := func(a *adoption) bool { return a.writesIn(difference.Where.Filename) }
	ignoresCaches := func(*adoption) bool { return difference.Name == ignoreFile }
	for _, test := range []func(*adoption) bool{readsWritten, itself, isAbove, editsIt, ignoresCaches} {
		found := slices.DeleteFunc(slices.Clone(adoptions), func(a *adoption) bool { return !test(a) })
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// writesIn reports whether adopting the root writes the file at name, or one below it.
func (a *adoption) writesIn(name string) bool {
	return slices.ContainsFunc(a.units, func(u newUnit) bool { return tree.Within(name, u.path()) }) ||
		slices.ContainsFunc(a.shields, func(shield workcopy.Shield) bool { return tree.Within(name, shield.File) })
}

func (a *adoption) blame(difference compare.Difference) {
	if a.left != nil {
		return
	}
	where := difference.Where
	if where.Filename == "" {
		where.Filename = a.units[0].file.Like
	}
	if difference.Subject != compare.OfOwner {
		a.left = leave(WouldChange, where, "With a unit here, something would plan differently. %s. "+
			"Make that independent of this directory's files, or write the unit by hand.", difference)
		return
	}
	if decl, declared := difference.Root.Module.Backend(); declared {
		where = decl.Block.DefRange()
	}
	a.left = leave(SharedState, where, "Its state, %s, is that of %s too, so a run of all units would apply both "+
		"to it. Give each a state of its own, or delete the one that is stale.",
		difference.Root.Location, difference.Name)
}
