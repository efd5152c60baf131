package report_test

import (
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/ui/report"
	"github.com/tfrewire/tfrewire/internal/ui/term"
)

func TestColour(t *testing.T) {
	got := report.Diff("diff --git a/x b/x\n--- a/x\n@@ -1 +1 @@\n--- gone\r\n+\x1b[2J\n same\n", term.Palette{Enabled: true})
	want := "<1mdiff --git a/x b/x<0m\n<1m--- a/x<0m\n<36m@@ -1 +1 @@<0m\n<31m--- gone<0m\n<32m+\\x1b[2J<0m\n same\n"
	if got = strings.ReplaceAll(got, "\x1b[", "<"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestBinaryContentIsLeftOut(t *testing.T) {
	got := report.Diff("diff --git a/x b/x\nGIT binary patch\nliteral 1\nIcmZPo000310RR91\n\ndiff --git a/y b/y\n", term.Palette{})
	if want := "diff --git a/x b/x\nBinary content is not shown.\ndiff --git a/y b/y\n"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
