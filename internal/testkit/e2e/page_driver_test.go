//go:build e2e

package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/browser"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

var screenshots = flag.String("screenshots", "", "save pictures of the graph page in this directory")

var desktop = browser.Size{Width: 1440, Height: 760}

// writePage saves the output of `graph --format html`, and gives its URL.
func writePage(t *testing.T, s *sandbox.Sandbox, args ...string) string {
	t.Helper()
	html := s.Expect(0, append([]string{"graph", "--format", "html"}, args...)...).Stdout
	file := filepath.Join(t.TempDir(), "graph.html")
	if err := os.WriteFile(file, []byte(html), 0o644); err != nil {
		t.Fatal(err)
	}
	return "file://" + filepath.ToSlash(file)
}

// visitor opens pages in one browser.
type visitor struct {
	t       *testing.T
	name    string
	browser *browser.Browser
}

// page is the graph page in a tab. What reads it first waits until it shows the view that its address holds.
type page struct {
	*browser.Tab
	visitor
}

func (v visitor) open(url string) page { return v.openAt(url, desktop) }

func (v visitor) openAt(url string, size browser.Size) page {
	v.t.Helper()
	p := page{v.browser.Open(v.t, url, size), v}
	p.Await(isShown)
	return p
}

const isShown = "document.body.dataset.shown === location.hash"

// valueOf gives the value of an expression of JavaScript, which is formatted.
func valueOf[T any](p page, format string, args ...any) T {
	p.t.Helper()
	p.Await(isShown)
	return browser.Evaluate[T](p.Tab, fmt.Sprintf(format, args...))
}

// reach waits for an address, such as "unit=environments/prod/app".
func (p page) reach(view string) {
	p.t.Helper()
	p.Await(fmt.Sprintf(`decodeURIComponent(location.hash.slice(1).replaceAll("+", " ")) === %q && %s`, view, isShown))
}

// text gives what the first match of a selector says.
func (p page) text(selector string) string {
	p.t.Helper()
	return valueOf[string](p, "document.querySelector(%q).innerText", selector)
}

// texts gives what each match of a selector says, with " | " between them.
func (p page) texts(selector string) string {
	p.t.Helper()
	const each = `[...document.querySelectorAll(%q)].map((match) => match.innerText.replace(/\s+/g, " ").trim())`
	return strings.Join(valueOf[[]string](p, each, selector), " | ")
}

// requireFocus requires that the element which has the focus matches a selector.
func (p page) requireFocus(selector string) {
	p.t.Helper()
	if !valueOf[bool](p, "document.activeElement.matches(%q)", selector) {
		focused := valueOf[string](p, "document.activeElement.cloneNode().outerHTML")
		p.t.Errorf("the focus is on %s, and not on %s", focused, selector)
	}
}

// requireInSight requires that a user can see the middle of an element without scrolling.
func (p page) requireInSight(selector string) {
	p.t.Helper()
	const inSight = `((element, box = element.getBoundingClientRect()) =>
		element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2))
	)(document.querySelector(%q))`
	requireEqual(p.t, selector+" is in sight", valueOf[bool](p, inSight, selector), true)
}

// search replaces the text of the search box, from the keyboard, and waits for the matches.
func (p page) search(text string) {
	p.t.Helper()
	p.Click("#search")
	valueOf[bool](p, `document.getElementById("search").select()`)
	p.Type(text)
	p.Await(fmt.Sprintf(`new URLSearchParams(location.hash.slice(1)).get("q") === %q`, text))
}

// drawn counts the elements of the drawing that a Cytoscape selector matches.
func (p page) drawn(selector string) int {
	p.t.Helper()
	return valueOf[int](p, "cy.$(%q).length", selector)
}

// tap clicks a unit in the drawing.
func (p page) tap(dir string) {
	p.t.Helper()
	p.ClickAt(valueOf[browser.Point](p, `(() => {
		const at = cy.nodes(".item").filter((node) => node.scratch("item").dir === %q).renderedPosition();
		const frame = cy.container().getBoundingClientRect();
		return { x: frame.x + at.x, y: frame.y + at.y };
	})()`, dir))
}

func (p page) screenshot(name string) {
	p.t.Helper()
	if *screenshots == "" {
		return
	}
	// Cytoscape draws in the frame after the next.
	valueOf[bool](p, "new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(() => drawn(true))))")
	if err := os.WriteFile(filepath.Join(*screenshots, p.name+"-"+name+".png"), p.Screenshot(), 0o644); err != nil {
		p.t.Fatal(err)
	}
}
