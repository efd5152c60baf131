package graph_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/pkg/graph"
)

func TestOptionsReachEvaluation(t *testing.T) {
	root := fixture.Text(t, `-- other.hcl --
values {
  env = { STAGE = "qa" }
}
-- key.tfvars --
key = "b"
-- a/terragrunt.hcl --
remote_state {
  backend = "s3"
  config  = { bucket = "state", key = "a" }
}
dependencies {
  paths = ["../b"]
}
inputs = { stage = get_env("STAGE", "none") }
-- a/main.tf --
variable "key" {}
data "terraform_remote_state" "other" {
  backend = "s3"
  config  = { bucket = "state", key = var.key }
}
-- b/terragrunt.hcl --
remote_state {
  backend = "s3"
  config  = { bucket = "state", key = "b" }
}
dependencies {
  paths = ["../a"]
}
-- b/main.tf --
-- broken/terragrunt.hcl --
inputs = {
`).Write(t)
	load := func(options graph.LoadOptions) *graph.Graph {
		g, err := graph.LoadWith(t.Context(), root, options)
		if err != nil {
			t.Fatal(err)
		}
		return g
	}
	varFiles := []string{filepath.Join(root, "key.tfvars")}
	g := load(graph.LoadOptions{ConfigFile: filepath.Join(root, "other.hcl"), VarFiles: varFiles})
	unit, err := g.Unit("a")
	if err != nil {
		t.Fatal(err)
	}
	overridden := load(graph.LoadOptions{VarFiles: varFiles, Vars: map[string]string{"key": "elsewhere"}})
	for _, row := range []struct{ what, got, want string }{
		{"the input from the config", unit.Inputs.GetAttr("stage").AsString(), "qa"},
		{"the producer from the var file", g.Lookups()[0].Producer, "b"},
		{"the producer from the var", overridden.Lookups()[0].Producer, ""},
		{"the cycles", fmt.Sprint(g.Cycles()), "[[a b a]]"},
		{"the file with a diagnostic", g.Diagnostics()[0].File, "broken/terragrunt.hcl"},
	} {
		if row.got != row.want {
			t.Errorf("%s: got %q, want %q", row.what, row.got, row.want)
		}
	}
	for _, dir := range []string{"broken", "nowhere"} {
		if _, err := g.Unit(dir); err == nil {
			t.Errorf("%s gives no error", dir)
		}
	}
}
