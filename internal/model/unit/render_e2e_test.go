//go:build e2e

package unit_test

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/live/tool"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

var update = flag.Bool("update", false, "record what Terragrunt renders in fixtures/evaluate")

func decode(t *testing.T, document []byte) cty.Value {
	t.Helper()
	var value ctyjson.SimpleJSONValue
	if err := json.Unmarshal(document, &value); err != nil {
		t.Fatal(err)
	}
	return value.Value
}

func rendered(t *testing.T, s *sandbox.Sandbox, c *fixture.Case) rendering {
	t.Helper()
	all := rendering{}
	for _, file := range unitFiles(c) {
		var stderr strings.Builder
		cmd := exec.CommandContext(t.Context(), s.Tools().TerragruntPath(), "render", "--json", "--non-interactive")
		cmd.Dir, cmd.Env, cmd.Stderr = s.Path(path.Dir(file)), append(s.Env(), c.Values("env")...), &stderr
		stdout, err := cmd.Output()
		document, _ := tool.Result{Stdout: stdout}.JSON(tool.HasFields("terraform_binary"))
		if err != nil || document == nil {
			t.Errorf("rendering %s: %v\n%s", file, err, &stderr)
			continue
		}
		config := decode(t, document).AsValueMap()
		if dependencies := config["dependency"]; eval.IsMapping(dependencies) && dependencies.LengthInt() > 0 {
			// Terragrunt adds the paths of the dependency blocks to it.
			delete(config, "dependencies")
		}
		all.addSettings(path.Dir(file), cty.ObjectVal(config))
		for _, output := range c.Values("plan") {
			all.add(path.Dir(file)+": output."+output, plannedOutput(t, s, c, path.Dir(file), output))
		}
	}
	return all
}

func plannedOutput(t *testing.T, s *sandbox.Sandbox, c *fixture.Case, dir, name string) cty.Value {
	t.Helper()
	file := filepath.Join(t.TempDir(), "plan")
	if _, err := s.Tools().Terragrunt(t.Context(), tool.Command{Dir: s.Path(dir), Args: []string{"plan", "-out=" + file}, Env: c.Values("env")}); err != nil {
		t.Fatal(err)
	}
	plan := decode(t, []byte(s.Terragrunt(dir, "show", "-json", file)))
	return plan.GetAttr("output_changes").GetAttr(name).GetAttr("after")
}

func TestRecordedRenderingIsTerragrunts(t *testing.T) {
	t.Parallel()
	for file, c := range evaluationCases(t) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			s := sandbox.New(t, c, sandbox.Tofu)
			text := rendered(t, s, c).text(s.Dir)
			if *update {
				if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			requireSameLines(t, text, recorded(t, file), "the record")
		})
	}
}

func TestEveryCaseEvaluatesAsTerragruntRenders(t *testing.T) {
	t.Parallel()
	for _, c := range fixture.Glob(t, "*") {
		// A case of plain roots starts with no unit.
		if len(unitFiles(c)) == 0 {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			s := sandbox.New(t, c, sandbox.Tofu)
			ours, theirs := evaluated(t, c, s.Dir), rendered(t, s, c)
			for at, text := range ours {
				// An input that needs a dependency's outputs is not static.
				if text == unknown && (strings.Contains(at, ": inputs.") || slices.Contains(c.Values("unknown"), at)) {
					maps.DeleteFunc(theirs, func(key, _ string) bool {
						return key == at || strings.HasPrefix(key, at+".") || strings.HasPrefix(key, at+"[")
					})
					delete(ours, at)
				}
			}
			requireSameLines(t, theirs.text(s.Dir), ours.text(s.Dir), "the evaluator")
		})
	}
}
