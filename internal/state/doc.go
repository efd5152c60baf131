// Package state copies the states of relocated units to the keys of the new layout.
//
// It works through the user's own tofu or terraform, in a private directory that holds only the backend's
// settings, and so with any backend. These always hold:
//
//   - The source is only read.
//   - A destination is written only when it is empty, or holds a copy that tfrewire made and nobody has changed.
//   - A pin goes only after its copy was read back and the source found unchanged, with neither side locked.
//   - State stays in memory and in pipes. Only digests are recorded, salted with a lineage that is not.
//   - Each step can be told from what the two keys hold, so a rerun finishes an interrupted run.
package state
