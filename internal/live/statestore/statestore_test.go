package statestore

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/live/tool"
)

const applied = `{"version": 4, "terraform_version": "1.5.7", "serial": 3, "lineage": "ours",
"outputs": {"id": {"value": 12345678901234567890, "type": "number"}}, "resources": []}`

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRetiringChangesNothingButTheMarker(t *testing.T) {
	state, err := Parse(tool.Result{Stdout: []byte(applied)})
	check(t, err)
	retired, err := state.Retire("stage/eu/app", "s3://states/stage/eu/app")
	check(t, err)
	restored, err := retired.Restore()
	check(t, err)
	if !retired.Retired || retired.Same(state) || !strings.Contains(string(retired.raw), "s3://states/stage/eu/app") {
		t.Errorf("the retired state is %s", retired.raw)
	}
	if retired.Snapshot().Digest != state.Snapshot().Digest || !retired.SameContent(state) {
		t.Error("the marker counts as a change to the state")
	}
	if !restored.Same(state) || retired.Serial != 4 || restored.Serial != 5 {
		t.Errorf("the restored state is %s", restored.raw)
	}
}

func TestOnlyTheStartOfACopyIsCutShort(t *testing.T) {
	source, file := filepath.Join(t.TempDir(), "source"), filepath.Join(t.TempDir(), "copy")
	check(t, os.WriteFile(source, []byte(applied), 0o600))
	for content, want := range map[string]bool{
		applied[:20]:  true,
		applied[:100]: true,
		`{"version":4,"terraform_version":"1.11.5","serial":4,"lineage":"ours","outp`:   true,
		`{"version":4,"terraform_version":"1.11.5","serial":4,"lineage":"theirs","outp`: false,
		applied: false,
		"notes": false,
	} {
		check(t, os.WriteFile(file, []byte(content), 0o600))
		if got := CutShort(file, source); got != want {
			t.Errorf("%s: got %v", content, got)
		}
	}
}

func TestWhatAKilledRunLeftIsRemoved(t *testing.T) {
	gitDir := t.TempDir()
	left := filepath.Join(gitDir, "tfrewire", "state-runs", "killed")
	check(t, put(filepath.Join(left, heldFile), []byte{}))
	check(t, put(filepath.Join(left, "backend.tf"), []byte("secret")))
	dir, err := newPrivateDir(gitDir)
	check(t, err)
	dir.remove()
	if entries, _ := os.ReadDir(gitDir); len(entries) > 0 {
		t.Errorf("%s is left", entries[0].Name())
	}
}
