//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/model/types/typefile"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

// recordedTypes gives the committed record, with each output as compact JSON.
func recordedTypes(t *testing.T, s *sandbox.Sandbox) map[string]map[string]string {
	t.Helper()
	var file typefile.File
	if err := json.Unmarshal([]byte(s.Git("show", "HEAD:"+typefile.Name)), &file); err != nil {
		t.Fatal(err)
	}
	units := map[string]map[string]string{}
	for dir, outputs := range file.Units {
		units[dir] = map[string]string{}
		for name, output := range outputs {
			text, _ := json.Marshal(output)
			units[dir][name] = string(text)
		}
	}
	return units
}

func TestTypesPullRecordsTypesAndLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	for _, toolchain := range []sandbox.Toolchain{sandbox.Tofu, sandbox.Legacy} {
		t.Run(toolchain.Name, func(t *testing.T) {
			t.Parallel()
			s := sandbox.New(t, fixture.Named(t, "shapes-types-from-state"), toolchain)
			s.Write(".gitignore", s.Read(".gitignore")+"*.json\n")
			s.Commit("Ignore JSON")
			s.Apply("environments/stage/facts")
			s.ClearCaches()
			scratch := t.TempDir()
			s.Setenv("TMPDIR", scratch)
			before := s.Snapshot()

			s.Expect(0, "types", "pull")
			facts := recordedTypes(t, s)["environments/stage/facts"]
			for name, want := range map[string]string{
				"zip":    `{"type":"string"}`,
				"port":   `{"type":"number"}`,
				"teams":  `{"type":["set","string"]}`,
				"policy": `{"type":["object",{"home":"string"}],"template_markers":true}`,
			} {
				if facts[name] != want {
					t.Errorf("%s is recorded as %s, want %s", name, facts[name], want)
				}
			}
			files := slices.DeleteFunc(before.Diff(s.Snapshot()), func(key string) bool { return !strings.HasPrefix(key, "file ") })
			if !slices.Equal(files, []string{"file " + typefile.Name}) {
				t.Errorf("the files that changed are %q", files)
			}
			if left, _ := os.ReadDir(scratch); slices.ContainsFunc(left, func(e os.DirEntry) bool { return strings.HasPrefix(e.Name(), "tfrewire") }) {
				t.Errorf("the copies were not deleted: %v", left)
			}

			before = s.Snapshot()
			s.Expect(0, "types", "pull")
			if changed := before.Diff(s.Snapshot()); len(changed) > 0 {
				t.Errorf("a second run changed %q", changed)
			}
		})
	}
}

func TestTypesPullRecordsWhatItCan(t *testing.T) {
	t.Parallel()
	s := sandbox.New(t, fixture.Named(t, "convert-chain-s3"), sandbox.Tofu)
	s.Write(typefile.Name, `{"version": 1, "units": {
		"environments/prod/kms": {"key_arn": {"type": "bool"}},
		"environments/stage/iam-roles/uploader": {"role_arn": {"type": "number"}},
		"environments/gone/kms": {"key_arn": {"type": "string"}}}}`)
	s.Commit("Record old types")
	s.Apply("environments/stage/kms")

	result := s.Expect(2, "types", "pull", "--env", "stage")
	if !strings.Contains(result.Stderr, "Cannot read the outputs of environments/stage/iam-roles/uploader") || !strings.Contains(result.Stderr, "never been applied") {
		t.Errorf("the unapplied producer is not named:\n%s", result.Stderr)
	}
	got, _ := json.Marshal(recordedTypes(t, s))
	want := `{"environments/prod/kms":{"key_arn":"{\"type\":\"bool\"}"},` +
		`"environments/stage/iam-roles/uploader":{"role_arn":"{\"type\":\"number\"}"},` +
		`"environments/stage/kms":{"key_arn":"{\"type\":\"string\"}"}}`
	if string(got) != want {
		t.Errorf("recorded %s\nwant     %s", got, want)
	}
}

func TestTypesPullCommitsWithNothingToPull(t *testing.T) {
	t.Parallel()
	s := sandbox.New(t, fixture.Named(t, "shapes-types-from-state"), sandbox.Tofu)
	s.Expect(0, "types", "pull", "environments/stage/facts", "--no-commit")
	requireText(t, s.Expect(1, "types", "pull").Stderr, "git add --force")
	s.Git("clean", "-qf")
	s.Expect(0, "types", "pull", "environments/stage/facts")
	if units := recordedTypes(t, s); len(units) > 0 {
		t.Errorf("recorded %v for a unit that reads nothing", units)
	}
}

func TestTypesPullTakesAnEmptyFirstStateForNone(t *testing.T) {
	t.Parallel()
	s := sandbox.New(t, fixture.Load(t, "testdata/pull-blank-state.txtar"), sandbox.Tofu)
	if result := s.Expect(2, "types", "pull"); !strings.Contains(result.Stderr, "never been applied") {
		t.Errorf("it says %s", result.Stderr)
	}
}
