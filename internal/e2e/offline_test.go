package e2e

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/fixture"
	"github.com/tfrewire/tfrewire/internal/sandbox"
	"github.com/tfrewire/tfrewire/internal/syntax"
)

func offlineCases(t *testing.T) []*fixture.Case {
	files, err := filepath.Glob(filepath.Join(fixture.Root(t), "fixtures", "offline", "*.txtar"))
	if err != nil || len(files) == 0 {
		t.Fatal("there are no offline cases", err)
	}
	cases := fixture.Glob(t, "*")
	for _, file := range files {
		cases = append(cases, fixture.Load(t, file))
	}
	return cases
}

// offlineSteps gives the steps before the first that needs a real tool.
func offlineSteps(c *fixture.Case) []fixture.Step {
	var offline []fixture.Step
	for _, step := range c.Steps {
		command, _, _ := strings.Cut(step.Value, " ")
		runs := step.Key == "run" || step.Key == "try"
		if runs && (slices.Contains([]string{"state", "types"}, command) || command == "rollout" && !strings.Contains(step.Value, "--no-verify")) {
			break
		}
		needsState := step.Key == "rebuild" || step.Key == "exists" && strings.Contains(step.Value, "tfstate")
		if !needsState && (!runs || command != "verify") {
			offline = append(offline, step)
		}
	}
	return offline
}

func TestOffline(t *testing.T) {
	t.Parallel()
	for _, c := range offlineCases(t) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			r := &runner{Sandbox: sandbox.Offline(t, c)}
			r.judge = staysWellFormed(r)
			for _, step := range offlineSteps(c) {
				if err := r.do(step); err != nil {
					t.Fatalf("%s: %v", step, err)
				}
			}
		})
	}
}

// TestJSONFollowsItsSchemas leaves the judging to the sandbox. The commands that run real tools have tests of their own.
func TestJSONFollowsItsSchemas(t *testing.T) {
	t.Parallel()
	for _, c := range offlineCases(t) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			r := &runner{Sandbox: sandbox.Offline(t, c)}
			lines := []string{"scan", "graph", "check", "rollout status"}
			for _, line := range c.Values("run") {
				if line, _, _ = strings.Cut(line, " => "); !strings.HasPrefix(line, "state") && !strings.HasPrefix(line, "types") && !strings.HasPrefix(line, "verify") {
					lines = append(lines, line+" --dry-run", line)
				} else if strings.HasPrefix(line, "state move") {
					lines = append(lines, line+" --dry-run")
				}
			}
			for _, line := range lines {
				r.Run(r.words(line + " --format json")...)
			}
		})
	}
}

func isHCL(name string) bool {
	return slices.Contains([]string{".tf", ".tofu", ".hcl"}, path.Ext(name))
}

// staysWellFormed gives a test that no file has become unparsable or unformatted since now.
func staysWellFormed(r *runner) func() error {
	faults := func() map[string]bool {
		found := map[string]bool{}
		for _, name := range r.Tracked() {
			if src, err := os.ReadFile(r.Path(name)); err == nil && isHCL(name) {
				found[path.Base(name)+" does not parse"] = found[path.Base(name)+" does not parse"] || syntax.Parse(name, src).Err != nil
				found[path.Base(name)+" is not formatted"] = found[path.Base(name)+" is not formatted"] || !edit.Formatted(src)
			}
		}
		return found
	}
	before := faults()
	indented, _ := r.TryGit("grep", "-l", "^\t", "--", "*.tf")
	tabs := indented != ""
	return func() error {
		for fault, found := range faults() {
			_, existed := before[fault]
			// A new file takes the indentation of its neighbours, whatever fmt thinks of it.
			if found && !before[fault] && (existed || !tabs || strings.HasSuffix(fault, "parse")) {
				return fmt.Errorf("some %s", fault)
			}
		}
		return nil
	}
}

func TestSavedStyles(t *testing.T) {
	t.Parallel()
	for _, c := range offlineCases(t) {
		if len(c.Values("edit")) > 0 || strings.Contains(strings.Join(c.Values("run"), " "), "$WORK") {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			want := resultSavedAs(t, c, fixture.Style{})
			for _, style := range []fixture.Style{{CRLF: true}, {BOM: true}, {NoFinalNewline: true}} {
				got := resultSavedAs(t, c, style)
				for name := range want {
					if got[name] != want[name] || len(got) != len(want) {
						t.Errorf("saved as %+v, %s is\n%s\nand not\n%s", style, name, got[name], want[name])
					}
				}
			}
		})
	}
}

// resultSavedAs runs a case with its code saved in one style, and gives the files without that style.
func resultSavedAs(t *testing.T, c *fixture.Case, style fixture.Style) map[string]string {
	styled := &fixture.Case{Name: c.Name, Steps: c.Steps, Files: slices.Clone(c.Files)}
	for i, file := range styled.Files {
		// A heredoc needs its newline.
		if isHCL(file.Path) && syntax.Parse(file.Path, []byte(strings.TrimRight(file.Text, "\n"))).Err == nil {
			styled.Files[i].Style = style
		}
	}
	r := &runner{Sandbox: sandbox.Offline(t, styled)}
	for _, step := range offlineSteps(c) {
		if line, _, _ := strings.Cut(step.Value, " => "); step.Key == "run" || step.Key == "try" {
			r.Run(r.words(line)...)
		}
	}
	files := map[string]string{}
	for _, name := range r.Tracked() {
		src, _ := os.ReadFile(r.Path(name))
		text := string(src)
		if crlf := strings.Count(text, "\r\n"); isHCL(name) && crlf > 0 && crlf != strings.Count(text, "\n") {
			t.Errorf("%s has mixed line ends:\n%q", name, text)
		}
		if strings.LastIndex(text, syntax.BOM) > 0 {
			t.Errorf("%s has a BOM in its middle:\n%q", name, text)
		}
		files[name] = strings.TrimRight(strings.NewReplacer("\r\n", "\n", syntax.BOM, "").Replace(text), "\n")
	}
	return files
}
