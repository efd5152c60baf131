package check

import (
	"errors"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/rewrite/split"
)

// splits warns where the environments that have been split no longer run what the others do.
func (c *checker) splits() {
	drifts, err := split.Drifts(c.graph)
	if problem, ok := errors.AsType[diag.Diagnostic](err); ok {
		problem.Code = ParseError
		c.addCode(problem.File, "", problem)
	}
	for _, drift := range drifts {
		c.addCode(drift.Whole, drift.Address, diag.Warnf(SplitDrift, drift.Address+" "+drift.What,
			"%s was split, and other units still run it. Make the same change on both sides, "+
				"or their splits are refused.",
			drift.Whole).At(drift.Where))
	}
}
