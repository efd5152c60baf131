package statemove

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// repointing is a proven edit that makes a block read the new keys.
type repointing struct {
	keyEdit
	// module and block name the block.
	module, block string
	// units are those whose states it reads. The edit is right only if all of them move.
	units []string
}

// repointer finds the edits for the lookups of old keys.
type repointer struct {
	graph *graph.Graph
	// jobs are those whose states may move, or have.
	jobs    []*job
	byBlock map[hcl.Range]*repointing
}

// repointLookups gives each job the edits that its readers need, or blocks it.
func repointLookups(g *graph.Graph, jobs []*job) {
	open := where(jobs, func(j *job) bool { return j.Status == Ready || j.Status == Current })
	r := repointer{graph: g, jobs: open, byBlock: map[hcl.Range]*repointing{}}
	for _, j := range open {
		for _, lookup := range j.readers {
			edit, why := r.editFor(j, lookup)
			if edit == nil {
				j.block(fmt.Sprintf("The old key is read by %s, whose key cannot be edited: %s. "+
					"Run tfrewire convert, or point the lookup at %s by hand.", describe(lookup), why, j.To))
				break
			}
			j.repointings = append(j.repointings, edit)
		}
	}
}

// editFor gives the edit of a lookup's block, or else says why there is none.
func (r repointer) editFor(j *job, lookup *graph.Lookup) (*repointing, string) {
	block, code := lookup.Reach.Block, lookup.Reach.Instance.Module
	if known := r.byBlock[block.Range()]; known != nil {
		return known, ""
	}
	if !lookup.Location.Same(j.rekey.From) {
		return nil, "it is not known offline"
	}
	why := "the part that changes is not written in the block, or in a local that only the block reads"
	for _, edit := range keyEdits(code, block, j.rekey) {
		if !emit.MayEdit(r.graph, edit.where.Filename) {
			why = edit.where.Filename + " is generated, excluded or another repository's"
			continue
		}
		made := &repointing{keyEdit: edit, module: code.Dir, block: block.Name}
		d, expect := draft.New(r.graph), compare.Expect{}
		repoint(d, &expect, r.jobs, []*repointing{made})
		trial, err := d.Try(expect)
		if err != nil {
			return nil, err.Error()
		}
		units, disturbed := r.effects(trial.After)
		switch {
		case !slices.Contains(units, j.Unit):
		case disturbed != nil:
			why = "it also serves " + describe(disturbed) + ", which must go on reading " + disturbed.Location.String()
		case len(trial.Differences) > 0:
			why = trial.Differences[0].String()
		default:
			made.units = units
			r.byBlock[block.Range()] = made
			return made, ""
		}
	}
	return nil, why
}

// effects lists the units whose lookups an edit takes to their new keys, and finds a lookup that it takes anywhere
// else. Unlike the comparer, it looks at the examples that nothing runs too.
func (r repointer) effects(after *graph.Graph) (units []string, disturbed *graph.Lookup) {
	locations := map[[2]string]backend.Location{}
	for _, u := range after.Roots {
		for lookup := range u.AllLookups() {
			locations[[2]string{u.Dir, lookup.Address()}] = lookup.Location
		}
	}
	for _, u := range r.graph.Roots {
		for lookup := range u.AllLookups() {
			now := locations[[2]string{u.Dir, lookup.Address()}]
			if now == lookup.Location || lookup.Reach.Converted {
				continue
			}
			i := slices.IndexFunc(r.jobs, func(j *job) bool { return j.rekey.Takes(lookup.Location, now) })
			if i < 0 {
				disturbed = lookup
			} else {
				units = append(units, r.jobs[i].Unit)
			}
		}
	}
	return units, disturbed
}

// repointingsOf lists the edits that the commit holds, each once.
func repointingsOf(jobs []*job) []*repointing {
	var all []*repointing
	for _, j := range where(jobs, (*job).atNewKey) {
		for _, edit := range j.repointings {
			if !slices.Contains(all, edit) {
				all = append(all, edit)
			}
		}
	}
	return all
}

// repoint makes the edits, and declares them.
func repoint(d *draft.Draft, expect *compare.Expect, jobs []*job, edits []*repointing) {
	if len(edits) == 0 {
		return
	}
	expect.Code = compare.Code{}
	for _, edit := range edits {
		d.File(edit.where.Filename).Replace(edit.where, edit.text)
		expect.Code.Add(edit.module, compare.Lookup(edit.block))
		if edit.local != "" {
			expect.Code.Add(edit.module, compare.Local(edit.local))
		}
	}
	for _, j := range jobs {
		expect.Rekeyed = append(expect.Rekeyed, j.rekey)
	}
}
