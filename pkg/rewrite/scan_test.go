package rewrite_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/pkg/rewrite"
)

func TestScanRootsForecastsTheVerdictsAfterAnAdoption(t *testing.T) {
	c := fixture.Load(t, filepath.Join(fixture.Root(t), "fixtures", "offline", "adopt-scan-plain-roots.txtar"))
	g := load(t, c.Repo(t))
	convertible := func(verdicts []rewrite.Verdict) []string {
		var found []string
		for _, v := range verdicts {
			if v.Status == rewrite.StatusConvertible {
				found = append(found, fmt.Sprintln(v.Unit, v.Address, v.Producer))
			}
		}
		return found
	}

	forecast := must(rewrite.ScanRoots(t.Context(), g, rewrite.ScanOptions{}))(t)
	adopted := must(rewrite.AdoptContext(t.Context(), g, rewrite.Adoption{}))(t)
	after := must(adopted.After(t.Context()))(t)
	want := convertible(must(rewrite.Scan(t.Context(), after, rewrite.ScanOptions{}))(t))

	if got := convertible(forecast.Lookups); len(got) != 4 || !slices.Equal(got, want) {
		t.Errorf("the forecast is %q, and the scan afterwards %q", got, want)
	}
	if len(forecast.Left) != 1 || forecast.Left[0].Root != "legacy" || !slices.Equal(forecast.Adopted, adopted.Adopted) {
		t.Errorf("the forecast adopts %v and leaves %v", forecast.Adopted, forecast.Left)
	}
}
