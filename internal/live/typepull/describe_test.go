package typepull

import (
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/model/types/typefile"
)

func TestDescribe(t *testing.T) {
	long := `"` + strings.Repeat("x", typefile.MaxInputSize) + `"`
	for _, c := range []struct {
		kind, value    string
		markers, large bool
	}{
		{kind: `"string"`, value: `"a $ {b} 100%"`},
		{kind: `"string"`, value: `"${aws:username}"`, markers: true},
		{kind: `"string"`, value: `"\u0025{x}"`, markers: true},
		{kind: `["map","bool"]`, value: `{"${key}": true}`, markers: true},
		{kind: `["list","string"]`, value: `["$", "{"]`},
		{kind: `"number"`, value: `0.1`},
		{kind: `"number"`, value: `9007199254740992`},
		{kind: `"number"`, value: `9007199254740993`, markers: true},
		{kind: `["list","number"]`, value: `[1, 0.33333333333333333333333333]`, markers: true},
		{kind: `"number"`, value: `1e400`, markers: true},
		{kind: `"string"`, value: `"9007199254740993"`},
		{kind: `"string"`, value: long, large: true},
		{kind: `["list","number"]`, value: "[1" + strings.Repeat(" ", typefile.MaxInputSize) + "]"},
	} {
		outputs, err := describe([]byte(`{"x": {"sensitive": true, "type": ` + c.kind + `, "value": ` + c.value + `}}`))
		if got := outputs["x"]; err != nil || got.Markers != c.markers || got.Large != c.large || !got.Sensitive {
			t.Errorf("%.40s: got %+v, %v", c.value, got, err)
		}
	}
}

func TestDescribeLeavesOutNullAndQuotesNoValue(t *testing.T) {
	if outputs, err := describe([]byte(`{"x": {"type": "dynamic", "value": null}}`)); err != nil || len(outputs) > 0 {
		t.Errorf("got %v, %v", outputs, err)
	}
	if _, err := describe([]byte(`{"x": {"type": "hunter2", "value": "hunter2"}}`)); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}
