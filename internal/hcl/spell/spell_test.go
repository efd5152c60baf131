package spell

import (
	"testing"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// Quote and IsIdentifier take a short cut for plain names, which must not show.
func FuzzShortCutsAgreeWithHCL(f *testing.F) {
	for _, seed := range []string{"", "a", "_a-1", "1a", "-a", " a", "a ", "a.b", "#a", "/**/a", "a\n", "é", "e\u0301", `"`, `\`, "${a}", "%{a}", "$", "\x7f", "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, want := Quote(text), Literal(cty.StringVal(text)); got != want {
			t.Errorf("Quote gave %s, want %s", got, want)
		}
		if got := syntax.IsIdentifier(text); got != hclsyntax.ValidIdentifier(text) {
			t.Errorf("IsIdentifier(%q) gave %v", text, got)
		}
	})
}
