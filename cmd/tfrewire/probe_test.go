package main

import (
	"context"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/ui/cli"
)

// probeRun is what a command line did.
type probeRun struct {
	code           int
	stdout, stderr string
}

func probe(ctx context.Context, commands []func() *cli.Command, args ...string) probeRun {
	var stdout, stderr strings.Builder
	code := program(commands).Run(ctx, args, &stdout, &stderr)
	return probeRun{code, stdout.String(), stderr.String()}
}

// expect checks the exit code, and that each stream holds a text, or is empty when the text is.
func (r probeRun) expect(t *testing.T, code int, stdout, stderr string) {
	t.Helper()
	holds := func(text, part string) bool { return strings.Contains(text, part) && (part != "" || text == "") }
	if r.code != code || !holds(r.stdout, stdout) || !holds(r.stderr, stderr) {
		t.Errorf("want exit %d, stdout %q and stderr %q; got exit %d\n-- stdout --\n%s-- stderr --\n%s", code, stdout, stderr, r.code, r.stdout, r.stderr)
	}
}
