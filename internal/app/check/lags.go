package check

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert"
)

// lags finds what merges broke in converted code. Where another rule has seen it, that finding gains the remedy.
func (c *checker) lags() {
	everything := c.options.Convert
	everything.Scope = graph.Scope{}
	for _, lag := range convert.Lags(c.graph, everything) {
		detail := lag.Cause + " Run `tfrewire convert --catch-up`."
		if lag.Problem != nil {
			detail = lag.Cause + " " + lag.Problem.Detail
		}
		seen := slices.IndexFunc(c.all, func(f Finding) bool {
			return f.Code != Lookup && f.Code != OldBridge && f.Owner == lag.Owner && f.Subject == lag.Subject
		})
		message := diag.Errorf(NotCaughtUp, lag.Summary, "%s", detail).At(lag.Where)
		switch u := c.graph.Unit(lag.Owner); {
		case seen >= 0:
			c.all[seen].Detail = detail
		case u != nil:
			c.addUnit(u, lag.Subject, message)
		default:
			c.addCode(lag.Owner, lag.Subject, message)
		}
	}
}
