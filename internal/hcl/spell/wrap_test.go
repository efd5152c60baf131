package spell_test

import (
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/hcl/spell"
)

func TestWrapped(t *testing.T) {
	// L stands for a name that fills most of a line.
	long := strings.NewReplacer("L", strings.Repeat("l", 60))
	for expr, want := range map[string]string{
		`f(a, L)`:                                 `f(a, L)`,
		`concat(L, [L])[0]`:                       "concat(\n  L,\n  [L],\n)[0]",
		`f([L, L])`:                               "f([\n  L,\n  L,\n])",
		`replace(L, "L", "b")`:                    "replace(\n  L,\n  \"L\", \"b\",\n)",
		`{ for k, v in L : k => v if !has(L) }`:   "{\n  for k, v in L : k => v\n  if !has(L)\n}",
		`{ for k, v in L : k => v... if has(L) }`: `{ for k, v in L : k => v... if has(L) }`,
		`f(L, L...)`:                              `f(L, L...)`,
		"f(L, # why\nL)":                          "f(L, # why\nL)",
	} {
		if got := spell.Wrapped("name", long.Replace(expr)); got != long.Replace(want) {
			t.Errorf("%s gives\n%s", expr, got)
		}
	}
}
