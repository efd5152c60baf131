package wireregion_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/region"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/wireregion"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

// shape is one way in which units get their region. In its texts, HOME is that region, PROVIDER the cloud's provider,
// and VAR the usual variable.
type shape struct{ name, locals, root, unit, module string }

const (
	fromVariable = "variable \"VAR\" {}\nprovider \"PROVIDER\" {\n  region = var.VAR\n}\n"
	withDefault  = "variable \"VAR\" {\n  default = \"HOME\"\n}\nprovider \"PROVIDER\" {\n  region = var.VAR\n}\n"
)

func generated(value string) string {
	return "generate \"provider\" {\n  path = \"provider.tf\"\n  if_exists = \"overwrite\"\n  contents = <<EOF\n" +
		"provider \"PROVIDER\" {\n  region = " + value + "\n}\nEOF\n}\n"
}

func varFile(name string) string {
	return "terraform {\n  extra_arguments \"vars\" {\n    commands = get_terraform_commands_that_need_vars()\n" +
		"    optional_var_files = [find_in_parent_folders(\"" + name + "\")]\n  }\n}\n"
}

var shapes = []shape{
	{name: "literal", root: generated(`"HOME"`)},
	{name: "shared file", root: generated(`"${local.common.VAR}"`) + "inputs = local.common\n"},
	{name: "encoded", root: generated(`${jsonencode(local.common["VAR"])}`)},
	{name: "chain of locals", locals: "a = \"HOME\"\nb = local.a", root: generated(`"${local.b}"`)},
	{name: "variable", root: generated("var.VAR") + "inputs = { VAR = \"HOME\" }\n", module: `variable "VAR" {}`},
	{name: "function", root: "inputs = { VAR = lookup(local.common, \"VAR\", \"\") }\n", module: fromVariable},
	{name: "merged last", root: "inputs = merge({ VAR = \"none\" }, local.common)\n", module: fromVariable},
	{name: "merged first", root: "inputs = merge({ VAR = \"HOME\" }, { size = 1 })\n", module: fromVariable},
	{name: "decoded", root: "inputs = yamldecode(file(find_in_parent_folders(\"env.yaml\")))\n", module: fromVariable},
	{name: "default", module: withDefault},
	{name: "own input", unit: "inputs = { VAR = \"HOME\" }\n", module: fromVariable},
	{name: "own local", unit: "locals {\n  r = \"HOME\"\n}\ninputs = { VAR = local.r }\n", module: fromVariable},
	{name: "exposed", locals: `VAR = "HOME"`, unit: "inputs = { VAR = include.root.locals.VAR }\n", module: fromVariable},
	{name: "exposed whole", locals: "VAR = \"HOME\"", unit: "inputs = include.root.locals\n", module: fromVariable},
	{
		name: "exposed whole and generated", locals: "VAR = \"HOME\"", root: generated(`"${local.VAR}"`),
		unit: "inputs = include.root.locals\n", module: "variable \"VAR\" {}\nvariable \"region\" {\n  default = \"\"\n}\n",
	},
	{name: "environment's var file", root: varFile("env.tfvars"), module: fromVariable},
	{name: "common var file", root: varFile("all.tfvars"), module: fromVariable},
	{name: "literal in the module", module: "provider \"PROVIDER\" {\n  region = \"HOME\"\n}\n"},
	{
		name: "literal beside the input", root: "inputs = local.common\n",
		module: "provider \"PROVIDER\" {\n  region = \"HOME\"\n}\n",
	},
}

// archive has a unit in each of dirs, whose one root keeps their states in HOME.
func (s shape) archive(dirs []string) string {
	text := fmt.Sprintf(`-- root.hcl --
locals {
  common = yamldecode(file(find_in_parent_folders("env.yaml")))
  %s
}
remote_state {
  backend  = "s3"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { bucket = "states", key = path_relative_to_include(), region = local.common.VAR }
}
%s-- modules/app/main.tf --
%s
resource "terraform_data" "this" {}
-- all.tfvars --
VAR = "HOME"
`, s.locals, s.root, s.module)
	for _, env := range []string{"stage", "prod"} {
		text += fmt.Sprintf("-- %[1]s/env.yaml --\nVAR: HOME\n-- %[1]s/env.tfvars --\nVAR = \"HOME\"\n", env)
	}
	for _, dir := range dirs {
		text += fmt.Sprintf(`-- %s/terragrunt.hcl --
include "root" {
  path   = find_in_parent_folders("root.hcl")
  expose = true
}
terraform {
  source = "${get_repo_root()}/modules//app"
}
%s`, dir, s.unit)
	}
	return text
}

func TestACopyRendersItsOwnRegion(t *testing.T) {
	t.Parallel()
	clouds := []struct{ provider, variable, home, second string }{
		{"aws", "aws_region", "us-east-1", "eu-west-1"},
		{"google", "gcp_region", "us-central1", "europe-west4"},
	}
	neighbours := map[string][]string{"alone": nil, "with global and flat": {"stage/_global/iam", "prod/app"}}
	for _, cloud := range clouds {
		for _, s := range shapes {
			for layout, others := range neighbours {
				t.Run(cloud.provider+"/"+s.name+"/"+layout, func(t *testing.T) {
					t.Parallel()
					dirs := append([]string{"stage/" + cloud.home + "/app"}, others...)
					fill := strings.NewReplacer("HOME", cloud.home, "PROVIDER", cloud.provider, "VAR", cloud.variable)
					g := wire(t, fill.Replace(s.archive(dirs)))

					g = withCopy(t, g, cloud.home, cloud.second)
					requireRegions(t, g, "stage/"+cloud.second+"/app", cloud.second, cloud.home)
					for _, dir := range dirs {
						requireRegions(t, g, dir, cloud.home, cloud.home)
					}
					requireMisspellingFails(t, g, "stage/"+cloud.second)
				})
			}
		}
	}
}

// wire takes the step in stage, and requires it to be complete and final.
func wire(t *testing.T, archive string) *graph.Graph {
	t.Helper()
	files, err := tree.Open(fixture.Text(t, archive).Write(t))
	if err != nil {
		t.Fatal(err)
	}
	d := draft.New(graph.Load(files, graph.Options{}))
	for range 2 {
		result, err := wireregion.Step(d, wireregion.Options{Env: "stage"})
		if err != nil || len(result.Diagnostics) > 0 || len(result.Wired) != 1 {
			t.Fatalf("got %+v and %v, and want one wired unit with no warning", result, err)
		}
	}
	if steps := len(d.Plan().Steps); steps != 1 {
		t.Fatalf("two runs made %d steps", steps)
	}
	return d.Graph()
}

// withCopy copies a region's directory, and changes nothing in the copy but its region.hcl.
func withCopy(t *testing.T, g *graph.Graph, from, to string) *graph.Graph {
	t.Helper()
	var changes []tree.Change
	for _, name := range g.Tree.Files("stage/" + from) {
		data, err := g.Tree.Read(name)
		if err != nil {
			t.Fatal(err)
		}
		if strings.HasSuffix(name, region.File) {
			data = []byte(strings.ReplaceAll(string(data), from, to))
		}
		changes = append(changes, tree.Change{Path: strings.Replace(name, from, to, 1), Data: data})
	}
	return g.Reload(g.Tree.With(changes))
}

func requireRegions(t *testing.T, g *graph.Graph, dir, want, wantState string) {
	t.Helper()
	u := g.Unit(dir)
	providers := region.Rendered(g, u).Providers
	if len(u.Problems) > 0 || len(providers) != 1 || providers[0].Region() != want {
		t.Errorf("%s has the providers %+v and the problems %v, and should be in %s", dir, providers, u.Problems, want)
	}
	if got := eval.Text(eval.Field(u.RemoteState.Config, "region")); got != wantState {
		t.Errorf("the state of %s is in %s, and should be in %s", dir, got, wantState)
	}
}

func requireMisspellingFails(t *testing.T, g *graph.Graph, dir string) {
	t.Helper()
	misspelt := tree.Change{Path: dir + "/" + region.File, Data: []byte("locals {\n  regoin = \"x\"\n}\n")}
	if u := g.Reload(g.Tree.With([]tree.Change{misspelt})).Unit(dir + "/app"); len(u.Problems) == 0 {
		t.Errorf("%s evaluates with a misspelt local in its region.hcl", u.Dir)
	}
}
