package check

import (
	"cmp"
	"fmt"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert"
)

// lookups finds each lookup that still reads a state, unless the config keeps it.
func (c *checker) lookups() {
	everything := c.options.Convert
	everything.Scope = graph.Scope{}
	for _, row := range convert.Analyse(c.graph, everything).Rows() {
		if row.Status == convert.Converted || row.Accepted {
			continue
		}
		message := diag.Errorf(Lookup, "Remote state lookup "+row.Address, "%s", remedy(row)).In(row.File, row.Line)
		if u := c.graph.Unit(row.Unit); u != nil {
			c.addUnit(u, row.Address, message)
		} else {
			c.addCode(cmp.Or(row.Module, row.File), row.Address, message)
		}
	}
}

func remedy(row convert.Row) string {
	switch row.Status {
	case convert.Unused:
		return "Nothing reads the block. Remove it, or run tfrewire convert."
	case convert.Convertible:
		return fmt.Sprintf("It reads the state of %s. Pass the value in from a dependency block, "+
			"or run tfrewire convert.", cmp.Or(row.Producer, "another unit"))
	}
	return fmt.Sprintf("It cannot be converted (%s). %s", row.Reason, row.Detail)
}
