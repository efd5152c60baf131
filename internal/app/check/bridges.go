package check

import (
	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// oldBridges finds the bridges through which some unit would read a missing output as null.
func (c *checker) oldBridges() {
	for _, u := range c.graph.Roots {
		for _, r := range u.Reaches {
			if r.Bridge == nil || len(r.Bridge.Silent) == 0 || r.Converted {
				continue
			}
			address, first := "data."+module.RemoteState+"."+r.Block.Name, r.Bridge.Silent[0]
			c.addCode(r.Instance.Module.Dir, address, diag.Warnf(OldBridge, "The bridge of "+address+" hides errors",
				"It is of version 1. If a producer loses the output %q, a unit that is not converted yet gets null "+
					"from local.%s, and no error. tfrewire convert upgrades it.",
				first.Output, first.Local).At(r.Block.Range()))
		}
	}
}
