// Package pins holds what a relocation leaves in a repository: the pins, and the record of moves.
//
// A pin keeps a moved unit on its old state. It is an entry in a table, which a state key reads as
//
//	lookup(local.pinned_state, SELECTOR, ORIGINAL)
//
// or else an override file in a unit that runs in place. Nothing but a state key reads a pin. Once
// its last entry is gone a table goes too, and the file is again what it was.
package pins
