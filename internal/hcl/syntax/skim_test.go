package syntax

import (
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// common is what a skim must accept for most files to stay unparsed.
var common = []string{
	"",
	"resource \"a\" \"b\" {}",
	"# note\nresource a b {\n  x = 1 // why\n  /* and\n */ y = -2.5\n\n  inner {\n    x = !var.on\n  }\n}\n",
	"locals {\n  a = var.x == \"p\" ? f(1, [2, 3,], ) : (\n1 + 2 % 3\n)\n  b = a.b[0][*].c[\"d\"]\n}\n",
	"locals {\n  a = { k = 1, \"q\" : 2\n    (var.k) = {}\n  }\n  b = [for i, v in var.l : v if i > 0]\n  c = {\n for v in l : v.k => v... }\n}\n",
	"output \"o\" {\n  value = \"é \\\"${var.a}\\n ${f(\"${b}\")} 5% $x\"\n}\n",
	"data \"d\" \"e\" {\n  a = <<-EOT\n    {\"k\": \"${var.a}\\\"}\n    EOT\n  b = f(<<X\nx\nX\n  )\n}\n",
}

var broken = []string{
	"a {", "}", "a {\n  x = \n}\n", "a {\n  x = 1\n  x = 2\n}\n", "a {\n  x = 1 y = 2\n}\n", "a {} b {}\n", "a {\n  x = \"\n\"\n}\n",
	"a {\n  x = [1 2]\n}\n", "a {\n  x = { k }\n}\n", "a {\n  x = [for v in l : v => v]\n}\n", "a {\n  x = b ? c\n}\n", "a {\n  x = \"\\q\"\n}\n",
	"a {\n  x = <<E\nE }\n", "a \"${b}\" {}\n", "/* a {}\n", "a {\n  x = \"\xff\"\n}\n", "a {\n  x = \"%{ if a }\"\n}\n", "a {\n  x = 1 }\n",
}

func TestSkimAcceptsCommonCode(t *testing.T) {
	for _, src := range common {
		for _, saved := range []string{src, BOM + strings.ReplaceAll(src, "\n", "\r\n")} {
			if skim([]byte(saved)) == nil {
				t.Errorf("gave up on %q", saved)
			}
		}
	}
}

func TestBrokenCodeIsReportedAtOnce(t *testing.T) {
	for _, src := range broken {
		if Parse("main.tf", []byte(src)).Err == nil {
			t.Errorf("no error for %q", src)
		}
	}
}

func FuzzSkimAgreesWithTheParser(f *testing.F) {
	for _, src := range slices.Concat(common, broken) {
		f.Add([]byte(src))
	}
	f.Fuzz(func(t *testing.T, src []byte) {
		kinds := skim(src)
		if kinds == nil {
			return
		}
		parsed, problems := hclsyntax.ParseConfig(src, "main.tf", hcl.InitialPos)
		if problems.HasErrors() {
			t.Fatalf("accepted %q: %v", src, problems)
		}
		body, _ := parsed.Body.(*hclsyntax.Body)
		want := []string{}
		for _, block := range body.Blocks {
			if !slices.Contains(want, block.Type) {
				want = append(want, block.Type)
			}
		}
		if !slices.Equal(kinds, want) {
			t.Fatalf("found %q in %q, not %q", kinds, src, want)
		}
	})
}
