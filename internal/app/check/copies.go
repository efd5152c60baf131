package check

import (
	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/model/workcopy"
)

// copies finds what an adopted root has come to read outside the copy that its unit makes. A colleague who runs
// Terraform alone does not notice:
//
//	motd = try(file("../../shared/motd.txt"), "")
func (c *checker) copies(units []*graph.Unit) {
	surveyor := workcopy.NewSurveyor(c.graph.Tree)
	for _, u := range units {
		if !u.Adopted() || !u.Inspected() || u.Module.Broken != nil || source.Mounted(u.ModuleDir()) {
			continue
		}
		for _, fault := range surveyor.Survey(u).Faults(workcopy.Of(c.graph.Tree, u)) {
			if fault.Reason == workcopy.NotCopied {
				c.addUnit(u, fault.Cause, diag.Errorf(NotCopied, "Terragrunt's copy lacks a file",
					"This runs as %s. %s %s", u.Dir, fault.Cause, fault.Remedy).At(fault.Where))
			}
		}
	}
}
