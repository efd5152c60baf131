package browser

import "fmt"

// The keys that have no character, as WebDriver spells them.
const (
	TabKey = "\uE004"
	Enter  = "\uE007"
	Escape = "\uE00C"
)

// Point is a place in the window, in CSS pixels.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

type action struct {
	Type string `json:"type"`
	*Point
	Button *int   `json:"button,omitempty"`
	Key    string `json:"value,omitempty"`
}

// Click clicks the middle of the first element that a selector matches, after scrolling it into sight.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	const middle = `(() => {
		const element = document.querySelector(%q);
		element.scrollIntoView({ block: "nearest" });
		const box = element.getBoundingClientRect();
		const at = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
		if (!element.contains(document.elementFromPoint(at.x, at.y))) throw new Error("It is hidden");
		return at;
	})()`
	tab.ClickAt(Evaluate[Point](tab, fmt.Sprintf(middle, selector)))
}

// ClickAt clicks with the left button.
func (tab *Tab) ClickAt(at Point) {
	tab.t.Helper()
	left := new(0)
	tab.perform("pointer", []action{
		{Type: "pointerMove", Point: &at},
		{Type: "pointerDown", Button: left},
		{Type: "pointerUp", Button: left},
	})
}

// Type presses a key for each character.
func (tab *Tab) Type(text string) {
	tab.t.Helper()
	var actions []action
	for _, key := range text {
		actions = append(actions, action{Type: "keyDown", Key: string(key)}, action{Type: "keyUp", Key: string(key)})
	}
	tab.perform("key", actions)
}

func (tab *Tab) perform(device string, actions []action) {
	tab.t.Helper()
	type source struct {
		Type    string   `json:"type"`
		ID      string   `json:"id"`
		Actions []action `json:"actions"`
	}
	type performance struct {
		tabID
		Actions []source `json:"actions"`
	}
	call[nothing](tab.t, tab.browser, "input.performActions", performance{tab.id, []source{{device, device, actions}}})
}
