//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

func styles() []fixture.Style {
	all := fixture.Style{CRLF: true, BOM: true, NoFinalNewline: true}
	if wholeMatrix {
		return []fixture.Style{all, {CRLF: true}, {BOM: true}, {NoFinalNewline: true}}
	}
	return []fixture.Style{all}
}

// requireSameInEveryStyle repeats the runs that first has made, with the case's code saved in each style.
func requireSameInEveryStyle(t *testing.T, first *runner) {
	t.Helper()
	steps := offlineSteps(first.Case)
	// A person's change is written for the text as the archive has it.
	if slices.ContainsFunc(steps, isChange) {
		return
	}
	steps = slices.DeleteFunc(steps, func(step fixture.Step) bool { return !isRun(step) })
	want := first.Files()
	for _, style := range styles() {
		got, err := resultOf(t, savedAs(first.Case, style), steps, first.results)
		if err == nil {
			err = requireSameText(got, want)
		}
		if err != nil {
			t.Errorf("saved as %+v: %v", style, err)
		}
	}
}

func savedAs(c *fixture.Case, style fixture.Style) *fixture.Case {
	styled := *c
	styled.Files = slices.Clone(c.Files)
	for i, file := range styled.Files {
		if !isHCL(file.Path) {
			continue
		}
		// A heredoc at the end of a file needs its newline.
		if syntax.Parse(file.Path, []byte(strings.TrimRight(file.Text, "\n"))).Err == nil {
			styled.Files[i].Style = style
		}
	}
	return &styled
}

// resultOf gives the files that a case's runs leave. Each run must exit as it did in results.
func resultOf(t *testing.T, c *fixture.Case, steps []fixture.Step, results []sandbox.Result) (fixture.Files, error) {
	r := &runner{Sandbox: sandbox.Offline(t, c)}
	r.Setenv("GOMAXPROCS", "1")
	for i, step := range steps {
		if _, err := r.call(r.Dir, r.arguments(step), results[i].Code); err != nil {
			return nil, err
		}
	}
	return r.Files(), nil
}

// requireSameText compares files less their style, which must be one throughout each of them.
func requireSameText(got, want fixture.Files) error {
	if len(got) != len(want) {
		return fmt.Errorf("the files are %q", slices.Sorted(maps.Keys(got)))
	}
	for name, text := range got {
		crlf := strings.Count(text, "\r\n")
		if isHCL(name) && crlf > 0 && crlf != strings.Count(text, "\n") {
			return fmt.Errorf("%s has mixed line ends:\n%q", name, text)
		}
		if strings.LastIndex(text, syntax.BOM) > 0 {
			return fmt.Errorf("%s has a BOM in its middle:\n%q", name, text)
		}
		if unstyled(text) != unstyled(want[name]) {
			return errors.New(udiff.Unified("as written", name, unstyled(want[name]), unstyled(text)))
		}
	}
	return nil
}

var plainText = strings.NewReplacer("\r\n", "\n", syntax.BOM, "")

// unstyled also hides the ids of commits in a module's repository, which change with its style.
func unstyled(text string) string {
	text = strings.TrimRight(plainText.Replace(text), "\n") + "\n"
	return objectID.ReplaceAllString(text, "<ID>")
}
