package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// Browser is one running browser. It is for one goroutine at a time.
type Browser struct {
	conn   *websocket.Conn
	lastID int
	// errors holds what the console has shown since a test last looked.
	errors []string
}

// reportBreaches runs before every page, since a browser need not tell the protocol of a breach of the policy.
const reportBreaches = `() => addEventListener("securitypolicyviolation", (event) =>
	console.error("The policy " + event.violatedDirective + " refused " + event.blockedURI))`

// nothing stands for parameters or a result with no content.
type nothing struct{}

// Start runs a browser until the test ends.
func (k Kind) Start(t testing.TB) *Browser {
	t.Helper()
	address, wanted := k.launch(t)
	conn, _, err := websocket.Dial(t.Context(), address, nil)
	must(t, err)
	// A screenshot is one message.
	conn.SetReadLimit(-1)
	b := &Browser{conn: conn}
	t.Cleanup(func() {
		// A browser may hang up before it answers.
		_, _ = send(b, "browser.close", nothing{})
		_ = conn.CloseNow()
	})

	call[nothing](t, b, "session.new", map[string]map[string]capabilities{"capabilities": {"alwaysMatch": wanted}})
	call[nothing](t, b, "session.subscribe", map[string][]string{"events": {"log.entryAdded"}})
	call[nothing](t, b, "script.addPreloadScript", map[string]string{"functionDeclaration": reportBreaches})
	return b
}

type command[Params any] struct {
	ID     int    `json:"id"`
	Method string `json:"method"`
	Params Params `json:"params"`
}

// message is the answer to a command, or an entry of the console, which has no ID.
type message struct {
	ID      int
	Error   string
	Message string
	Result  json.RawMessage
	Params  struct{ Level, Text string }
}

// send gives the result of a command, and keeps the errors that the console shows meanwhile.
func send[Params any](b *Browser, method string, params Params) (json.RawMessage, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	b.lastID++
	if err := wsjson.Write(ctx, b.conn, command[Params]{b.lastID, method, params}); err != nil {
		return nil, fmt.Errorf("%s: %w", method, err)
	}
	for {
		var answer message
		if err := wsjson.Read(ctx, b.conn, &answer); err != nil {
			return nil, fmt.Errorf("%s: %w", method, err)
		}
		switch {
		case answer.Error != "":
			return nil, fmt.Errorf("%s: %s: %s", method, answer.Error, answer.Message)
		case answer.ID == b.lastID:
			return answer.Result, nil
		case answer.Params.Level == "error":
			b.errors = append(b.errors, answer.Params.Text)
		}
	}
}

// call is send for a test, which it stops on any error.
func call[Result, Params any](t testing.TB, b *Browser, method string, params Params) Result {
	t.Helper()
	raw, err := send(b, method, params)
	must(t, err)
	for _, text := range b.errors {
		t.Errorf("in the console: %s", text)
	}
	b.errors = nil
	var result Result
	must(t, json.Unmarshal(raw, &result))
	return result
}
