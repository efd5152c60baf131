package statemove

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/live/statestore"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	"github.com/tfrewire/tfrewire/internal/model/splits"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
)

// surveyOldKeys is survey, with a job for the old key of each unit that was split.
func surveyOldKeys(g *graph.Graph, options Options) ([]*job, error) {
	jobs, err := survey(g, options)
	if err != nil {
		return nil, err
	}
	all, err := splits.All(g.Tree)
	for _, made := range all {
		dirs := []string{made.Unit}
		parts := made.Parts(g, all)
		for _, part := range parts {
			dirs = append(dirs, part.Dir)
		}
		if slices.ContainsFunc(dirs, options.covers) {
			jobs = append(jobs, recordedSplit(g, &made, parts, options))
		}
	}
	return jobs, err
}

func recordedSplit(g *graph.Graph, made *splits.Split, parts []*graph.Unit, options Options) *job {
	j := &job{split: made}
	j.Row = Row{Unit: made.Unit, To: made.Into.State + " and " + made.Rest.State, Status: Current}
	j.SplitInto = []string{made.Into.Unit, made.Rest.Unit}
	if made.Source == nil {
		j.unreachable = true
		j.block(unrecorded(made).Detail)
		return j
	}
	j.From = made.Source.State
	j.copied.Workspaces = map[string]pins.Snapshot{made.Source.Workspace: made.Source.Snapshot}
	if parts == nil {
		j.unreachable = true
		j.block("A half is no unit now. If the old state has been deleted, take the entry out of " + made.File + ".")
		return j
	}
	j.unit = parts[len(parts)-1]
	if former, ok := statestore.FormerLocation(g.Tree, j.unit, made.Rest.Settings); ok {
		j.rekey = compare.Rekey{From: former}
		j.block(cmp.Or(newOwner(g, j.unit, former), newReaders(g).certain(nil, j, options)))
	}
	return j
}

func unrecorded(made *splits.Split) diag.Diagnostic {
	return diag.Errorf("splits", "The split has no states",
		"The record of %s tells of no state, so the diff of a dry run was committed. Revert that, and run split.",
		made.Unit).In(made.File, 0)
}

// oldKeyOf opens the key that a split unit had, with the Terragrunt of the rest.
func oldKeyOf(ctx context.Context, rest *statestore.Store, made *splits.Split) (*statestore.Store, error) {
	former, err := rest.Settings.Translated(made.Rest.Settings, false)
	if err != nil {
		// The half's own state has moved since, so its key no longer shows what a placeholder stands for.
		former = maps.Clone(rest.Settings)
		for name, change := range made.Rest.Settings {
			if strings.Contains(change.From, "${") {
				return nil, err
			}
			former[name] = cty.StringVal(change.From)
		}
	}
	return rest.Elsewhere(ctx, former)
}

// openDivided opens the old key, by way of the rest's.
func (t *transfer) openDivided(ctx context.Context) (rest *statestore.Store, err error) {
	rest, err = t.worker.Open(ctx, statestore.Target{Version: t.current, Unit: t.unit})
	if err != nil {
		return nil, err
	}
	t.from, err = oldKeyOf(ctx, rest, t.split)
	return rest, err
}

// readDivided requires that the halves need nothing from the old state.
func (t *transfer) readDivided(ctx context.Context) ([]pair, error) {
	rest, err := t.openDivided(ctx)
	if err != nil {
		return nil, err
	}
	recorded := t.split.Source
	source, err := t.from.Pull(ctx, recorded.Workspace)
	if err != nil || source.Vacant() {
		return nil, err
	}
	const remedy = "Run the same split again to catch up."
	if source.Snapshot().Digest != recorded.Digest {
		return nil, statusError{Stale, fmt.Sprintf("The old key%s was applied to after the split "+
			"(serial %d, divided at %d). %s", in(recorded.Workspace), source.Serial, recorded.Serial, remedy)}
	}
	for i, half := range t.split.Units(t.graph) {
		// A half that was split again has a row of its own.
		if half == nil {
			continue
		}
		entry, store := t.split.Halves()[i], rest
		if half != t.unit {
			if store, err = t.worker.Open(ctx, statestore.Target{Version: t.current, Unit: half}); err != nil {
				return nil, err
			}
		}
		held, err := store.Pull(ctx, recorded.Workspace)
		if err != nil {
			return nil, err
		}
		if held.Vacant() && held.ShareDigest(source.Lineage, t.split.Adds) != entry.Digest {
			return nil, statusError{Stale, entry.Unit + " has no state, and the old key has. " + remedy}
		}
	}
	return []pair{{workspace: recorded.Workspace, source: source}}, nil
}
