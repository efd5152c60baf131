package unit

import (
	"bytes"
	"regexp"
)

// AdoptionMarker is the first line of a unit that was made of a plain root. It carries the version of the form.
const AdoptionMarker = "# tfrewire adopt v1: this unit's code was a plain Terraform root."

var adoptionMarker = regexp.MustCompile(`(?m)^\x{feff}?# tfrewire adopt v\d+\b`)

// Adopted reports whether the unit was made of a plain root, which people may still run without Terragrunt.
// They say that they no longer do by deleting the marker.
func (u *Unit) Adopted() bool {
	// The plain search is many times quicker than the pattern, and settles nearly every unit.
	return u.Own != nil && bytes.Contains(u.Own.File.Src, []byte("# tfrewire adopt")) &&
		adoptionMarker.Match(u.Own.File.Src)
}
