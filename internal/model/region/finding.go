package region

import (
	"cmp"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
)

// The codes of the findings. Each has a row in docs/check.md.
const (
	// Mismatch is a unit whose provider or input says another region than its directory.
	Mismatch = "region-mismatch"
	// NameCollision is a global name that two regions both claim.
	NameCollision = "name-collision"
	// NameUnknown is a name or a module that could not be evaluated, and so may collide.
	NameUnknown = "name-unknown"
	// Bound is a value that exists in one region, and is used in another.
	Bound = "region-bound"
	// CIDROverlap is a range of addresses that the networks of two regions share.
	CIDROverlap = "cidr-overlap"
)

// Finding is one message about a unit. It stands where a person would make the change.
type Finding struct {
	diag.Diagnostic
	// Unit is the unit's directory.
	Unit string `json:"unit"`
	// Subject tells apart the findings of one code and unit: an address, or a value.
	Subject string `json:"subject"`
	// Input is the variable to change. It is empty where the module hard-codes the value.
	Input string `json:"input,omitempty"`
}

// Findings are in order of unit and place.
type Findings []Finding

// Diagnostics gives the messages alone. It is never nil.
func (f Findings) Diagnostics() diag.List {
	list := diag.List{}
	for _, finding := range f {
		list = append(list, finding.Diagnostic)
	}
	return list
}

// HasErrors reports whether a finding must be settled before its unit is applied.
func (f Findings) HasErrors() bool {
	return slices.ContainsFunc(f, func(finding Finding) bool { return finding.Severity == diag.Error })
}

// ordered keeps one finding of each code, unit and subject: an error, if there is one.
func (f Findings) ordered() Findings {
	identity := func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Unit, b.Unit), cmp.Compare(a.Code, b.Code), cmp.Compare(a.Subject, b.Subject))
	}
	slices.SortStableFunc(f, func(a, b Finding) int {
		return cmp.Or(identity(a, b), cmp.Compare(a.Severity, b.Severity))
	})
	f = slices.CompactFunc(f, func(a, b Finding) bool { return identity(a, b) == 0 })
	slices.SortStableFunc(f, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Unit, b.Unit), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return f
}
