package term_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/tfrewire/tfrewire/internal/ui/term"
)

func TestPlainOutsideATerminal(t *testing.T) {
	if got := term.Colours(&strings.Builder{}).Red("x"); got != "x" {
		t.Errorf("got %q", got)
	}
}

func TestProgressInALogIsShort(t *testing.T) {
	var log strings.Builder
	progress := term.Progress{Out: &log}.Start("Planning", 1000)
	var workers sync.WaitGroup
	for range 1000 {
		workers.Go(progress.Step)
	}
	workers.Wait()
	progress.Close()
	if got := log.String(); strings.Count(got, "\n") != 10 || !strings.HasSuffix(got, "Planning: 900/1000\nPlanning: 1000/1000\n") {
		t.Errorf("the log is %q", got)
	}
	nothing := term.Progress{Out: &log}.Start("Planning", 0)
	nothing.Step()
	nothing.Close()
}
