package move

import (
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/move/repair"
)

// attempt is one way of repairing a move, and its proof.
type attempt struct {
	edits  edited
	proven proof
	// problems are those of the edits, and of the proof if the edits got that far.
	problems diag.List
}

// bestAttempt pins the keys that are made of their units' paths. Where that leaves a key kept for good, or not kept at
// all, it pins every key, whatever builds it, provided that the new keys are fit to move to.
func bestAttempt(m *mapping, files inventory, request Request) (attempt, error) {
	options := repair.Options{Accepted: request.Accept}
	plain, err := makeAttempt(m, files, request, options)
	if err != nil || !plain.leavesKeys() {
		return plain, err
	}
	options.PinAnyKey = true
	eager, err := makeAttempt(m, files, request, options)
	if err != nil || eager.problems.Err() != nil || slices.ContainsFunc(eager.proven.units(m), losesName) {
		return plain, err
	}
	return eager, nil
}

func makeAttempt(m *mapping, files inventory, request Request, options repair.Options) (attempt, error) {
	edits, err := writeDraft(m, files, request, options)
	if err != nil {
		return attempt{}, err
	}
	made := attempt{edits: edits, problems: slices.Concat(files.problems, edits.problems)}
	if made.problems.Err() != nil {
		return made, nil
	}
	made.proven, err = prove(m, edits)
	made.problems = append(made.problems, made.proven.problems...)
	return made, err
}

// leavesKeys reports whether some state key that the move would change has no pin.
func (a attempt) leavesKeys() bool {
	return slices.ContainsFunc(a.edits.repairs.Permanent, func(p repair.Permanent) bool { return p.IsKey }) ||
		slices.ContainsFunc(a.proven.differences, func(d compare.Difference) bool { return d.Subject == compare.OfState })
}

// losesName reports whether a unit's new key would lack a name that its old key has, and its path still has. Such a
// key no longer tells units apart. With
//
//	key = "${basename(dirname(get_terragrunt_dir()))}/${basename(get_terragrunt_dir())}"
//
// stage/app would become us-east-1/app, and so would prod/app.
func losesName(u Unit) bool {
	return u.Pinned() && slices.ContainsFunc(strings.Split(u.From, "/"), func(name string) bool {
		stays := slices.Contains(strings.Split(u.To, "/"), name)
		renamed := strings.Count(u.From, name) > strings.Count(u.To, name)
		return stays && !renamed && strings.Count(u.NextState, name) < strings.Count(u.State, name)
	})
}
