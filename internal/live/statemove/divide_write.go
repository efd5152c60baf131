package statemove

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/live/statestore"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/splits"
)

// share is one half's part of a state, and its key.
type share struct {
	unit  *graph.Unit
	entry *splits.Half
	store *statestore.Store
	// wanted is what the old state has for it, and held what its key has.
	wanted, held statestore.Document
	// stays says that the key needs nothing from the old state.
	stays bool
}

// shareOut writes each half's part to its key. Nothing is written unless both can be.
func (d *division) shareOut(ctx context.Context, worker *statestore.Worker, dryRun bool) error {
	if err := d.requireEachOnce(); err != nil {
		return err
	}
	version, err := d.space.Version(d.Changes)
	if err != nil {
		return err
	}
	var shares []*share
	for i, entry := range d.Record.Halves() {
		s := &share{unit: d.Units[i], entry: entry}
		if s.store, err = worker.Open(ctx, statestore.Target{Version: version, Unit: s.unit}); err != nil {
			return err
		}
		if err := d.judgeShare(ctx, s, shares); err != nil {
			return err
		}
		shares = append(shares, s)
	}
	source := *d.Record.Source
	if snapshot := d.source.Snapshot(); snapshot.Digest != source.Digest {
		source.Snapshot = snapshot
	}
	d.Record.Source = &source
	if dryRun {
		return nil
	}
	for _, s := range slices.DeleteFunc(shares, func(s *share) bool { return s.stays }) {
		if err := d.writeShare(ctx, s); err != nil {
			return err
		}
	}
	return d.requireSourceUnchanged(ctx)
}

// declares reports whether a unit's code has a block, as a state's Holdings name it.
func declares(u *graph.Unit, address string) bool {
	if name, isOutput := strings.CutPrefix(address, "output."); isOutput {
		return u.Module.Outputs()[name] != nil
	}
	name, isCall := strings.CutPrefix(address, "module.")
	return isCall && u.Module.Call(name) != nil || u.Module.Resources()[address] != nil
}

// requireEachOnce refuses a state with something that would be lost, or doubled.
func (d *division) requireEachOnce() error {
	strays := slices.DeleteFunc(d.source.Holdings(), func(address string) bool {
		return declares(d.Units[0], address) != declares(d.Units[1], address)
	})
	// Once the split is done, the halves' code goes its own way.
	if len(strays) == 0 || d.sourceIsAsRecorded() {
		return nil
	}
	return diag.Errorf("split-unclean", "The old state has something that no one half declares",
		"%s holds:\n\n%s\nDeclare each in either %s or %s, commit that, and run split again.",
		d.from.Location, words.Listed(words.First(strays, 20)), d.Units[0].Dir, d.Units[1].Dir)
}

// judgeShare works out a half's part, and decides whether its key may be written.
func (d *division) judgeShare(ctx context.Context, s *share, earlier []*share) error {
	others := []*statestore.Store{d.from}
	for _, other := range earlier {
		others = append(others, other.store)
	}
	for _, other := range others {
		isSame := s.store.SameKey(other) || s.store.SharesFile(other, d.workspace)
		if isSame || s.store.Location.CouldBe(other.Location) {
			return diag.Errorf("split-key", "A half would have no state key of its own",
				"%s would use %s, which may be %s. Make the key from the unit's directory, and run split again.",
				s.unit.Dir, s.store.Location, other.Location)
		}
	}
	var err error
	s.wanted, err = d.source.Part(s.entry.Unit, func(address string) bool { return declares(s.unit, address) })
	if err != nil {
		return err
	}
	if s.held, err = s.store.Pull(ctx, d.workspace); err != nil {
		return err
	}
	d.recordRealKey(s)
	wanted, held := d.digest(s.wanted), d.digest(s.held)
	switch {
	case s.held.Vacant():
		s.stays = d.again && s.wanted.Blank()
	case d.sourceIsAsRecorded() || d.again && wanted == s.entry.Digest:
		// The half may have been applied to since.
		s.stays = true
		return nil
	case !s.held.Retired && (held == wanted || held == s.entry.Digest || d.journalOf(s).Digests(d.workspace)[held]):
	case d.again:
		return diag.Errorf("state-diverged", "Both the old state and a half's have changed",
			"%s and %s were each applied to since the split, and neither was touched. "+
				"Import into the new state what only the old one has, and then delete the old one.",
			d.from.Location, s.store.Location)
	default:
		return diag.Errorf("state-occupied", "A new key holds a state",
			"%s%s holds a different state, which was left as it is. Find out whose it is, and remove it or "+
				"give %s another name.", s.store.Location, in(d.workspace), s.unit.Dir)
	}
	s.entry.Digest = wanted
	return s.store.RequireUnlocked(ctx, d.workspace)
}

// sourceIsAsRecorded reports whether an earlier run divided the very state that the old key has now.
func (d *division) sourceIsAsRecorded() bool {
	return d.again && d.source.Snapshot().Digest == d.Record.Source.Digest
}

func (d *division) digest(state statestore.Document) string {
	return state.ShareDigest(d.source.Lineage, d.Record.Adds)
}

func (d *division) journalOf(s *share) statestore.Journal {
	return statestore.JournalOf(d.options.Checkout.GitDir, s.store.Location.String())
}

// recordRealKey takes Terragrunt's values for the record, where those that are known offline would not lead back to
// the old key.
func (d *division) recordRealKey(s *share) {
	former, err := s.store.Settings.Translated(s.entry.Settings, false)
	if !d.again && (err != nil || !former.Equal(d.from.Settings)) {
		s.entry.State, s.entry.Settings = s.store.Location.String(), d.from.Settings.ChangesTo(s.store.Settings)
	}
}

// writeShare writes a half's part, with the outputs that the split adds to it.
func (d *division) writeShare(ctx context.Context, s *share) error {
	if err := s.store.KeepLike(d.from, d.workspace); err != nil {
		return err
	}
	isOthers := func(name string, _ cty.Value) bool {
		return !d.Record.Adds(name) || !declares(s.unit, "output."+name)
	}
	outputs := maps.Clone(d.Outputs)
	addsOutputs := slices.ContainsFunc(slices.Collect(maps.Keys(s.unit.Module.Outputs())), d.Record.Adds)
	if d.again && addsOutputs {
		// The whole unit's code is gone, so the half itself must say what they have become.
		if err := d.push(ctx, s, s.wanted); err != nil {
			return err
		}
		planned, err := s.store.Plan(ctx, d.workspace, nil)
		if err != nil {
			return err
		}
		outputs = planned.Outputs
	}
	maps.DeleteFunc(outputs, isOthers)
	state, err := s.wanted.WithOutputs(outputs)
	if err == nil {
		err = d.push(ctx, s, state)
	}
	d.Files = append(d.Files, s.store.Changes()...)
	return err
}

// push brings a half's key to a state, and reads it back.
func (d *division) push(ctx context.Context, s *share, state statestore.Document) error {
	holds := func() bool {
		return s.held.Digest(d.source.Lineage) == state.Digest(d.source.Lineage) || s.held.Blank() && state.Blank()
	}
	if s.held.SameContent(state) || s.held.Blank() && state.Blank() {
		return nil
	}
	if err := d.journalOf(s).Add(d.workspace, d.digest(state)); err != nil {
		return err
	}
	write := s.store.Overwrite
	if s.held.Vacant() {
		// Terraform itself refuses a state that somebody put there meanwhile.
		write = s.store.Push
	} else if err := d.requireHeld(ctx, s); err != nil {
		return err
	}
	d.wrote = true
	err := write(ctx, d.workspace, state)
	if err == nil {
		s.held, err = s.store.Pull(ctx, d.workspace)
	}
	if err == nil && !holds() {
		return d.disturbed(s.store)
	}
	return err
}

// requireHeld finds an apply to a half's key since that was judged.
func (d *division) requireHeld(ctx context.Context, s *share) error {
	found, err := s.store.Pull(ctx, d.workspace)
	if err == nil && !found.Same(s.held) {
		return d.disturbed(s.store)
	}
	return err
}

// requireSourceUnchanged finds an apply that began while the state was divided.
func (d *division) requireSourceUnchanged(ctx context.Context) error {
	if !d.wrote {
		return nil
	}
	if err := d.from.RequireUnlocked(ctx, d.workspace); err != nil {
		return err
	}
	found, err := d.from.Pull(ctx, d.workspace)
	if err == nil && !found.Same(d.source) {
		return d.disturbed(d.from)
	}
	return err
}

func (d *division) disturbed(store *statestore.Store) error {
	return diag.Errorf("state-changed", "A state changed during the split",
		"Something else is writing to %s%s. Nothing was committed. Run split again.", store.Location, in(d.workspace))
}
