package draft

import (
	"maps"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
)

// Message is what the commit of a step says.
type Message struct {
	Kind        plan.Kind
	Title, Body string
}

// Trial is the step under way, loaded and compared.
type Trial struct {
	compare.Result
	// After is the repository as the step would leave it.
	After   *graph.Graph
	Changes []tree.Change
}

// Refusal is the error of a step that would change what it has not declared.
type Refusal struct {
	// Differences is never empty.
	Differences []compare.Difference
}

func (r *Refusal) Error() string { return r.Unwrap().Error() }

// Unwrap gives the message for a verb that has no better remedy.
func (r *Refusal) Unwrap() error {
	first := r.Differences[0]
	return diag.Errorf("check-failed", "The planned change did not pass its check",
		"%s. Nothing was changed. Please report this as a fault of tfrewire.", first).At(first.Where)
}

// Step proves the edits so far and records them, unless they change nothing. An error leaves the edits in place, and
// is a *Refusal where the proof fails.
func (d *Draft) Step(message Message, expect compare.Expect) error {
	trial, err := d.Try(expect)
	if err != nil {
		return err
	}
	return d.Record(trial, message)
}

// Try loads the repository with the edits so far, and compares it with the one before them. It records nothing, so
// a verb can mend what differs, and try again.
func (d *Draft) Try(expect compare.Expect) (*Trial, error) {
	files, changes, err := d.Planned()
	if err != nil {
		return nil, err
	}
	if len(changes) == 0 && len(d.copies) == 0 {
		return &Trial{After: d.graph}, nil
	}
	after, err := d.load(files, changes)
	if err != nil {
		return nil, err
	}
	return &Trial{Result: compare.Step(d.graph, after, changes, expect), After: after, Changes: changes}, nil
}

// load evaluates the planned tree, with the config that the step leaves.
func (d *Draft) load(files *tree.Tree, changes []tree.Change) (*graph.Graph, error) {
	options := d.graph.Options
	i := slices.IndexFunc(changes, func(change tree.Change) bool { return change.Path == options.ConfigPath() })
	if i < 0 {
		return d.graph.Reload(files), nil
	}
	var err error
	options.Config, err = config.Parse(changes[i].Path, changes[i].Data)
	if err != nil {
		return nil, err
	}
	return d.graph.ReloadWith(files, options), nil
}

// Record makes the latest trial a step, and begins the next. It refuses one that found a difference.
func (d *Draft) Record(trial *Trial, message Message) error {
	if len(trial.Differences) > 0 {
		return &Refusal{trial.Differences}
	}
	d.plan.Add(message.Kind, message.Title, message.Body, trial.Changes)
	for _, from := range slices.Sorted(maps.Keys(d.copies)) {
		for _, to := range d.copies[from] {
			d.plan.Copies = append(d.plan.Copies, plan.Copy{From: from, To: to})
		}
	}
	d.begin(trial.After)
	return nil
}
