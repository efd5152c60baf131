//go:build e2e

package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture/random"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

var (
	mergesCount = flag.Int("merges.count", 2, "how many rollouts with merges to draw")
	mergesSeed  = flag.Int("merges.seed", 1, "the seed of the first")
)

// TestDrawnMergesAreMended merges branches from older commits into a rollout. After each merge, check fails or every
// unit plans clean. After the commands that check names, it passes and every unit plans clean.
func TestDrawnMergesAreMended(t *testing.T) {
	t.Parallel()
	for seed := *mergesSeed; seed < *mergesSeed+*mergesCount; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			drawn := random.WithMerges().Example(seed)
			m := merger{t: t, Sandbox: sandbox.New(t, drawn.Case, sandbox.Tofu)}
			m.baseline = filepath.Join(t.TempDir(), "baseline.json")
			t.Cleanup(func() {
				if t.Failed() {
					t.Log(m.Git("log", "--reverse", "--patch", "--cc", "--format=%n[commit] %s", m.Start+"..HEAD"))
				}
			})
			m.ApplyAll()
			// The lookups of the start are known, and are no reason to fail.
			m.Expect(0, "check", "--baseline", m.baseline, "--write-baseline")
			for _, event := range drawn.Events {
				t.Log(event)
				m.do(event)
			}
		})
	}
}

// merger plays the events of a draw. It is on main between them.
type merger struct {
	*sandbox.Sandbox
	t        *testing.T
	baseline string
}

func (m merger) do(event random.Event) {
	switch {
	case event.Side != "":
		m.Git("merge", "-q", "--no-edit", "--strategy-option", event.Side, event.Branch)
		m.mend()
		m.RequireClean()
	case event.Branch != "":
		m.Git("switch", "-q", "-c", event.Branch)
		m.work(event)
		m.Git("switch", "-q", "main")
	default:
		m.runOn("main", event.Args)
	}
}

func (m merger) work(event random.Event) {
	if len(event.Args) > 0 {
		m.runOn(event.Branch, event.Args)
		return
	}
	for name, text := range event.Appended {
		// A file that is not there is new.
		before, _ := os.ReadFile(m.Path(name))
		m.Write(name, string(before)+text)
	}
	if edit := event.Edit; edit.File != "" {
		before, err := os.ReadFile(m.Path(edit.File))
		if err != nil || !strings.Contains(string(before), edit.Old) {
			m.t.Fatalf("%s does not hold %s: %v", edit.File, edit.Old, err)
		}
		m.Write(edit.File, strings.Replace(string(before), edit.Old, edit.New, 1))
	}
	m.Commit(event.Branch)
	if event.Applied != "" {
		m.ClearCaches()
		m.Apply(event.Applied)
	}
}

// runOn runs tfrewire, and takes what it commits into a branch.
func (m merger) runOn(branch string, args []string) {
	m.ClearCaches()
	m.Expect(0, args...)
	m.Git("switch", "-q", "-C", branch)
}

var namedCommand = regexp.MustCompile("Run `tfrewire ([^`]+)`")

// mend runs the commands that check names, each once, until it passes.
func (m merger) mend() {
	var ran []string
	for {
		result := m.Run("check", "--baseline", m.baseline, "--format", "json")
		if result.Code == 0 {
			return
		}
		var report struct{ Findings []struct{ Detail string } }
		if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil {
			m.t.Fatalf("%v\n%s%s", err, result.Stdout, result.Stderr)
		}
		command := ""
		for _, finding := range report.Findings {
			if named := namedCommand.FindStringSubmatch(finding.Detail); named != nil && command == "" {
				command = named[1]
			}
		}
		if command == "" || slices.Contains(ran, command) {
			m.t.Fatalf("after %q, check names no other command:\n%s", ran, result.Stdout)
		}
		m.t.Log("check names", command)
		ran = append(ran, command)
		m.runOn("main", strings.Fields(command))
	}
}
