package statemove

import "github.com/tfrewire/tfrewire/internal/live/statestore"

// verdict is what the two keys of one workspace call for.
type verdict uint8

const (
	// settled needs no write: there is no state, or the copy is there, and may since have moved on alone.
	settled verdict = iota
	// fresh is a destination with no state, which is written.
	fresh
	// behind is a destination that holds a copy and nothing else, perhaps of an earlier source or under another
	// lineage. It is the only state that is ever overwritten.
	behind
	// conflict is a destination that holds something of its own, which is left alone.
	conflict
)

// history is what is known of a workspace besides its two states.
type history struct {
	// pinned says that the unit still uses the old key.
	pinned bool
	// recorded is the digest that the source had when a commit recorded its copy, or "".
	recorded string
	// pushed are the digests of all that this clone has written to the destination.
	pushed map[string]bool
}

// judge decides whether the destination may be written.
func judge(source, destination statestore.Document, past history) verdict {
	switch {
	case source.Vacant() && destination.Vacant():
		return settled
	case source.Vacant() && past.pinned:
		// Without its pin, the unit would take over a state that was never its own.
		return conflict
	case source.Vacant():
		// The old state was deleted after the move, or the unit was first applied at the new key.
		return settled
	case source.Retired && past.pinned && !destination.Same(source.Unmarked()):
		// Its resources are managed from somewhere else.
		return conflict
	case destination.Vacant():
		return fresh
	case destination.Retired && past.pinned && destination.Lineage == source.Lineage:
		// The unit is moving back to a key that it left. Nothing can have been applied there since.
		return behind
	case destination.Retired:
		return conflict
	}

	sameContent := destination.SameContent(source)
	sourceUnchanged := past.recorded == source.Snapshot().Digest
	if destination.Lineage == source.Lineage && (sameContent || sourceUnchanged) {
		return settled
	}
	// Nothing is lost with a destination that says what the source says, or what it said when it was copied.
	held := destination.Digest(source.Lineage)
	if sameContent || held == past.recorded || past.pushed[held] {
		return behind
	}
	return conflict
}
