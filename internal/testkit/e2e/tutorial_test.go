//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

var (
	// A transcript is a block of the tutorial: commands, which start with a prompt, and what each prints.
	transcript = regexp.MustCompile("(?s)```console\n(.*?)```\n")
	prompt     = regexp.MustCompile(`(?m)^\$ `)
	// A terminal shows a line such as "Planning: 1/4" as a bar, which goes when the work is done.
	progressLine = regexp.MustCompile(`(?m)^[A-Z][a-z ]+: \d+/\d+\n`)
)

// runTutorial runs the page's commands as `make demo` does, and gives each with what it printed.
func runTutorial(t *testing.T) []string {
	t.Helper()
	s := sandbox.New(t, fixture.Of(map[string]string{"unused": ""}), sandbox.Tofu)
	s.Setenv("TFREWIRE_BIN", filepath.Dir(sandbox.Binary(t)))
	s.Setenv("TMPDIR", t.TempDir())
	demo := exec.CommandContext(t.Context(), filepath.Join(fixture.Root(t), "fixtures", "demo.sh"))
	demo.Env = s.Env()
	output, err := demo.Output()
	if err != nil {
		t.Fatalf("the tutorial stopped: %v\n%s", err, output)
	}
	return prompt.Split(progressLine.ReplaceAllString(string(output), ""), -1)[1:]
}

func TestTheTutorialShowsWhatItsCommandsPrint(t *testing.T) {
	t.Parallel()
	steps := runTutorial(t)
	current := transcript.ReplaceAllStringFunc(readDoc(t, "tutorial.md"), func(shown string) string {
		commands := len(prompt.FindAllString(shown, -1))
		printed := "```console\n$ " + strings.Join(steps[:commands], "$ ") + "```\n"
		steps = steps[commands:]
		// A commit's id depends on the time at which it is made.
		if shortID.ReplaceAllString(printed, "ID") == shortID.ReplaceAllString(shown, "ID") {
			return shown
		}
		if !*update {
			t.Errorf("the page shows\n%s\nand the run gives\n%s\nIf that is right, run this test with -update, "+
				"and reread the page.", shown, printed)
		}
		return printed
	})
	requireEqual(t, "the commands outside a console block", len(steps), 0)
	if *update {
		page := filepath.Join(fixture.Root(t), "docs", "tutorial.md")
		if err := os.WriteFile(page, []byte(current), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
