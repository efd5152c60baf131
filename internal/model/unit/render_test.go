package unit_test

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

// A rendering is a unit's settings as lines of "path = JSON", with the root spelled $ROOT. Beside each case in
// fixtures/evaluate lies what the real Terragrunt renders; the e2e tests keep that true, and rewrite it under -update.
// A case's `env: NAME=VALUE` sets a variable, and `plan: NAME` adds that output of a real plan of each unit.
type rendering map[string]string

const unknown = "(unknown)"

func (r rendering) add(at string, value cty.Value) {
	switch {
	case eval.Countable(value) && value.LengthInt() > 0:
		i := 0
		for key, element := range value.Elements() {
			if eval.IsMapping(value) {
				r.add(at+"."+key.AsString(), element)
			} else {
				r.add(fmt.Sprintf("%s[%03d]", at, i), element)
			}
			i++
		}
	case !eval.Known(value):
		r[at] = unknown
	case value.IsNull():
		r[at] = "null"
	default:
		text, _ := ctyjson.Marshal(value, value.Type())
		r[at] = string(text)
	}
}

// addSettings takes the part of a configuration that tfrewire relies on, in the shape of `render --json`.
func (r rendering) addSettings(dir string, config cty.Value) {
	for _, name := range []string{"terraform.source", "remote_state.backend", "remote_state.config", "dependencies.paths", "inputs"} {
		value := config
		for step := range strings.SplitSeq(name, ".") {
			value = eval.Field(value, step)
		}
		if !value.IsNull() && !value.RawEquals(cty.StringVal("")) && (!eval.Countable(value) || value.LengthInt() > 0) {
			r.add(dir+": "+name, value)
		}
	}
}

func (r rendering) text(root string) string {
	var text strings.Builder
	for _, at := range slices.Sorted(maps.Keys(r)) {
		fmt.Fprintf(&text, "%s = %s\n", at, strings.ReplaceAll(r[at], root, "$ROOT"))
	}
	return text.String()
}

func unitFiles(c *fixture.Case) []string {
	var files []string
	for _, file := range c.Files {
		if slices.Contains(unit.FileNames, path.Base(file.Path)) && !tree.Outside(file.Path) && !slices.Contains(c.Values("not-unit"), file.Path) {
			files = append(files, file.Path)
		}
	}
	return files
}

func loaderAt(t *testing.T, root string, env ...string) *unit.Loader {
	t.Helper()
	files, err := tree.Open(root)
	if err != nil {
		t.Fatal(err)
	}
	return &unit.Loader{Tree: files, Syntax: &syntax.Cache{}, Env: graph.Environ(env)}
}

func evaluated(t *testing.T, c *fixture.Case, root string) rendering {
	t.Helper()
	loader, all := loaderAt(t, root, c.Values("env")...), rendering{}
	object := cty.ObjectVal
	for _, file := range unitFiles(c) {
		u := loader.Load(file)
		if len(u.Problems) > 0 {
			t.Errorf("%s: %v", u.Dir, u.Problems)
		}
		config := map[string]cty.Value{"inputs": u.Inputs, "terraform": object(map[string]cty.Value{"source": cty.StringVal(u.Source.Text)})}
		if state := u.RemoteState; state != nil {
			config["remote_state"] = object(map[string]cty.Value{"backend": cty.StringVal(state.Backend), "config": state.Config})
		}
		var paths []string
		for _, order := range u.Order {
			paths = append(paths, order.Path.Text)
		}
		if len(u.Dependencies) == 0 {
			config["dependencies"] = object(map[string]cty.Value{"paths": eval.Strings(paths...)})
		}
		all.addSettings(u.Dir, object(config))
	}
	for _, output := range c.Values("plan") {
		for _, u := range graph.Load(loader.Tree, graph.Options{Env: loader.Env}).Units {
			value, _ := u.Root.Output(output)
			all.add(u.Dir+": output."+output, value)
		}
	}
	return all
}

func evaluationCases(t *testing.T) map[string]*fixture.Case {
	t.Helper()
	names, _ := filepath.Glob(filepath.Join(fixture.Root(t), "fixtures", "evaluate", "*.txtar"))
	cases := map[string]*fixture.Case{}
	for _, name := range names {
		cases[strings.TrimSuffix(name, ".txtar")+".rendered"] = fixture.Load(t, name)
	}
	if len(cases) == 0 {
		t.Fatal("fixtures/evaluate has no case")
	}
	return cases
}

func requireSameLines(t *testing.T, want, got, whose string) {
	t.Helper()
	wanted, found := slices.Collect(strings.Lines(want)), slices.Collect(strings.Lines(got))
	var report bytes.Buffer
	for _, line := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(wanted, found)))) {
		if !slices.Contains(found, line) {
			report.WriteString("- " + line)
		} else if !slices.Contains(wanted, line) {
			report.WriteString("+ " + line)
		}
	}
	if report.Len() > 0 || want == "" {
		t.Errorf("- Terragrunt, + %s:\n%s", whose, &report)
	}
}

func recorded(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEvaluationEqualsTheRecordedRendering(t *testing.T) {
	for file, c := range evaluationCases(t) {
		t.Run(c.Name, func(t *testing.T) {
			root := c.Write(t)
			requireSameLines(t, recorded(t, file), evaluated(t, c, root).text(filepath.ToSlash(root)), "the evaluator")
		})
	}
}
