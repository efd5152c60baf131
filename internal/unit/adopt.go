package unit

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/diag"
)

// loaded is what was wrong with a unit when Load returned, before its var files were read.
type loaded struct {
	problems int
	broken   *diag.Diagnostic
}

// Paths lists every file and directory that the evaluation of the unit's configuration looked at.
func (u *Unit) Paths() []string {
	var paths []string
	for _, config := range u.Configs() {
		paths = append(paths, config.File.Path)
	}
	for _, read := range u.Reads {
		paths = append(paths, read.Path)
	}
	return paths
}

// Adopt gives what Load would, for a unit of an earlier view in which all of its Paths were the same.
func (l *Loader) Adopt(earlier *Unit) *Unit {
	u := *earlier
	u.loader, u.Problems, u.Broken = l, slices.Clone(earlier.Problems[:earlier.loaded.problems]), earlier.loaded.broken
	return &u
}
