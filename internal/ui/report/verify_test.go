package report

import (
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/live/verify"
	"github.com/tfrewire/tfrewire/internal/ui/term"
)

func TestNamesAndValuesStayText(t *testing.T) {
	long := strings.Repeat("x", 1000)
	result := &verify.Report{Units: []verify.Unit{{Unit: "<b>@team\x1b[0m", Status: verify.Different, Differences: []verify.Difference{
		{Address: "r[\"```\"]", Attributes: []verify.Attribute{{Path: "a", Base: long + "one" + long, Head: long + "two" + long}}},
	}}}}
	text, markdown := Verified(result, term.Palette{}), Markdown(result)
	if strings.Contains(text+markdown, "\x1b") || !strings.Contains(markdown, `\<b\>\@team`) || strings.Count(markdown, "\n````") != 2 {
		t.Errorf("got\n%s\n%s", text, markdown)
	}
	if len(text) > 1000 || !strings.Contains(text, "xonex") || !strings.Contains(text, "xtwox") {
		t.Errorf("a long value is not cut around the difference:\n%s", text)
	}
	for range 10 {
		result.Units = append(result.Units, result.Units...)
	}
	if markdown = Markdown(result); len(markdown) > 65536 || !strings.Contains(markdown, "There is no room for") {
		t.Errorf("a comment of %d bytes", len(markdown))
	}
}
