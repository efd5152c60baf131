package workcopy

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/files/tree"
)

// Reason is the code of a fault. Each has a row in docs/adopt.md.
type Reason string

// The reasons.
const (
	// NotCopied is a fault of the unit, which the Smallest copy never has.
	NotCopied         Reason = "not-copied"
	OutsideRepository Reason = "outside-repository"
	OwnDirectory      Reason = "own-directory"
	ListsFiles        Reason = "lists-files"
	BrokenLink        Reason = "broken-link"
)

// Fault is why a root would not plan in a copy as it does in the checkout.
type Fault struct {
	Reason Reason
	// Cause and Remedy are sentences.
	Cause, Remedy string
	Where         hcl.Range
	// Shield is the edit that would repair it, or nil.
	Shield *Shield
}

func fault(reason Reason, where hcl.Range, remedy, format string, args ...any) Fault {
	return Fault{Reason: reason, Cause: fmt.Sprintf(format, args...), Remedy: remedy, Where: where}
}

// Faults lists what the run would see of a copy.
func (s *Survey) Faults(c Copy) []Fault {
	faults := slices.Clone(s.faults)
	for _, r := range s.reads {
		if !tree.Within(c.Top, r.top) || !c.holdsAll(r) {
			faults = append(faults, fault(NotCopied, r.where, "Move the // of the source up, or use include_in_copy.",
				"It reads %s, which Terragrunt would not copy.", r.path))
		}
	}
	for _, found := range []*Fault{s.tellsPlace(c), s.brokenLink(c.Top)} {
		if found != nil {
			faults = append(faults, *found)
		}
	}
	for _, l := range s.listings {
		faults = append(faults, l.faults(c)...)
	}
	for _, a := range s.archives {
		faults = append(faults, s.archiveFaults(a, c)...)
	}
	return faults
}
