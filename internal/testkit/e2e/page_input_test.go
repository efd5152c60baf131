//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/browser"
)

func checkASearchIsOneEntryOfTheHistory(t *testing.T, v visitor, of pages) {
	p := v.open(of.mixed)
	p.tap("environments/prod/app")
	p.reach("unit=environments/prod/app")
	p.Type("/w")
	p.reach("q=w")
	p.Type("orker")
	p.reach("q=worker")

	valueOf[bool](p, "history.back()")
	p.reach("unit=environments/prod/app")
	requireEqual(t, "the search box", valueOf[string](p, `document.getElementById("search").value`), "")

	// The box still has the focus, and this search must not take the place of the unit either.
	p.Type("dns")
	p.reach("q=dns")
	valueOf[bool](p, "history.back()")
	p.reach("unit=environments/prod/app")
}

func checkTheFocusFollowsEachChoice(_ *testing.T, v visitor, of pages) {
	p := v.open(of.mixed)
	p.Type("/relay" + browser.Enter)
	p.reach("q=relay")
	p.requireFocus("#heading")

	p.Type(browser.TabKey + browser.Enter)
	p.reach("q=relay&module=modules/relay")
	p.requireFocus("#heading")
	p.Type(browser.Escape)
	p.reach("q=relay")
	p.requireFocus("#heading")
	p.Type("/" + browser.Escape)
	p.reach("")
	p.requireFocus("#search")

	p.Click(`[data-filter="status=converted"]`)
	p.reach("status=converted")
	p.Type(browser.TabKey + browser.Enter)
	p.reach("status=kept")
	p.requireFocus(`[data-filter="status=kept"]`)

	p.Click("#crumbs a")
	p.reach("")
	p.requireFocus("#heading")

	p.tap("environments/stage/vpc")
	p.reach("unit=environments/stage/vpc")
	p.requireFocus("#heading")

	p.search("environments")
	p.Click(`[data-list="Units"] button`)
	p.requireFocus(`[data-list="Units"] .row:nth-of-type(13)`)
}

func checkNarrowWindows(t *testing.T, v visitor, of pages) {
	sizes := []browser.Size{{Width: 900, Height: 700}, {Width: 390, Height: 760}, {Width: 760, Height: 390}}
	for _, size := range sizes {
		p := v.openAt(of.mixed, size)
		p.search("worker")
		p.requireInSight("#summary")
		p.requireInSight(`[data-list="Units"] .row`)
		p.screenshot(fmt.Sprint("search-", size.Width))

		p.tap("environments/stage/worker")
		p.reach("q=worker&unit=environments/stage/worker")
		p.requireInSight("#heading")
		p.requireInSight("#search")
		p.screenshot(fmt.Sprint("unit-", size.Width))

		p.Click("#toggle")
		p.Click(`[data-filter="flag=undeclared"]`)
		p.reach("flag=undeclared&q=worker")
		p.requireInSight("#summary")
		p.screenshot(fmt.Sprint("filters-", size.Width))

		const overflows = "document.body.scrollWidth > innerWidth || document.body.scrollHeight > innerHeight"
		requireEqual(t, fmt.Sprint("the page overflows at ", size), valueOf[bool](p, overflows), false)
	}
}
