package browser

import (
	"encoding/json"
	"fmt"
	"testing"
)

// Tab is one page, with a history of its own.
type Tab struct {
	t       testing.TB
	browser *Browser
	id      tabID
}

type tabID struct {
	Context string `json:"context"`
}

// Size is that of a window's content, in CSS pixels.
type Size struct {
	Width  int `json:"width"`
	Height int `json:"height"`
}

// Open loads an address in a new tab, which closes when the test ends.
func (b *Browser) Open(t testing.TB, url string, size Size) *Tab {
	t.Helper()
	id := call[tabID](t, b, "browsingContext.create", map[string]string{"type": "tab"})
	t.Cleanup(func() { call[nothing](t, b, "browsingContext.close", id) })
	type viewport struct {
		tabID
		Viewport Size `json:"viewport"`
	}
	call[nothing](t, b, "browsingContext.setViewport", viewport{id, size})
	call[nothing](t, b, "browsingContext.navigate",
		map[string]string{"context": id.Context, "url": url, "wait": "complete"})
	return &Tab{t, b, id}
}

// Evaluate gives the value of an expression of JavaScript, by way of JSON. It waits for a promise.
func Evaluate[Value any](tab *Tab, expression string) Value {
	tab.t.Helper()
	type evaluation struct {
		Expression   string `json:"expression"`
		Target       tabID  `json:"target"`
		AwaitPromise bool   `json:"awaitPromise"`
	}
	type outcome struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	asJSON := fmt.Sprintf("(async () => JSON.stringify(await (%s) ?? null))()", expression)
	got := call[outcome](tab.t, tab.browser, "script.evaluate", evaluation{asJSON, tab.id, true})
	if got.ExceptionDetails != nil {
		tab.t.Fatalf("%s\nin %s", got.ExceptionDetails.Text, expression)
	}
	var value Value
	must(tab.t, json.Unmarshal([]byte(got.Result.Value), &value))
	return value
}

// Await returns once an expression of JavaScript is true.
func (tab *Tab) Await(condition string) {
	tab.t.Helper()
	const poll = `(async () => {
		const deadline = Date.now() + %d;
		while (!(%s)) {
			if (Date.now() > deadline) return false;
			await new Promise((resolve) => setTimeout(resolve, 10));
		}
		return true;
	})()`
	// The page gives up before the connection does, so the other tests can still use the browser.
	if !Evaluate[bool](tab, fmt.Sprintf(poll, patience.Milliseconds()/4, condition)) {
		tab.t.Fatalf("at %s, this never came true: %s", Evaluate[string](tab, "location.href"), condition)
	}
}

// Screenshot gives what the window shows, as a PNG.
func (tab *Tab) Screenshot() []byte {
	tab.t.Helper()
	return call[struct{ Data []byte }](tab.t, tab.browser, "browsingContext.captureScreenshot", tab.id).Data
}
