// Package internal has no code. Its test holds the layers below it to their order.
package internal

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const modulePath = "github.com/tfrewire/tfrewire/"

// mayImport lists what each layer may use besides itself. An entry covers the packages below it.
var mayImport = map[string][]string{
	"base":    {},
	"files":   {"base"},
	"hcl":     {"base", "files"},
	"model":   {"base", "files", "hcl/syntax", "hcl/eval", "hcl/spell"},
	"rewrite": {"base", "files", "hcl", "model"},
	"repo":    {"base", "files", "hcl", "model"},
	"live":    {"base", "files", "hcl", "model", "repo", "rewrite/draft", "rewrite/compare", "rewrite/emit"},
	"app":     {"base", "files", "hcl", "model", "repo", "rewrite", "live"},
	"ui":      {"base", "files", "hcl", "model", "repo", "rewrite", "live", "app"},
	"cmd":     {"base", "model", "rewrite", "live", "app", "ui"},
	"pkg":     {"model", "app"},
	"testkit": {"base", "files", "hcl", "model", "repo", "rewrite", "live", "app", "pkg"},
}

// shared are the packages of rewrite that any verb may use. Every other one there is a verb.
var shared = []string{"rewrite/draft", "rewrite/compare", "rewrite/emit", "rewrite/move", "rewrite/wireregion",
	"rewrite/references"}

// allowed takes paths without the module's, and without "internal/".
func allowed(from, to string) bool {
	covers := func(dir string) bool { return to == dir || strings.HasPrefix(to, dir+"/") }
	parts := strings.Split(from, "/")
	layer := parts[0]
	switch {
	case !covers(layer):
		return slices.ContainsFunc(mayImport[layer], covers)
	case layer == "rewrite":
		return covers(path.Join(parts[:2]...)) || slices.ContainsFunc(shared, covers)
	}
	return true
}

func TestTheRulesRefuse(t *testing.T) {
	for _, pair := range [][2]string{
		{"model/graph", "hcl/edit"},
		{"rewrite/relocate", "rewrite/convert"},
		{"rewrite/draft", "rewrite/convert/usage"},
		{"live/verify", "rewrite/move"},
		{"app/rollout", "ui/term"},
		{"cmd/tfrewire", "repo/git"},
		{"pkg/rewrite", "rewrite/convert"},
		{"app/check", "testkit/fixture"},
	} {
		if allowed(pair[0], pair[1]) {
			t.Errorf("%s may import %s", pair[0], pair[1])
		}
	}
}

// TestImportsFollowTheLayers reads every file but the tests, whatever its build tags.
func TestImportsFollowTheLayers(t *testing.T) {
	check := func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		from := strings.TrimPrefix(path.Dir(name), "internal/")
		layer, _, _ := strings.Cut(from, "/")
		if mayImport[layer] == nil {
			t.Errorf("%s is in no layer", name)
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Join("..", name), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			to, ours := strings.CutPrefix(imported, modulePath)
			if ours && !allowed(from, strings.TrimPrefix(to, "internal/")) {
				t.Errorf("%s may not import %s", name, to)
			}
		}
		return nil
	}
	for _, top := range []string{"cmd", "pkg", "internal"} {
		if err := fs.WalkDir(os.DirFS(".."), top, check); err != nil {
			t.Fatal(err)
		}
	}
}
