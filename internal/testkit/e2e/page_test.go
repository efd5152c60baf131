//go:build e2e

package e2e

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/tfrewire/tfrewire/internal/testkit/estate"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

var screenshots = flag.String("screenshots", "", "save pictures of the graph page in this directory")

// page is the output of `graph --format html`, in headless Chromium.
type page struct {
	t   *testing.T
	ctx context.Context
}

// openPage fails the test on any error in the console, which is also where a refused request would show.
func openPage(t *testing.T, s *sandbox.Sandbox) page {
	t.Helper()
	file := filepath.Join(t.TempDir(), "graph.html")
	if err := os.WriteFile(file, []byte(s.Expect(0, "graph", "--format", "html").Stdout), 0o644); err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, closeBrowser := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))...)
	ctx, closeTab := chromedp.NewContext(ctx)
	p, listened := page{t, ctx}, make(chan struct{})
	t.Cleanup(func() { closeTab(); closeBrowser(); stop() })
	p.do(chromedp.EmulateViewport(1440, 760))
	messages := chromedp.Console(ctx)
	go func() {
		defer close(listened)
		for message, err := range messages {
			if err == nil && (message.Type == "error" || message.Type == chromedp.ConsoleException) {
				t.Errorf("in the console: %s", message.Text)
			}
		}
	}()
	t.Cleanup(func() { closeTab(); <-listened })
	p.do(chromedp.Navigate("file://" + filepath.ToSlash(file)))
	return p
}

func (p page) do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, actions...); err != nil {
		p.t.Fatal(err)
	}
}

func valueOf[T any](p page, action chromedp.Action[T]) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, action)
	if err != nil {
		p.t.Fatal(err)
	}
	return value
}

// text gives what a part of the page says, once the page shows a view whose address holds part.
func (p page) text(part, selector string) string {
	p.t.Helper()
	valueOf(p, chromedp.Poll[bool](fmt.Sprintf("document.body.dataset.shown === location.hash && decodeURIComponent(location.hash).includes(%q)", part)))
	return valueOf(p, chromedp.Text(chromedp.CSS(selector)))
}

// drawn counts the elements of the drawing that a Cytoscape selector matches.
func (p page) drawn(selector string) int {
	p.t.Helper()
	return valueOf(p, chromedp.Evaluate[int](fmt.Sprintf("cy.$(%q).length", selector)))
}

// tap clicks a unit in the drawing, with the mouse.
func (p page) tap(dir string) {
	p.t.Helper()
	at := valueOf(p, chromedp.Evaluate[[]float64](`(() => {
		const node = cy.nodes(".item").filter((n) => n.scratch("item").dir === `+strconv.Quote(dir)+`), frame = cy.container().getBoundingClientRect();
		return [frame.x + node.renderedPosition("x"), frame.y + node.renderedPosition("y")];
	})()`))
	p.do(chromedp.MouseClickXY(at[0], at[1]))
}

func (p page) screenshot(name string) {
	p.t.Helper()
	if *screenshots != "" {
		if err := os.WriteFile(filepath.Join(*screenshots, name+".png"), valueOf(p, chromedp.CaptureScreenshot()), 0o644); err != nil {
			p.t.Fatal(err)
		}
	}
}

func TestPageOfTheDemo(t *testing.T) {
	s := sandbox.Offline(t, fixture.DemoCase(t))
	s.Expect(0, "convert", "--env", "stage")
	p := openPage(t, s)
	requireText(t, p.text("", "#totals"), "11 of 13 units done", "5 ready to convert", "3 undeclared")
	requireEqual(t, "the units drawn", p.drawn(".named"), 13)
	requireEqual(t, "the undeclared edges", p.drawn("edge.undeclared"), 3)
	p.screenshot("demo")

	p.tap("environments/prod/api")
	requireText(t, p.text("unit=environments/prod/api", "#details"), "shared/bucket", "prod/kms", "tfrewire convert environments/prod/api --dry-run")
	p.screenshot("graph")

	p.do(chromedp.Click(chromedp.CSS(`#details a[title="modules/shared/bucket"]`)))
	requireText(t, p.text("module=", "#details"), "a change would touch 2 units in 2 environments")

	p.do(chromedp.SendKeys(chromedp.CSS("#search"), "nightly"))
	requireText(t, p.text("q=nightly", "#details"), "2 units, with 2 lookups left")
}

func TestPageOfALargeEstate(t *testing.T) {
	p := openPage(t, sandbox.Offline(t, fixture.Of(estate.Large(1))))
	requireText(t, p.text("", "#totals"), "of 1,400 units done")
	requireEqual(t, "the tiles", p.drawn(".tile"), 1400)
	p.screenshot("estate")

	p.do(chromedp.Click(chromedp.CSS(`#filters a[href^="#env="]`)))
	requireText(t, p.text("env=", "#details"), "56 units")
	requireEqual(t, "the units drawn by name", p.drawn(".named"), 56)
	p.screenshot("environment")
}

func TestPageShowsCyclesAndKeepsNamesAsText(t *testing.T) {
	p := openPage(t, cyclic(t))
	requireText(t, p.text("", "#totals"), "2 cycles")
	requireEqual(t, "the edges on a cycle", p.drawn("edge.cycle"), 3)
	p.tap("environments/stage/" + markup)
	requireText(t, p.text("unit=", "#details"), markup)
	requireEqual(t, "the images", valueOf(p, chromedp.Evaluate[int]("document.images.length")), 0)
}
