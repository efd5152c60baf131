package statemove

import (
	"fmt"
	"testing"

	"github.com/tfrewire/tfrewire/internal/live/statestore"
	"github.com/tfrewire/tfrewire/internal/live/tool"
)

func TestWhichStatesAreOverwritten(t *testing.T) {
	parse := func(lineage string, serial int, outputs string) statestore.Document {
		text := fmt.Sprintf(`{"version": 4, "lineage": %q, "serial": %d, "outputs": {%s}, "resources": []}`,
			lineage, serial, outputs)
		document, err := statestore.Parse(tool.Result{Stdout: []byte(text)})
		if err != nil {
			t.Fatal(err)
		}
		return document
	}
	var (
		none      statestore.Document
		opened    = parse("backend's", 1, ``)
		destroyed = parse("theirs", 7, ``)
		first     = parse("ours", 1, `"id": {"value": 1}`)
		second    = parse("ours", 2, `"id": {"value": 2}`)
		forked    = parse("ours", 2, `"id": {"value": 3}`)
		emptied   = parse("ours", 3, ``)
		relabeled = parse("backend's", 1, `"id": {"value": 1}`)
		foreign   = parse("theirs", 1, `"id": {"value": 9}`)

		pinned   = history{pinned: true}
		pushed   = history{pinned: true, pushed: map[string]bool{first.Snapshot().Digest: true}}
		recorded = history{recorded: first.Snapshot().Digest}
	)
	retired, err := first.Retire("stage/eu/app", "s3://states/stage/eu/app")
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		name                string
		source, destination statestore.Document
		past                history
		want                verdict
	}{
		{"never applied", none, none, pinned, settled},
		{"both keys only opened", opened, opened, pinned, settled},
		{"no state, and another's at the new key", none, foreign, pinned, conflict},
		{"old state deleted after the move", none, second, recorded, settled},
		{"first copy", first, none, pinned, fresh},
		{"new key only opened", first, opened, pinned, fresh},
		{"copy deleted after the move", first, none, recorded, fresh},
		{"another's state", first, foreign, pinned, conflict},
		{"another's destroyed state", first, destroyed, pinned, conflict},
		{"another's state, after a push", first, foreign, pushed, conflict},
		{"another's state, after the move", first, foreign, recorded, conflict},
		{"copied but not committed", first, first, pinned, settled},
		{"copy got the backend's lineage", first, relabeled, pinned, behind},
		{"old key applied after this clone's push", second, first, pushed, behind},
		{"the same, under the backend's lineage", second, relabeled, pushed, behind},
		{"old key applied after an unknown push", second, first, pinned, conflict},
		{"new key applied before the commit", first, second, pushed, conflict},
		{"new key applied after the move", first, second, recorded, settled},
		{"new key destroyed after the move", first, emptied, recorded, settled},
		{"old key applied after the move", second, first, recorded, behind},
		{"both applied after the move", second, forked, recorded, conflict},
		{"old key applied, new key destroyed", second, emptied, recorded, conflict},
		{"old key retired", retired, first, recorded, settled},
		{"old key retired, new key applied", retired, second, recorded, settled},
		{"pinned again to a retired key", retired, first, pinned, settled},
		{"pinned again, and the new key applied", retired, second, pinned, conflict},
		{"a new unit on a retired key", retired, none, pinned, conflict},
		{"moving back to a retired key", second, retired, pinned, behind},
		{"moving onto another's retired key", foreign, retired, pinned, conflict},
		{"both applied alike", second, second, recorded, settled},
	} {
		if got := judge(test.source, test.destination, test.past); got != test.want {
			names := map[verdict]string{settled: "settled", fresh: "fresh", behind: "behind", conflict: "conflict"}
			t.Errorf("%s: got %s, want %s", test.name, names[got], names[test.want])
		}
	}
}
