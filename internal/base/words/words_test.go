package words_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/base/words"
)

func TestSafe(t *testing.T) {
	for name, want := range map[string]string{
		"pré prod/日本.tf": "pré prod/日本.tf", "a\x1b[2Jb": `a\x1b[2Jb`, "a\nb\tc\r": `a\nb\tc\r`, "\u202efdp": `\u202efdp`, "\xff\u009b": `\xff\u009b`,
	} {
		if got := words.Safe(name); got != want {
			t.Errorf("Safe(%q) = %q, want %q", name, got, want)
		}
	}
	if got := words.SafeText("a\n\tb\a"); got != "a\n\tb\\a" {
		t.Errorf("SafeText gives %q", got)
	}
}

func TestAShellReadsACommandBack(t *testing.T) {
	args := []string{"plain", "", "a b", "it's", "$(echo x)", "`echo x`", "*", "{a,b}", "~", "#", "=x", `a\b"`, "é"}
	out, err := exec.Command("sh", "-c", words.Command(append([]string{"printf", "%s|"}, args...)...)).Output()
	if want := strings.Join(args, "|") + "|"; err != nil || string(out) != want {
		t.Errorf("the shell read %q, want %q: %v", out, want, err)
	}
	if got, want := words.Command("x", "a\n'b"), `x $'a\012\047b'`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
