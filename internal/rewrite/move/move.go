package move

import (
	"maps"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/move/repair"
	"github.com/tfrewire/tfrewire/internal/rewrite/references"
)

// Request says what goes where. Its paths start at the repository's root.
type Request struct {
	// Paths gives the new path of each directory. The longest match wins, so a directory that maps to itself
	// stays behind when the one above it moves.
	Paths map[string]string
	// Hint is optional. It makes the repairs of a move into regions shorter, and true of later units too.
	Hint *paths.RegionHint
	// Vacated gives the new paths of units that moved earlier, and that a dependency still names by their old ones.
	Vacated map[string]string
	// Joins is the directory in which the units join others that made the same move earlier, or "".
	Joins string
	// Left are the units of the hint's environment that stay at a flat path on purpose.
	Left []string
	// NewFiles are added by the move's commit, with the line endings of the units.
	NewFiles map[string]string
	// Rewritten gives files that no unit reads a new content, by their old paths.
	Rewritten map[string][]byte
	// Accept names the values that follow the move, such as inputs.unit. Each must be one that the move changes.
	Accept  []string
	Wording Wording
}

// Wording is what the verb calls its move.
type Wording struct {
	// Command ends each remedy, as in "and run relocate again".
	Command string
	// Title is that of the move's commit, and Summary is the first sentence of its body.
	Title, Summary string
	// Subject names what moves in the other titles, as in "Unmark the moved files of stage".
	Subject string
	// NoAccept says that the command has no --accept to offer.
	NoAccept bool
}

// Result is a proven plan, and what a person should know of it.
type Result struct {
	Plan plan.Plan
	// After is the repository as the plan leaves it, or nil where nothing moves.
	After  *graph.Graph
	Units  []Unit
	Values Values
	// Ignored are the files outside git that units read, and that move.
	Ignored []IgnoredRead
	// Mentions are the places that still name an old path.
	Mentions []Mention
	// Diagnostics holds no error.
	Diagnostics diag.List
}

// Unit is one unit that moves.
type Unit struct {
	From, To string
	// State is where its state is, before and after. It is empty for a unit that has none.
	State string
	// NextState is where `state move` will copy the state. It is empty unless a pin holds the old key.
	NextState string
}

// Pinned reports whether a pin keeps the unit on its old state key.
func (u Unit) Pinned() bool { return u.NextState != "" }

// Plan works out a move. An error is a refusal, and may be a diag.List.
func Plan(g *graph.Graph, request Request) (Result, error) {
	m, err := resolve(g, request)
	if err != nil || len(m.moved()) == 0 {
		return Result{}, err
	}
	problems := slices.Concat(checkMovable(m), checkCommands(m), checkUnknownProducers(m))
	problems = append(problems, refuseStateNames(m, request.Accept)...)
	if problems.Err() != nil {
		return Result{}, problems.Err()
	}

	files := takeInventory(m)
	// Paths follow these too, though no file does.
	maps.Copy(m.Paths, request.Vacated)
	best, err := bestAttempt(m, files, request)
	if err != nil {
		return Result{}, err
	}
	problems = slices.Concat(problems, best.problems, best.checkAccepted(m, request.Accept))
	if problems.Err() != nil {
		return Result{}, problems.Err()
	}

	edits, proven := best.edits, best.proven
	result := Result{
		After:       proven.pinned.After,
		Units:       proven.units(m),
		Values:      best.values(m),
		Ignored:     findIgnoredReads(m, files),
		Mentions:    findMentions(m, files, proven.pinned.After.Tree),
		Diagnostics: slices.Concat(problems, warnOfSharedStates(m)).Sorted(),
	}
	result.Plan, err = makeSteps(m, files, edits, proven.pinned, message(request.Wording, result))
	if err != nil || request.Joins == "" {
		return result, err
	}
	return keepSettled(m, request.Joins, result)
}

// edited is a draft with all the renames and repairs, and nothing proven.
type edited struct {
	draft    *draft.Draft
	expect   compare.Expect
	repairs  repair.Report
	problems diag.List
}

// writeDraft renames the files, and edits whatever names them. It completes m with the renamed tree.
func writeDraft(m *mapping, files inventory, request Request, options repair.Options) (edited, error) {
	d := draft.New(m.graph)
	if err := files.stage(d); err != nil {
		return edited{}, err
	}
	renamed, _, err := d.Planned()
	if err != nil {
		return edited{}, err
	}
	m.After = renamed

	var problems diag.List
	repairs := repair.Repair(m.graph, m.Move, d.Session, options)
	for _, broken := range repairs.Broken {
		problems = append(problems, diag.Errorf("path-not-repaired", "Cannot repair a path",
			"After the move, %s would lead somewhere else. "+
				"Make it start from get_repo_root() or get_parent_terragrunt_dir(), %s.",
			broken.Source, m.runAgain()).At(broken.Where))
	}
	repairCalls(m, d)
	pinInPlace(m, d)
	followInConfig(m, d)

	// No unit evaluates these files, so the proof must be told of them.
	others, warnings, err := followInOtherFiles(m, request)
	if err != nil {
		return edited{}, err
	}
	maps.Copy(others, request.Rewritten)
	for name, text := range request.NewFiles {
		others[name] = m.withLineEndings(text)
	}
	// A file that goes, such as an idle override, may have been repaired. Its removal must come after that.
	if err := d.Flush(); err != nil {
		return edited{}, err
	}
	expect := compare.Expect{Move: m.Move, Accepted: request.Accept, Files: []string{m.graph.Options.ConfigPath()}}
	for _, name := range slices.Sorted(maps.Keys(others)) {
		if others[name] == nil {
			d.Delete(name)
		} else {
			d.Write(name, others[name])
		}
		expect.Files = append(expect.Files, name, m.Path(name))
	}
	return edited{draft: d, expect: expect, repairs: repairs, problems: append(problems, warnings...)}, nil
}

// contents holds the new content of files, by their paths before the move. A nil one removes the file.
type contents map[string][]byte

// followInOtherFiles rewrites the files besides code that name what moves.
func followInOtherFiles(m *mapping, request Request) (contents, diag.List, error) {
	types, err := followInTypes(m)
	if err != nil {
		return nil, nil, err
	}
	projects, warnings, err := references.MoveAtlantis(m.Before, m.Paths)
	if err != nil {
		return nil, nil, err
	}
	record, err := recordUnits(m, request.Left)
	if err != nil {
		return nil, nil, err
	}
	overrides, err := idleOverrides(m)
	if err != nil {
		return nil, nil, err
	}
	all := followInGitignore(m)
	maps.Copy(all, overrides)
	maps.Copy(all, types)
	maps.Copy(all, projects)
	maps.Copy(all, record)
	return all, warnings, nil
}
