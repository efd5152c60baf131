// Package statemove copies the states of moved units to the keys of the new layout, divides those of split units
// between two new keys, and retires the old ones.
//
// Package statestore reaches the keys, and judge, in verdict.go, decides whether one is written. These always hold:
//
//   - A move only reads the source. Retire adds a marker to it, and only while the copy holds all that it does.
//   - A destination is written only when it is empty, or holds a copy that tfrewire made and nobody has changed.
//   - No state is copied onto itself, or onto a location that is not known to differ.
//   - A pin goes only when the unit's own Terragrunt, with exactly the pins gone that the commit takes away, has read
//     the copy back, and the source was found unchanged, with neither side locked.
//   - A state is divided only while its unit plans clean, and the split is committed only when both halves and their
//     readers do.
//   - A key that is built with get_env stands for several states, and its pin goes only with the last of them.
//   - Only digests are recorded, salted with a lineage that is not.
//   - Each step can be told from what the two keys hold, so a rerun finishes an interrupted run.
package statemove
