package e2e

import (
	"flag"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

var update = flag.Bool("update", false, "rewrite what the fixtures expect, and the output that docs/ shows")

var (
	// objectID is a git object's name, whole or short. It changes with the wording of any earlier commit.
	objectID = regexp.MustCompile(`\b([0-9a-f]{40}|[0-9a-f]{12})\b`)
	// shortID is how a summary names a commit.
	shortID = regexp.MustCompile(`\b[0-9a-f]{8}\b`)
	// trailers end every commit. The public API's tests hold them to the steps.
	trailers = regexp.MustCompile(`\n(\nTfrewire-\w+: .*)+`)
	// invisible spells out what an editor would lose from an archive.
	invisible = strings.NewReplacer("\r", "<CR>", "\ufeff", "<BOM>")
)

// record adds one run to the transcript: its summary, its commits, and the diff that its dry run gave.
func (r *runner) record(args []string, base string, preview, result sandbox.Result) {
	var text strings.Builder
	summary := shortID.ReplaceAllString(result.Stdout+result.Stderr, "<ID>")
	fmt.Fprintf(&text, "$ tfrewire %s\n%s[exit %d]\n", strings.Join(args, " "), summary, result.Code)
	commits := r.Git("log", "--reverse", "--format=[commit] %B", base+"..HEAD")
	if commits != "" {
		fmt.Fprintf(&text, "\n%s\n", strings.TrimSpace(trailers.ReplaceAllString(commits, "")))
	}
	if preview.Stdout != "" {
		fmt.Fprintf(&text, "\n%s", preview.Stdout)
	}
	portable := strings.ReplaceAll(text.String(), r.Work, "$WORK")
	portable = objectID.ReplaceAllString(portable, "<ID>")
	if r.transcript.Len() > 0 {
		r.transcript.WriteString("\n")
	}
	r.transcript.WriteString(invisible.Replace(portable))
}

func requireExpected(t *testing.T, c *fixture.Case, transcript string) {
	t.Helper()
	switch {
	case transcript == c.Expected:
	case *update:
		if err := c.SaveExpected(transcript); err != nil {
			t.Fatal(err)
		}
	default:
		difference := udiff.Unified("expected", "got", c.Expected, transcript)
		t.Errorf("%s\nIf that is right, run `make expected`.", difference)
	}
}
