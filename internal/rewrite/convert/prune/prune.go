package prune

import (
	"maps"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

// Result is what pruning did.
type Result struct {
	// Removed counts the variables, locals and data sources that modules lose.
	Removed int
	// Notes explain each unused one that stays.
	Notes diag.List
}

// maxTries bounds the proofs of one run.
const maxTries = 10

// Step adds to a draft the step that removes those of the candidates that nothing reads, and what only they used.
func Step(d *draft.Draft, candidates []Declaration) (Result, error) {
	if len(candidates) == 0 {
		return Result{}, nil
	}
	repo := survey(d.Graph())
	for tries := 1; ; tries++ {
		found := repo.settle(candidates)
		// A draft cannot take an edit back, so each try has its own.
		scratch := draft.New(d.Graph())
		expect, err := found.write(scratch)
		if err != nil {
			return Result{}, err
		}
		trial, err := scratch.Try(expect)
		if err != nil {
			return Result{}, err
		}
		if len(trial.Differences) == 0 {
			result := found.result()
			return result, d.Record(trial, draft.Message{
				Kind:  plan.Prune,
				Title: "Remove " + words.Count(result.Removed, "declaration") + " that only lookups used",
				Body:  "The arguments, inputs and other values that set them go too.",
			})
		}
		known := len(repo.refused)
		for _, difference := range trial.Differences {
			repo.refused[difference.Dir] = difference.String()
		}
		if first := trial.Differences[0]; len(repo.refused) == known || tries == maxTries {
			warning := diag.Warnf("not-pruned", "Nothing was pruned",
				"%s. Remove the unused variables by hand.", first).At(first.Where)
			return Result{Notes: diag.List{warning}}, nil
		}
	}
}

func (s *search) result() Result {
	var result Result
	for dead := range s.dead {
		if dead.kind() != "module" {
			result.Removed++
		}
	}
	for _, stays := range slices.SortedFunc(maps.Keys(s.stays), Declaration.compare) {
		note := diag.Warnf("not-pruned", "Something that only lookups used stays",
			"%s is unused, but %s. Remove it by hand, if nothing needs it.", stays.Address, s.stays[stays])
		result.Notes = append(result.Notes, note.With(diag.Note).At(s.placesOf(stays)[0].where))
	}
	return result
}
