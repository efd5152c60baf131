//go:build e2e

package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/estate"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

func TestALargeEstateConvertsWholeInAnyNumberOfRuns(t *testing.T) {
	t.Parallel()
	s := sandbox.New(t, fixture.Of(estate.Large(1)), sandbox.Tofu)
	requireEqual(t, "the scan fits a screen", strings.Count(s.Expect(0, "scan").Stdout, "\n") < 24, true)
	requireText(t, s.Expect(0, "convert").Stderr, "634 lookups wired", "150 blocks removed")
	if err := (&runner{Sandbox: s}).left("0"); err != nil {
		t.Error(err)
	}
	format := exec.Command("sh", "-c", "tofu fmt -check -recursive && terragrunt hcl fmt --check")
	format.Dir, format.Env = s.Dir, s.Env()
	if output, err := format.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}
	s.Expect(0, "check")

	s.Git("switch", "-q", "main")
	for _, environment := range estate.Environments() {
		s.Expect(0, "convert", "--env", environment)
	}
	requireEqual(t, "one environment at a time, against all at once", s.Git("diff", "--stat", "tfrewire/convert"), "")
}
