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
		if skim([]byte(src)) == nil || build("main.tf", []byte(src), nil) == nil {
			t.Errorf("did not build %q", src)
		}
	}
	for _, src := range []string{"a = \"é\"\n", BOM + "a = 1\n", "/* a */ b = 1\n", "#"} {
		if build("main.tf", []byte(src), nil) != nil {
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
	for _, src := range fixtureFiles(t) {
		if requireParsersTree(t, src) {
			built++
		}
	}
	if built < 1000 {
		t.Fatalf("built %d files", built)
	}
}

func fixtureFiles(t *testing.T) [][]byte {
	t.Helper()
	var sources [][]byte
	err := filepath.WalkDir("../../../fixtures", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != ".txtar" {
			return err
		}
		data, err := os.ReadFile(name)
		for _, file := range txtar.Parse(data).Files {
			sources = append(sources, file.Data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return sources
}

func TestAnEditedFileSharesOnlyTheBlocksAboveTheEdit(t *testing.T) {
	const first = "a {\n  inner {}\n}\nx = 1\n"
	before := Parse("main.tf", []byte(first+"b {\n  y = 1\n}\nc {}\n"))
	after := Parse("main.tf", []byte(first+"b {\n  y = 2\n}\nc {}\n"))
	after.earlier = before
	for i, shared := range []bool{true, false, false} {
		if (after.Body().Blocks[i] == before.Body().Blocks[i]) != shared {
			t.Errorf("block %d: shared should be %t", i, shared)
		}
	}
}

func FuzzAnEditedFileHasTheParsersTree(f *testing.F) {
	for _, src := range slices.Concat(common, buildable) {
		for _, at := range []int{len(src), strings.LastIndex(src, "}"), strings.Index(src, "}") + 1} {
			f.Add(src, max(at, 0), "\nmore {\n  a = 1\n}\n")
			f.Add(src, max(at, 0), " # é")
		}
	}
	f.Fuzz(func(t *testing.T, src string, at int, inserted string) {
		if at < 0 || at > len(src) {
			return
		}
		edited := src[:at] + inserted + src[at:]
		for _, versions := range [][2]string{{src, edited}, {edited, src}} {
			after := Parse("main.tf", []byte(versions[1]))
			after.earlier = Parse("main.tf", []byte(versions[0]))
			parsed, _ := hclsyntax.ParseConfig(after.Src, "main.tf", hcl.InitialPos)
			if after.Err == nil && !reflect.DeepEqual(after.Body(), parsed.Body) {
				t.Fatalf("the tree of %q differs after %q", versions[1], versions[0])
			}
		}
	})
}

// requireParsersTree reports whether the builder takes a source. Every node and range must then be the parser's.
func requireParsersTree(t *testing.T, src []byte) bool {
	t.Helper()
	if skim(src) == nil {
		return false
	}
	body := build("main.tf", src, nil)
	if body == nil {
		return false
	}
	parsed, _ := hclsyntax.ParseConfig(src, "main.tf", hcl.InitialPos)
	if !reflect.DeepEqual(body, parsed.Body) {
		t.Fatalf("the trees of %q differ", src)
	}
	return true
}
