package emit_test

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

const unitFile = "app/terragrunt.hcl"

func newDraft(t *testing.T, files fixture.Files) *draft.Draft {
	t.Helper()
	opened, err := tree.Open(fixture.Plain(t, files).Dir)
	if err != nil {
		t.Fatal(err)
	}
	return draft.New(graph.Load(opened, graph.Options{}))
}

func requireFile(t *testing.T, d *draft.Draft, name, want string) {
	t.Helper()
	if err := d.Flush(); err != nil {
		t.Fatal(err)
	}
	if got, err := d.Tree().Read(name); err != nil || string(got) != want {
		t.Errorf("%s is (%v)\n%s\nand not\n%s", name, err, got, want)
	}
}

func TestNothingOverridesAnInputThatIsSet(t *testing.T) {
	for before, want := range map[string]string{
		"":                                     "inputs = {\n  # Why.\n  a = 2\n}\n",
		"inputs = {\n  a = 1\n}\n":             "inputs = {\n  # Why.\n  a = 2\n}\n",
		"inputs = { a = 1 }\n":                 "# Why.\ninputs = { a = 2 }\n",
		"inputs = local.x\n":                   "inputs = merge(local.x, {\n  # Why.\n  a = 2\n})\n",
		"inputs = merge({ a = 1 }, local.x)\n": "inputs = merge({ a = 1 }, local.x, {\n  # Why.\n  a = 2\n})\n",
	} {
		d := newDraft(t, fixture.Files{unitFile: before})
		emit.Unit(d, d.Graph().Unit("app")).SetInput(emit.Input{Name: "a", Value: "2", Comment: "# Why."}).Write()
		requireFile(t, d, unitFile, want)
	}
}

func TestTheLastEntryOfAnInputIsFound(t *testing.T) {
	file := syntax.Parse(unitFile, []byte("inputs = merge({ a = 1 }, { a = 2 }, local.x)\n"))
	if got := file.Text(emit.FindInput(file, "a").ValueExpr.Range()); got != "2" {
		t.Errorf("a is %s", got)
	}
	if emit.FindInput(file, "b") != nil {
		t.Error("b was found")
	}
}

func TestANewUnit(t *testing.T) {
	d := newDraft(t, fixture.Files{"vpc/terragrunt.hcl": ""})
	emit.NewUnit(d, "app", "../modules//app").
		DependOn(emit.Dependency{Label: "vpc", Dir: "vpc", Mocks: map[string]cty.Type{"ids": cty.List(cty.String)}}).
		AddLocal("size", "1").
		SetInput(emit.Input{Name: "ids", Value: "dependency.vpc.outputs.ids"}).
		Write()
	emit.NewUnit(d, "root", "").Write()

	requireFile(t, d, "root/terragrunt.hcl", "# Runs the code in this directory.\n")
	requireFile(t, d, unitFile, `terraform {
  source = "../modules//app"
}

locals {
  size = 1
}

dependency "vpc" {
  config_path = "../vpc"

  mock_outputs_allowed_terraform_commands = ["init", "validate", "output"]
  mock_outputs = {
    ids = ["mock-ids"]
  }
}

inputs = {
  ids = dependency.vpc.outputs.ids
}
`)
}

func TestDeclarationsJoinTheirKind(t *testing.T) {
	d := newDraft(t, fixture.Files{unitFile: "", "app/main.tofu": "variable \"b\" {}\n"})
	modules := emit.NewModules(d.Graph(), func(name string) bool { return emit.MayEdit(d.Graph(), name) })
	first := emit.Variable{Name: "a", Type: cty.Set(cty.String)}
	modules.AddVariable(d, "app", first, func(name string) bool { return name > "a" })
	modules.AddOutput(d, "app", emit.Output{Name: "a", Value: "var.a", Sensitive: true})

	requireFile(t, d, "app/main.tofu", "variable \"a\" {\n  type = set(string)\n}\n\nvariable \"b\" {}\n")
	requireFile(t, d, "app/outputs.tofu", "output \"a\" {\n  value     = var.a\n  sensitive = true\n}\n")
}

func TestObstacles(t *testing.T) {
	g := newDraft(t, fixture.Files{"a.tf": "", "link.tf": "-> a.tf", "old/a.tf": ""}).Graph()
	settings, err := config.Parse(config.FileName, []byte(`exclude = ["old"]`))
	if err != nil {
		t.Fatal(err)
	}
	g = graph.Load(g.Tree, graph.Options{Config: settings})
	for name, want := range map[string]emit.Obstacle{
		"a.tf":     emit.NoObstacle,
		"new.tf":   emit.NoObstacle,
		"../a.tf":  emit.Outside,
		"old/a.tf": emit.Excluded,
		"link.tf":  emit.Uncommittable,
	} {
		if got := emit.ObstacleTo(g, name); got != want {
			t.Errorf("the obstacle to %s is %d, and not %d", name, got, want)
		}
	}
}
