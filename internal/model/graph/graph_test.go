package graph_test

import (
	"fmt"
	"maps"
	"reflect"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

// outcome is the reason of a lookup's problem, or else the directory of its producer.
func outcome(lookup *graph.Lookup) string {
	if lookup.Problem != nil {
		return string(lookup.Problem.Reason)
	}
	return lookup.Producer.Dir
}

func state(key string) string {
	return fmt.Sprintf("remote_state {\n  backend = \"s3\"\n  config = { bucket = \"b\", key = %s }\n}\n", key)
}

// reader is a module with one lookup, whose key may use var.key.
func reader(key string) string {
	return fmt.Sprintf(`variable "key" {}
data "terraform_remote_state" "a" {
  backend = "s3"
  config  = { bucket = "b", key = %s }
}
output "id" { value = data.terraform_remote_state.a.outputs.id }
`, key)
}

// twoUnits has app read the state of vpc. The changes replace its files, or add to them.
func twoUnits(t *testing.T, changes fixture.Files) *graph.Graph {
	files := fixture.Files{
		"vpc/terragrunt.hcl": state(`"vpc"`),
		"vpc/main.tf":        `output "id" { value = 1 }`,
		"app/terragrunt.hcl": state(`"app"`),
		"app/main.tf":        reader(`"vpc"`),
	}
	maps.Copy(files, changes)
	return load(t, files)
}

func lookupOfApp(g *graph.Graph) *graph.Lookup { return g.Unit("app").Reaches[0].Lookups[0] }

func TestALookupIsMatchedWithItsProducer(t *testing.T) {
	const plain = "terraform {\n  backend \"s3\" {\n    bucket = \"b\"\n    key = \"old\"\n  }\n}\n"
	for _, c := range []struct {
		name  string
		files fixture.Files
		want  string
	}{
		{"the same key", nil, "vpc"},
		{"one unknown on both sides", fixture.Files{
			"vpc/terragrunt.hcl": state(`get_env("KEY")`),
			"app/terragrunt.hcl": state(`"app"`) + `inputs = { key = get_env("KEY") }`,
			"app/main.tf":        reader("var.key"),
		}, "vpc"},
		{"nobody's key", fixture.Files{"app/main.tf": reader(`"other"`)}, "no-producer"},
		{"an unknown key", fixture.Files{"app/main.tf": reader("var.key")}, "unknown-location"},
		{"two owners", fixture.Files{"twin/terragrunt.hcl": state(`"vpc"`), "twin/main.tf": ""}, "ambiguous-producer"},
		{"a plain root", fixture.Files{"old/main.tf": plain, "app/main.tf": reader(`"old"`)}, "unmanaged-producer"},
		{"its own state", fixture.Files{"app/main.tf": reader(`"app"`)}, "cycle"},
		{"two that read each other", fixture.Files{"vpc/main.tf": reader(`"app"`)}, "cycle"},
		{"a broken producer", fixture.Files{"vpc/terragrunt.hcl": "inputs = {"}, "parse-error"},
		{"a backend with no rule", fixture.Files{
			"app/main.tf": strings.Replace(reader(`"vpc"`), "s3", "nonesuch", 1),
		}, "unsupported-backend"},
	} {
		if got := outcome(lookupOfApp(twoUnits(t, c.files))); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestTheRemedyFollowsTheOriginOfAnUnknown(t *testing.T) {
	const nameProducer = `producer = "PATH/OF/UNIT"`
	for _, c := range []struct{ input, key, want string }{
		{`get_env("KEY")`, "var.key", `env = { KEY = "VALUE" }`},
		{`get_aws_account_id()`, "var.key", `unknowns = { "get_aws_account_id()" = "VALUE" }`},
		{`run_cmd("key")`, "var.key", `unknowns = { "run_cmd(\"key\")" = "VALUE" }`},
		// A command is no dependency, whatever its words say.
		{`run_cmd("echo", "the outputs of vpc")`, "var.key", "unknowns = {"},
		{`""`, "data.aws_region.a.name", `unknowns = { "data.aws_region.a.name" = "VALUE" }`},
		{`""`, "data.terraform_remote_state.b.outputs.key", nameProducer},
		{`""`, "aws_s3_object.a.key", nameProducer},
		{`dependency.vpc.outputs.key`, "var.key", nameProducer},
		{`timestamp()`, "var.key", nameProducer},
	} {
		own := fmt.Sprintf("dependency \"vpc\" {\n  config_path = \"../vpc\"\n}\ninputs = { key = %s }\n", c.input)
		g := twoUnits(t, fixture.Files{"app/terragrunt.hcl": state(`"app"`) + own, "app/main.tf": reader(c.key)})
		if got := lookupOfApp(g).Problem.Config; !strings.Contains(got, c.want) {
			t.Errorf("%s, %s: the config is\n%s\nwithout %s", c.input, c.key, got, c.want)
		}
	}
}

func TestCycles(t *testing.T) {
	for _, c := range []struct {
		edges graph.Edges
		want  [][]string
	}{
		{graph.Edges{"a": {"b", "c"}, "b": {"c"}}, nil},
		{graph.Edges{"a": {"a"}}, [][]string{{"a", "a"}}},
		{graph.Edges{"a": {"b"}, "b": {"c", "a"}, "c": {"a"}}, [][]string{{"a", "b", "a"}}},
		{graph.Edges{"a": {"b"}, "b": {"a", "c"}, "c": {"d"}, "d": {"c"}}, [][]string{{"a", "b", "a"}, {"c", "d", "c"}}},
	} {
		if got := c.edges.Cycles(); !reflect.DeepEqual(got, c.want) {
			t.Errorf("the cycles of %v are %v, want %v", c.edges, got, c.want)
		}
	}
}

func TestAnEnvironmentIsFoundByItsNameOrPath(t *testing.T) {
	files := fixture.Files{}
	for _, dir := range []string{"eu/envs/prod/app", "us/envs/prod/app", "us/envs/stage/app"} {
		files[dir+"/terragrunt.hcl"] = ""
		files[dir+"/main.tf"] = ""
	}
	g := load(t, files)
	for name, want := range map[string]string{
		"stage":        "us/envs/stage",
		"eu/envs/prod": "eu/envs/prod",
		"prod":         "",
		"dev":          "",
	} {
		if got, err := g.Environment(name); got != want || (err != nil) != (want == "") {
			t.Errorf("%s is %q, %v; want %q", name, got, err, want)
		}
	}
}
