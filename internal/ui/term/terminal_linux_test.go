package term_test

import (
	"os"
	"testing"

	"github.com/tfrewire/tfrewire/internal/ui/term"
)

func TestColourOnATerminal(t *testing.T) {
	terminal, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = terminal.Close() }()
	for _, c := range []struct{ term, noColor, want string }{{"xterm", "", "\x1b[31mx\x1b[0m"}, {"xterm", "1", "x"}, {"dumb", "", "x"}} {
		t.Setenv("TERM", c.term)
		t.Setenv("NO_COLOR", c.noColor)
		if got := term.Colours(terminal).Red("x"); got != c.want {
			t.Errorf("TERM=%s NO_COLOR=%s gives %q, want %q", c.term, c.noColor, got, c.want)
		}
	}
}
