package term_test

import (
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/tfrewire/tfrewire/internal/term"
)

func TestSafe(t *testing.T) {
	for name, want := range map[string]string{
		"pré prod/日本.tf": "pré prod/日本.tf", "a\x1b[2Jb": `a\x1b[2Jb`, "a\nb\tc\r": `a\nb\tc\r`, "\u202efdp": `\u202efdp`, "\xff\u009b": `\xff\u009b`,
	} {
		if got := term.Safe(name); got != want {
			t.Errorf("Safe(%q) = %q, want %q", name, got, want)
		}
	}
	if got := term.SafeText("a\n\tb\a"); got != "a\n\tb\\a" {
		t.Errorf("SafeText gives %q", got)
	}
}

func TestAShellReadsACommandBack(t *testing.T) {
	words := []string{"plain", "", "a b", "it's", "$(echo x)", "`echo x`", "*", "{a,b}", "~", "#", "=x", `a\b"`, "é"}
	out, err := exec.Command("sh", "-c", term.Command(append([]string{"printf", "%s|"}, words...)...)).Output()
	if want := strings.Join(words, "|") + "|"; err != nil || string(out) != want {
		t.Errorf("the shell read %q, want %q: %v", out, want, err)
	}
	if got, want := term.Command("x", "a\n'b"), `x $'a\012\047b'`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPlainOutsideATerminal(t *testing.T) {
	if got := term.Colours(&strings.Builder{}).Red("x"); got != "x" {
		t.Errorf("got %q", got)
	}
}

func TestProgressInALogIsShort(t *testing.T) {
	var log strings.Builder
	progress := term.NewProgress(&log, "Planning", 1000)
	var workers sync.WaitGroup
	for range 1000 {
		workers.Go(progress.Step)
	}
	workers.Wait()
	progress.Close()
	if got := log.String(); strings.Count(got, "\n") != 10 || !strings.HasSuffix(got, "Planning: 900/1000\nPlanning: 1000/1000\n") {
		t.Errorf("the log is %q", got)
	}
	nothing := term.NewProgress(&log, "Planning", 0)
	nothing.Step()
	nothing.Close()
}
