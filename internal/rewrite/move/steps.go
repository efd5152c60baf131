package move

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

// makeSteps makes the move one commit. If git would not take some file for a rename of the right one, a
// comment goes into it in a commit before, and out of it in a commit after.
func makeSteps(m *mapping, files inventory, edits edited, proven *draft.Trial, move draft.Message) (plan.Plan, error) {
	if unclear := unclearRenames(m.graph, proven.Changes); len(unclear) > 0 {
		marked := markedMove{mapping: m, files: files, expect: edits.expect, proven: proven, unclear: unclear}
		steps, err := marked.steps(move)
		// Even a comment changes a plan, where a unit reads the file as data. History is then the lesser loss.
		if _, refused := errors.AsType[*draft.Refusal](err); !refused {
			return steps, err
		}
	}
	err := edits.draft.Record(proven, move)
	return edits.draft.Plan(), err
}

// markedMove is a proven move, some of whose files must be told apart.
type markedMove struct {
	mapping *mapping
	files   inventory
	expect  compare.Expect
	proven  *draft.Trial
	unclear []rename
}

func (s markedMove) steps(move draft.Message) (plan.Plan, error) {
	d := draft.New(s.mapping.graph)
	if err := s.mark(d); err != nil {
		return plan.Plan{}, err
	}
	if err := s.move(d, move); err != nil {
		return plan.Plan{}, err
	}
	err := s.unmark(d)
	return d.Plan(), err
}

func (s markedMove) mark(d *draft.Draft) error {
	var expect compare.Expect
	for _, r := range s.unclear {
		d.Write(r.from, withNote(r.before, renameNote(s.mapping, r)))
		expect.Files = append(expect.Files, r.from)
	}
	return d.Step(draft.Message{
		Kind:  plan.Mark,
		Title: "Mark the files of " + s.subject() + " that are about to move",
		Body: "Git finds renames by content, and these files are too small or too alike\n" +
			"for that. A comment tells them apart until they have moved.",
	}, expect)
}

func (s markedMove) move(d *draft.Draft, message draft.Message) error {
	if err := s.files.stage(d); err != nil {
		return err
	}
	for _, change := range s.proven.Changes {
		if change.Delete {
			d.Delete(change.Path)
		} else if change.Data != nil {
			d.Write(cmp.Or(change.From, change.Path), change.Data)
		}
	}
	for _, r := range s.unclear {
		d.Write(r.from, withNote(r.after, renameNote(s.mapping, r)))
	}
	return d.Step(message, s.expect)
}

func (s markedMove) unmark(d *draft.Draft) error {
	var expect compare.Expect
	for _, r := range s.unclear {
		d.Write(r.to, r.after)
		expect.Files = append(expect.Files, r.to)
	}
	_, changes, err := d.Planned()
	if err != nil {
		return err
	}
	// Without its comments the tree is the one that the proof has loaded already.
	after := s.proven.After
	trial := &draft.Trial{Result: compare.Step(d.Graph(), after, changes, expect), After: after, Changes: changes}
	return d.Record(trial, draft.Message{
		Kind:  plan.Unmark,
		Title: "Unmark the moved files of " + s.subject(),
		Body:  "The comments were only there for `git log --follow`.",
	})
}

func (s markedMove) subject() string {
	return cmp.Or(s.mapping.wording.Subject, strings.Join(s.mapping.moved(), ", "))
}

// message words the commit of the move.
func message(wording Wording, result Result) draft.Message {
	pinned := 0
	for _, u := range result.Units {
		if u.Pinned() {
			pinned++
		}
	}
	var body strings.Builder
	body.WriteString(wording.Summary + " No state moves")
	if pinned > 0 {
		fmt.Fprintf(&body, ": pins hold %s\nuntil `tfrewire state move`", words.Count(pinned, "old state key"))
	}
	body.WriteString(".\n")
	if len(result.Values.Accepted) > 0 {
		body.WriteString("\nThese values follow the move, so the next plan shows them:\n\n")
		for _, value := range result.Values.Accepted {
			fmt.Fprintf(&body, "  %s, in %s\n", value.Name, words.Some(value.Units, 2))
		}
	}
	if len(result.Ignored) > 0 {
		body.WriteString("\nUnits read these files, which git ignores. Copy yours to the new path:\n\n")
		for _, read := range result.Ignored {
			fmt.Fprintf(&body, "  %s\n", read)
		}
	}
	return draft.Message{Kind: plan.Move, Title: wording.Title, Body: strings.TrimSpace(body.String())}
}
