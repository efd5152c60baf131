// Package pins holds what a move leaves in a repository: the pins, and the record of moves.
//
// A pin keeps a moved unit on its old state. It is an entry in a table, which a state key reads as
//
//	lookup(local.pinned_state, SELECTOR, ORIGINAL)
//
// or else an override file in a unit that runs in place. Nothing but a state key reads a pin. Once
// its last entry is gone a table goes too, and the file is again what it was.
//
// Where a unit passes on all of a file's locals as one value, one more local would change that. The key then holds
// its table itself, inline.
package pins
