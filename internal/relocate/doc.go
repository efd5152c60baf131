// Package relocate plans the move of an environment's units into per-region directories.
//
// Planning reads the tree and nothing else. A plan is given only with its proof: the planned tree is
// loaded afresh, once with its pins and once without, and every unit must evaluate as it did. Each state
// is where it was, each path leads to the same file, and no other value has changed.
//
// A file that git does not track is copied and never removed. A local state is neither moved nor copied.
package relocate
