//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/browser"
	"github.com/tfrewire/tfrewire/internal/testkit/estate"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

// pages holds the URL of each page that the checks open. mixed and stage are of testdata/page.txtar.
type pages struct {
	demo, large, cyclic, plain, mixed, stage string
}

var pageChecks = []struct {
	name string
	run  func(*testing.T, visitor, pages)
}{
	{"demo", checkTheDemo},
	{"large-estate", checkALargeEstate},
	{"cycles-and-markup", checkCyclesAndMarkup},
	{"plain-roots", checkPlainRoots},
	{"block-card", checkABlocksCardSpeaksForEveryUnit},
	{"scope", checkAScopedPage},
	{"search", checkWhatSearchFinds},
	{"counts", checkEachCountIsThatOfItsView},
	{"not-inspected", checkUnitsThatWereNotInspected},
	{"long-names", checkLongNamesStayApart},
	{"stale-links", checkStaleLinks},
	{"history", checkASearchIsOneEntryOfTheHistory},
	{"focus", checkTheFocusFollowsEachChoice},
	{"narrow", checkNarrowWindows},
}

func TestPage(t *testing.T) {
	demo := sandbox.Offline(t, fixture.DemoCase(t))
	demo.Expect(0, "convert", "--env", "stage")
	mixed := mixedRepository(t)
	written := pages{
		demo:   writePage(t, demo),
		large:  writePage(t, sandbox.Offline(t, fixture.Of(estate.Large(1)))),
		cyclic: writePage(t, cyclic(t)),
		plain:  writePage(t, plainRepository(t)),
		mixed:  writePage(t, mixed),
		stage:  writePage(t, mixed, "--env", "stage", "--var", "password=hunter2"),
	}
	for _, kind := range browser.Kinds {
		t.Run(kind.Name, func(t *testing.T) {
			t.Parallel()
			started := kind.Start(t)
			for _, check := range pageChecks {
				t.Run(check.name, func(t *testing.T) { check.run(t, visitor{t, kind.Name, started}, written) })
			}
		})
	}
}

func checkTheDemo(t *testing.T, v visitor, of pages) {
	p := v.open(of.demo)
	requireText(t, p.text("#totals"), "11 of 13 units done", "5 lookups to convert", "3 lookups undeclared")
	requireEqual(t, "the units drawn", p.drawn(".named"), 13)
	requireEqual(t, "the undeclared edges", p.drawn("edge.undeclared"), 3)
	p.screenshot("demo")

	p.tap("environments/prod/api")
	p.reach("unit=environments/prod/api")
	requireText(t, p.text("#details"), "shared/bucket", "prod/kms", "tfrewire convert environments/prod/api --dry-run")
	p.screenshot("graph")

	p.Click(`#details a[title="modules/shared/bucket"]`)
	p.reach("module=modules/shared/bucket")
	requireText(t, p.text("#summary"), "a change would touch 2 units in 2 environments")

	p.search("nightly")
	requireEqual(t, "the matches", p.text("#summary"), "2 units, with 3 lookups (2 to convert, 1 converted).")
}

func checkALargeEstate(t *testing.T, v visitor, of pages) {
	p := v.open(of.large)
	requireText(t, p.text("#totals"), "of 1,400 units done")
	requireEqual(t, "the tiles", p.drawn(".tile"), 1400)
	p.screenshot("estate")

	p.Click(`#filters a[href^="#env="]`)
	p.reach("env=environments/prod")
	requireText(t, p.text("#details"), "56 units", "tfrewire convert --env environments/prod --dry-run")
	requireEqual(t, "the units drawn by name", p.drawn(".named"), 56)
	p.screenshot("environment")
}

func checkCyclesAndMarkup(t *testing.T, v visitor, of pages) {
	p := v.open(of.cyclic)
	requireText(t, p.text("#totals"), "2 cycles")
	requireEqual(t, "the edges on a cycle", p.drawn("edge.cycle"), 3)
	requireEqual(t, "the filter", p.texts(`[data-filter="flag=cycle"]`), "on a cycle 3")
	p.tap("environments/stage/" + markup)
	p.reach("unit=environments/stage/" + markup)
	requireText(t, p.text("#details"), markup)
	requireEqual(t, "the images", valueOf[int](p, "document.images.length"), 0)
}

func checkPlainRoots(t *testing.T, v visitor, of pages) {
	p := v.open(of.plain)
	requireText(t, p.text("#totals"), "6 plain roots", "4 lookups would convert")
	requireEqual(t, "the commands", p.texts("#details > pre"), "tfrewire adopt --dry-run")
	p.screenshot("plain")
	p.tap("legacy")
	p.reach("unit=legacy")
	requireText(t, p.text("#details"), "plain root that needs a person", "Its backend is incomplete")
}

func checkABlocksCardSpeaksForEveryUnit(t *testing.T, v visitor, of pages) {
	// The first unit, prod/app, is undeclared, and only one other is.
	p := v.open(of.mixed + "#module=modules/network")
	requireEqual(t, "the risks", p.texts(".card .risk"), "2 of 4 undeclared")
	p.Click(".card summary")
	requireEqual(t, "the readers", p.texts(".card .row"),
		"prod/app undeclared | stage/worker undeclared | prod/worker | stage/app")
	p.screenshot("module")

	// Here the first unit declares its producer.
	p = v.open(of.stage + "#module=modules/network")
	requireEqual(t, "the risks in stage", p.texts(".card .risk"), "1 of 2 undeclared")

	p = v.open(of.mixed + "#module=modules/audit")
	requireText(t, p.text(".card"), "In prod/audit: No unit in this repository owns s3://states/gone/prod.")
}

func checkAScopedPage(t *testing.T, v visitor, of pages) {
	p := v.open(of.stage)
	requireEqual(t, "the heading", p.text("#heading"), "Scope: --env stage")
	requireText(t, p.text("header"), "only --env stage", "of 11 units done")
	requireEqual(t, "the commands", p.texts("#details > pre"), "tfrewire convert --env stage --dry-run")
	requireText(t, p.text("#details"), "Add the --var that this page was made with.")
	p.screenshot("scoped")

	// prod/dashboard is two edges away from stage.
	p.tap("environments/stage/app")
	p.reach("unit=environments/stage/app")
	requireText(t, p.texts("#details .row"),
		"prod/report reads it · out of scope | prod/dashboard indirectly · out of scope")

	p.Click(`#details a[title="modules/network"]`)
	p.reach("module=modules/network")
	requireEqual(t, "the reach of a change", p.text("#summary"), "Module · a change would touch 4 units in "+
		"2 environments (2 out of scope), and could reach 2 more through their outputs (2 out of scope).")
	p.screenshot("scoped-module")

	p.search("dashboard")
	requireEqual(t, "the lists", p.texts("#details h3"), "UNITS OUT OF SCOPE · 1")
}

func checkWhatSearchFinds(t *testing.T, v visitor, of pages) {
	const services = "prod/app | prod/worker | stage/app | stage/worker"
	p := v.open(of.mixed)
	for _, search := range []struct{ what, text, want string }{
		{"a module that only calls another", "relay", services},
		{"an address", "module.inner.data.terraform_remote_state.home", services},
		{"a file", "reads.tf:3", services},
		{"a state", "s3://platform", "prod/dns | stage/dns"},
		{"a reason", "no-producer", "prod/audit | stage/audit"},
		{"the config's reason", "Platform Team", "prod/dns | stage/dns"},
		{"why a unit was not inspected", "git.test", "stage/vendor"},
		{"several words", "worker stage", "stage/worker"},
		{"a unit, before its readers", "prod/vpc", "prod/vpc | prod/app | prod/worker"},
		{"nothing", "zzz", ""},
	} {
		p.search(search.text)
		requireEqual(t, "the units for "+search.what, p.texts(`[data-list="Units"] .name`), search.want)
	}
	p.search("relay")
	requireEqual(t, "the modules", p.texts(`[data-list="Modules"] .row`), "modules/relay 4 units")
	p.screenshot("search")
}

func checkEachCountIsThatOfItsView(t *testing.T, v visitor, of pages) {
	p := v.open(of.mixed + "#reason=configured")
	requireEqual(t, "the summary", p.text("#summary"), "2 lookups (2 kept by the config) in 2 units.")
	requireText(t, p.text(".card"), "The platform team owns the zones.")
	p.screenshot("kept")

	// A filter that is on takes itself off.
	p.Click(`[data-filter="reason=configured"]`)
	p.reach("")

	type filterRow struct{ Link, Count string }
	const rows = `[...document.querySelectorAll("#%s-filters a")].map((row) =>
		({ link: row.hash, count: row.querySelector(".note").innerText }))`
	valueOf[string](p, `location.hash = "env=environments/stage"`)
	units, lookups := valueOf[[]filterRow](p, rows, "unit"), valueOf[[]filterRow](p, rows, "lookup")
	requireEqual(t, "the filters", len(units)+len(lookups), 14)
	for noun, filters := range map[string][]filterRow{"unit": units, "lookup": lookups} {
		for _, filter := range filters {
			valueOf[string](p, "location.hash = %q", filter.Link)
			if summary := p.text("#summary"); !strings.HasPrefix(summary, filter.Count+" "+noun) {
				t.Errorf("%s counts %s, and leads to %q", filter.Link, filter.Count, summary)
			}
		}
	}
}

func checkUnitsThatWereNotInspected(t *testing.T, v visitor, of pages) {
	p := v.open(of.mixed)
	requireText(t, p.text("#totals"), "2 units not inspected")
	p.Click(`[data-filter="state=not-inspected"]`)
	p.reach("state=not-inspected")
	requireEqual(t, "the units", p.texts(`[data-list="Units"] .name`), "stage/torn | stage/vendor")
	requireText(t, p.texts(".card"), "stage/torn modules/torn/main.tf:1 cannot be read", "stage/vendor The source is")
	p.screenshot("not-inspected")

	p.tap("environments/stage/vendor")
	p.reach("state=not-inspected&unit=environments/stage/vendor")
	requireText(t, p.text("#details"), "Pass --source-map URL=DIR")
}

func checkLongNamesStayApart(t *testing.T, v visitor, of pages) {
	p := v.open(of.mixed + "#module=modules/vpc")
	const isCut = `[...document.querySelectorAll(".name")].some((name) => name.scrollWidth > name.clientWidth)`
	requireEqual(t, "a name in a list is cut", valueOf[bool](p, isCut), false)
	labels := valueOf[[]string](p, `cy.$(".named").map((node) => node.data("label"))`)
	requireText(t, strings.Join(labels, "\n"),
		"stage/payments…tly-export-for-the-ledger-blue", "stage/payments…ly-export-for-the-ledger-green",
		"stage/customer-facing-east-load", "stage/customer-facing-west-load")
	p.screenshot("long-names")
}

func checkStaleLinks(t *testing.T, v visitor, of pages) {
	p := v.open(of.mixed + "#unit=live/prod/worker")
	requireEqual(t, "the heading", p.text("#heading"), "No such unit")
	requireText(t, p.text("#summary"), "live/prod/worker")
	requireEqual(t, "the namesakes", p.texts("#details .row"), "prod/worker | stage/worker")
	requireEqual(t, "what is drawn", p.drawn("*"), 0)
	p.screenshot("missing")
	p.Click("#details .link")
	p.reach("")
	requireEqual(t, "the heading", p.text("#heading"), "Whole repository")

	p = v.open(of.stage)
	for view, want := range map[string]string{
		"env=environments/prod": "No such environment",
		"module=__proto__":      "No such module",
		"reason=cycle":          "No such reason",
	} {
		valueOf[string](p, "location.hash = %q", view)
		p.reach(view)
		requireText(t, p.text("#details"), want, "This page was made only for --env stage.")
	}
}
