package statemove

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/live/statestore"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/splits"
)

// Splitter writes the code of a split, from what the state and a plan tell.
type Splitter interface {
	// Probes takes what statestore.Document.Providers gives, and gives the expressions whose values Write needs.
	Probes(providers map[string][]string) ([]string, error)
	Write(ctx context.Context, values map[string]cty.Value) (Halves, error)
}

// Halves is the code of a split.
type Halves struct {
	// Changes lead from the work tree to After.
	Changes []tree.Change
	After   *graph.Graph
	Split   splits.Split
	Units   [2]*graph.Unit
	// Readers are the directories of the units that depend on a half.
	Readers []string
	// Outputs holds the values of the outputs that cross.
	Outputs map[string]cty.Value
}

// Divided is what became of a state.
type Divided struct {
	// Record is the split's entry, with the states.
	Record splits.Split
	// Files are the local states that the commit must hold.
	Files []tree.Change
	// Unclean lists the units that would not plan clean with the new states. With any, nothing may be committed.
	Unclean     []Unclean
	Diagnostics diag.List
}

// Unclean is a unit whose plan fails, or has changes.
type Unclean struct {
	Unit   string `json:"unit"`
	Detail string `json:"detail"`
}

// Unreachable is the code of the error of a tool, as opposed to a refusal.
const Unreachable = "state"

// division is the work on the three keys of a split.
type division struct {
	*session
	Halves
	Divided
	workspace string
	from      *statestore.Store
	source    statestore.Document
	// again says that the record has the split already, and wrote that this run has pushed a state.
	again, wrote bool
}

// Divide gives each half of a unit its part of the state, and plans both and their readers. The old key is only read.
// A dry run writes no state, and plans the whole unit alone.
func Divide(
	ctx context.Context, g *graph.Graph, options Options, whole *graph.Unit, splitter Splitter, dryRun bool,
) (Divided, error) {
	d := &division{}
	err := d.run(ctx, g, options, whole.Dir, func(ctx context.Context, worker *statestore.Worker) (bool, error) {
		if err := d.readWhole(ctx, worker, whole); err != nil {
			return false, err
		}
		if err := d.writeCode(ctx, whole, splitter); err != nil {
			return false, err
		}
		d.Diagnostics = hiddenReaders(g, whole)
		return !dryRun, d.shareOut(ctx, worker, dryRun)
	})
	return d.Divided, err
}

// DivideAgain catches up with what was applied to the old key since a split.
func DivideAgain(ctx context.Context, g *graph.Graph, options Options, halves Halves, dryRun bool) (Divided, error) {
	d := &division{Halves: halves, again: true}
	d.Record = halves.Split
	if halves.Split.Source == nil {
		return d.Divided, unrecorded(&halves.Split)
	}
	d.workspace = halves.Split.Source.Workspace
	unit := halves.Split.Unit
	err := d.run(ctx, g, options, unit, func(ctx context.Context, worker *statestore.Worker) (bool, error) {
		rest, err := worker.Open(ctx, statestore.Target{Version: d.current, Unit: halves.Units[1]})
		if err != nil {
			return false, err
		}
		if d.from, err = oldKeyOf(ctx, rest, &halves.Split); err != nil {
			return false, err
		}
		if d.source, err = d.from.Pull(ctx, d.workspace); err != nil || d.source.Vacant() {
			return false, err
		}
		isAsRecorded := d.sourceIsAsRecorded()
		err = d.shareOut(ctx, worker, dryRun)
		return !dryRun && (!isAsRecorded || d.wrote), err
	})
	return d.Divided, err
}

// run lets divide reach the keys, and then proves the new states if divide says that there are any.
func (d *division) run(
	ctx context.Context, g *graph.Graph, options Options, unit string,
	divide func(context.Context, *statestore.Worker) (toProve bool, err error),
) error {
	toProve := false
	err := withSession(ctx, g, options, "Dividing the state", 2, func(s *session) error {
		d.session = s
		err := s.space.Each(ctx, 1, func(ctx context.Context, worker *statestore.Worker, _ int) (err error) {
			ctx, cancel := options.limit(ctx)
			defer cancel()
			toProve, err = divide(ctx, worker)
			return err
		})
		s.task.Step()
		if err != nil || !toProve {
			return err
		}
		return d.prove(ctx)
	})
	return refusal(unit, err)
}

// refusal words an error for a command that is about one state.
func refusal(unit string, err error) error {
	if locked, ok := errors.AsType[*statestore.LockedError](err); ok {
		return diag.Errorf("state-locked", "A state is locked", "%s", locked.Error())
	}
	_, isWorded := errors.AsType[diag.Diagnostic](err)
	_, isListed := errors.AsType[diag.List](err)
	if err == nil || isWorded || isListed || errors.Is(err, context.Canceled) {
		return err
	}
	return diag.Errorf(Unreachable, "Cannot plan the unit, or reach its state",
		"In %s: %s\n\nCheck the credentials and the backend, and run split again.",
		unit, strings.TrimSpace(err.Error()))
}

// readWhole pulls the unit's state, which must be the only one that its code manages.
func (d *division) readWhole(ctx context.Context, worker *statestore.Worker, whole *graph.Unit) error {
	target := statestore.Target{Version: d.current, Unit: whole}
	d.workspace = cmp.Or(target.Workspace(d.options.Env), backend.DefaultWorkspace)
	var err error
	if d.from, err = worker.Open(ctx, target); err != nil {
		return err
	}
	// The other workspaces of a unit that chooses its own are those of other units.
	if whole.OwnEnvironment("plan")["TF_WORKSPACE"] == "" {
		if err := d.requireOneWorkspace(ctx, whole); err != nil {
			return err
		}
	}
	if err := d.from.RequireUnlocked(ctx, d.workspace); err != nil {
		return err
	}
	d.source, err = d.from.Pull(ctx, d.workspace)
	switch {
	case err != nil:
		return err
	case d.source.Vacant():
		return diag.Errorf("split-unclean", "The unit has no state",
			"%s holds nothing%s, so no plan can tell the types of what crosses. Apply %s, and run split again.",
			d.from.Location, in(d.workspace), whole.Dir)
	case d.source.Retired:
		return diag.Errorf("split-unclean", "The unit's state is retired",
			"Its resources are in other states. If you went back, run tfrewire state retire --undo where the split is.")
	}
	return nil
}

func (d *division) requireOneWorkspace(ctx context.Context, whole *graph.Unit) error {
	names, err := d.from.Workspaces(ctx)
	if err != nil {
		return err
	}
	for _, name := range names {
		if name == d.workspace || d.from.Hosted() && len(names) == 1 {
			continue
		}
		other, err := d.from.Pull(ctx, name)
		if err != nil {
			return err
		}
		if !other.Blank() {
			return diag.Errorf("split", "The unit has several states",
				"%s also has one in the workspace %s, which would be left without its code. "+
					"Give each workspace a unit of its own, which sets TF_WORKSPACE, and split each.", whole.Dir, name)
		}
	}
	return nil
}

// writeCode requires a clean plan, and has the code written for the values that it gives.
func (d *division) writeCode(ctx context.Context, whole *graph.Unit, splitter Splitter) error {
	probes, err := splitter.Probes(d.source.Providers())
	if err != nil {
		return err
	}
	planned, err := d.from.Plan(ctx, d.workspace, probes)
	if err != nil {
		return err
	}
	if len(planned.Pending) > 0 {
		return diag.Errorf("split-unclean", "The unit does not plan clean",
			"%s would change:\n\n%s\nApply that or take it back, and run split again.",
			whole.Dir, words.Listed(words.First(planned.Pending, 20)))
	}
	if d.Halves, err = splitter.Write(ctx, planned.Values); err != nil {
		return err
	}
	d.Record = d.Split
	d.Record.Source = &splits.Source{State: whole.Location.String(), Workspace: d.workspace}
	was := statestore.Evaluated(d.graph.Tree, whole)
	for i, half := range d.Record.Halves() {
		half.State = d.Units[i].Location.String()
		half.Settings = was.ChangesTo(statestore.Evaluated(d.graph.Tree, d.Units[i]))
	}
	return nil
}

// hiddenReaders warns of what may go on reading the old key.
func hiddenReaders(g *graph.Graph, whole *graph.Unit) diag.List {
	detail := "The old key keeps its last state, so whatever reads it from outside this repository goes stale " +
		"without an error. Point that at the half that has the output."
	if names := newReaders(g).mayRead(whole.Location); len(names) > 0 {
		detail += " Check these too: " + few(names) + "."
	}
	return diag.List{diag.Warnf("other-repositories", "Other readers cannot be seen", "%s", detail)}
}

// prove plans both halves and their readers, from a fresh copy of what would be committed.
func (d *division) prove(ctx context.Context) error {
	version, err := d.space.Version(slices.Concat(d.Changes, d.Files))
	if err != nil {
		return err
	}
	units := d.Units[:]
	for _, dir := range d.Readers {
		units = append(units, d.After.Unit(dir))
	}
	details := make([]string, len(units))
	err = d.space.Each(ctx, len(units), func(ctx context.Context, worker *statestore.Worker, i int) error {
		ctx, cancel := d.options.limit(ctx)
		defer cancel()
		pending, err := worker.Pending(ctx, statestore.Target{Version: version, Unit: units[i]})
		if err != nil {
			details[i] = d.withoutSecrets(err.Error())
		} else if len(pending) > 0 {
			details[i] = "It would change " + words.Some(pending, 10) + "."
		}
		return nil
	})
	for i, detail := range details {
		if detail != "" {
			d.Unclean = append(d.Unclean, Unclean{Unit: units[i].Dir, Detail: detail})
		}
	}
	return err
}

// withoutSecrets takes the sensitive values that cross out of a message. An input has no mark to hide it.
func (d *division) withoutSecrets(text string) string {
	for _, output := range d.Outputs {
		value, marks := output.UnmarkDeep()
		for _, secret := range eval.StringsIn(value) {
			if len(marks) > 0 && secret != "" {
				text = strings.ReplaceAll(text, secret, "(sensitive)")
			}
		}
	}
	return text
}
