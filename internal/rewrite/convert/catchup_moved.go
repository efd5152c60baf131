package convert

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
)

// oldKey is where a unit's state was before it moved.
type oldKey struct {
	unit     *graph.Unit
	location string
}

// withOldKeys gives a producer to each lookup of a key that a state has moved from. Until the state moves, its pin
// keeps the unit on that key, and the lookup matches like any other.
func withOldKeys(g *graph.Graph) *graph.Graph {
	var orphans []*graph.Lookup
	for _, u := range g.Units {
		for lookup := range u.Lookups() {
			if lookup.Problem != nil && lookup.Problem.Reason == graph.NoProducer {
				orphans = append(orphans, lookup)
			}
		}
	}
	if len(orphans) == 0 || g.Recalls() {
		return g
	}
	recall := recallIn(g)
	if !slices.ContainsFunc(orphans, func(lookup *graph.Lookup) bool { return recall(lookup) != "" }) {
		return g
	}
	return g.Recalling(recall)
}

// recallIn gives what finds the producers that no location leads to: by an old key, or by the wiring.
func recallIn(g *graph.Graph) func(*graph.Lookup) string {
	keys := oldKeys(g)
	return func(lookup *graph.Lookup) string {
		if lookup.Problem == nil || lookup.Problem.Reason != graph.NoProducer {
			return wiredProducer(lookup)
		}
		var owners []string
		for _, old := range keys {
			if old.isReadBy(lookup) {
				owners = union(owners, []string{old.unit.Dir})
			}
		}
		if len(owners) != 1 {
			return ""
		}
		return owners[0]
	}
}

func oldKeys(g *graph.Graph) []oldKey {
	// A record that cannot be read is a finding of its own.
	records, _ := pins.Records(g.Tree)
	var keys []oldKey
	for _, dir := range slices.Sorted(maps.Keys(records)) {
		for name, moved := range records[dir].Units {
			u := g.Unit(path.Join(dir, name))
			if u == nil || moved.State == nil {
				continue
			}
			for _, copied := range append([]pins.Copied{*moved.State}, moved.State.Others...) {
				keys = append(keys, oldKey{u, copied.From})
			}
		}
	}
	return keys
}

func (k oldKey) isReadBy(lookup *graph.Lookup) bool {
	if lookup.Location.String() == k.location {
		return true
	}
	// The name of the bucket comes from the account, and was known when the state moved.
	inStore := k.unit.Location
	inStore.Key = lookup.Location.Key
	_, storeAndKey, _ := strings.Cut(k.location, "://")
	_, key, _ := strings.Cut(storeAndKey, "/")
	return inStore.Same(lookup.Location) && key == inStore.Key
}

// oldKeyMends wires the blocks that read an old key, where nothing writes any more.
func (x *index) oldKeyMends() []mend {
	var mends []mend
	for _, r := range x.reaches {
		i := slices.IndexFunc(r.Lookups, func(lookup *graph.Lookup) bool { return lookup.Recalled })
		if i < 0 || r.Converted || r.Keep != nil || !r.member.used || !x.reachInScope(r) {
			continue
		}
		lag := Lag{
			Owner: r.Unit.Dir, Subject: r.Address(), Where: r.Block.Range(),
			Summary: r.Address() + " reads an old key", Cause: oldKeyCause(r.Lookups[i]),
		}
		wire := func(m *mender) error { return m.wire(sameBlockAs(r.Reach)) }
		mends = append(mends, mend{lags: []Lag{lag}, ways: []func(*mender) error{wire}, listed: !x.options.CatchUpOnly})
	}
	return mends
}

// sameBlockAs matches, in any version of the repository, the reaches of one block in one unit.
func sameBlockAs(r *graph.Reach) func(*graph.Reach) bool {
	return func(other *graph.Reach) bool {
		return other.Unit.Dir == r.Unit.Dir && isBlock(other, r.Instance.Module.Dir, r.Block.Name)
	}
}

func isBlock(r *graph.Reach, dir, name string) bool {
	return r.Instance.Module.Dir == dir && r.Block.Name == name
}

func oldKeyCause(lookup *graph.Lookup) string {
	return fmt.Sprintf("The state of %s has moved from %s to %s, so the lookup reads a copy that nothing updates.",
		lookup.Producer.Dir, lookup.Location, lookup.Producer.Location)
}

// noteOldKey takes back the offer to keep a lookup that reads an old key.
func (r *Row) noteOldKey(lookup *graph.Lookup) {
	if !lookup.Recalled || !r.NeedsPerson() {
		return
	}
	r.Detail += " " + oldKeyCause(lookup) + " If it must stay, point it at the new key."
	if r.Config == graph.KeepLines(config.Site{Module: r.Module, Block: r.Block}) {
		r.Config = ""
	}
}
