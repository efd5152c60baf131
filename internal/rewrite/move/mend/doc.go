// Package mend repairs what a merge breaks after a move. A branch that was cut before the move still says
//
//	dependency "db" { config_path = "../db" }
//
// where db has gone elsewhere, or the unit itself has. Or it was cut before `state move` took the last pin out of a
// shared root, and the merge leaves its own pins without the lookup that read them.
//
// The tree before the repair does not plan, so there is nothing to compare a mended unit with. The proof is that each
// path now leads to the place that the record gives, that each key is the recorded one, and that every other unit is
// exactly as it was.
package mend
