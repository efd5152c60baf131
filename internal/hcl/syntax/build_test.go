package syntax

import (
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/rogpeppe/go-internal/txtar"
)

// buildable holds each kind of expression that the builder makes, and some that it must hand to the parser.
var buildable = []string{
	"  \tinclude \"root\" {\n  path = find_in_parent_folders(\"root.hcl\") # why\n}\n\ninputs = {}  ",
	"a = \"\"\nb = \"${x}\"\nc = \"x${ y.z }${\"${1}\"}w\"\nd = \"5% $x\\n\"\ne = \"$x\"\n",
	"a = [1, 2.5, true, null, [], f(), g(\n  a.b . c, /* d */ e,\n)]\nb = true.c\nc = a[0]\n",
	"a = {\n  k = 1, \"q\" : { r = [\n1] } // s\n\n  t.u = v\n}\nb = { (k) = 1 }\nc = { a == b = 1 }\n",
	"a = { for k in l : k => k }\nb = [\n for k in l : k]\nc = f(for)\nd = [a\n+ 1]\ne = -1\nf = a ? b : c # g\n",
	"a b \"c\" \"\" {\n  x = <<-EOT\n    ${y}\n    EOT\n  inner {}\n}\n",
}

func TestBuilderTakesPlainFilesAndLeavesOthers(t *testing.T) {
	for _, src := range buildable {
		if skim([]byte(src)) == nil || build("main.tf", []byte(src)) == nil {
			t.Errorf("did not build %q", src)
		}
	}
	for _, src := range []string{"a = \"é\"\n", BOM + "a = 1\n", "/* a */ b = 1\n", "#"} {
		if build("main.tf", []byte(src)) != nil {
			t.Errorf("built %q", src)
		}
	}
}

func FuzzBuilderAgreesWithTheParser(f *testing.F) {
	for _, src := range slices.Concat(common, buildable) {
		f.Add([]byte(src))
		f.Add([]byte(strings.ReplaceAll(src, "\n", "\r\n")))
	}
	f.Fuzz(func(t *testing.T, src []byte) { requireParsersTree(t, src) })
}

func TestBuilderAgreesWithTheParserOnEveryFixture(t *testing.T) {
	built := 0
	err := filepath.WalkDir("../../../fixtures", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != ".txtar" {
			return err
		}
		data, err := os.ReadFile(name)
		for _, file := range txtar.Parse(data).Files {
			if requireParsersTree(t, file.Data) {
				built++
			}
		}
		return err
	})
	if err != nil || built < 1000 {
		t.Fatalf("built %d files: %v", built, err)
	}
}

// requireParsersTree reports whether the builder takes a source. Every node and range must then be the parser's.
func requireParsersTree(t *testing.T, src []byte) bool {
	t.Helper()
	if skim(src) == nil {
		return false
	}
	body := build("main.tf", src)
	if body == nil {
		return false
	}
	parsed, _ := hclsyntax.ParseConfig(src, "main.tf", hcl.InitialPos)
	if !reflect.DeepEqual(body, parsed.Body) {
		t.Fatalf("the trees of %q differ", src)
	}
	return true
}
