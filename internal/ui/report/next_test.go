package report_test

import (
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/rewrite/adopt"
	"github.com/tfrewire/tfrewire/internal/ui/report"
)

func TestAScanThatFindsNothingSuggestsNoCommand(t *testing.T) {
	var out strings.Builder
	scan := report.Scan{Again: func(words ...string) string { return strings.Join(words, " ") }}
	if err := scan.Write(&out); err != nil {
		t.Fatal(err)
	}
	if got := out.String(); strings.Contains(got, "Next:") || !strings.Contains(got, "no Terragrunt unit here") {
		t.Errorf("the scan printed\n%s", got)
	}
}

func TestConvertIsSuggestedOnlyOnceTheUnitsExist(t *testing.T) {
	adopted := adopt.Result{Units: []adopt.Unit{{Dir: "stage/app", Root: "stage/app"}}}
	for dryRun, next := range map[bool]string{false: "tfrewire convert", true: "run this again without --dry-run"} {
		if got := report.Adoption(adopted, dryRun); !strings.HasSuffix(got, "Next: "+next+"\n") {
			t.Errorf("with dryRun %t, the summary is\n%s", dryRun, got)
		}
	}
}
