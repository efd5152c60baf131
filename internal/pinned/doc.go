// Package pinned reads modules that live in other repositories, and plans their new versions.
//
// A module is read from a local clone at the ref that a source names, never from the clone's work
// tree, and laid over the repository below tree.Mounts. A new version starts from that ref, and is
// made once for every unit that pins it, so that later environments only have to move to it.
package pinned
