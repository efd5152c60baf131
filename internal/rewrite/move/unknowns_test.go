package move_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/move"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

// twoUnits ends inside the file of stage/app, so that a case can add to that, and then add other files.
const twoUnits = `-- root.hcl --
remote_state {
  backend = "s3"
  config  = { bucket = %s, key = "${path_relative_to_include()}/terraform.tfstate" }
}
-- stage/vpc/main.tf --
-- stage/vpc/terragrunt.hcl --
include "root" { path = find_in_parent_folders("root.hcl") }
-- stage/app/main.tf --
variable "name" { default = "" }
-- stage/app/terragrunt.hcl --
include "root" { path = find_in_parent_folders("root.hcl") }
%s
`

// moveTwoUnits gives the refusal, or else the warnings and the file of stage/app after the move.
func moveTwoUnits(t *testing.T, bucket, more string) string {
	t.Helper()
	files, err := tree.Open(fixture.Text(t, fmt.Sprintf(twoUnits, bucket, more)).Write(t))
	if err != nil {
		t.Fatal(err)
	}
	g := graph.Load(files, graph.Options{Config: &config.Config{}})
	result, err := move.Plan(g, move.Request{
		Paths:   map[string]string{"stage/app": "stage/eu/app", "stage/vpc": "stage/eu/vpc"},
		Wording: move.Wording{Title: "Move"},
	})
	if err != nil {
		return "refused: " + err.Error()
	}
	for _, step := range result.Plan.Steps {
		files = files.With(step.Changes)
	}
	src, err := files.Read("stage/eu/app/terragrunt.hcl")
	if err != nil {
		t.Fatal(err)
	}
	outcome := "moved: "
	for _, warning := range result.Diagnostics {
		outcome += warning.Summary + "\n"
	}
	return outcome + string(src)
}

func TestACommandLocatesAStateOnlyIfItIsBlind(t *testing.T) {
	t.Parallel()
	const scripts = `-- account.sh --
#!/bin/sh
set -eu
id=$(aws sts get-caller-identity | jq -r '.Account') # not pwd
echo "states-$id"
-- here.sh --
#!/bin/sh
basename "$PWD"`
	for command, want := range map[string]string{
		`"aws", "sts", "get-caller-identity"`:                       "moved",
		`"git", "rev-parse", "--abbrev-ref", "HEAD"`:                "moved",
		`"sh", "-c", "gcloud config get project 2>&1 | tr a-z A-Z"`: "moved",
		`"${get_parent_terragrunt_dir()}/account.sh"`:               "moved",
		`"${get_parent_terragrunt_dir()}/here.sh"`:                  "refused",
		`"pwd"`:                              "refused",
		`"realpath", "."`:                    "refused",
		`"echo", get_terragrunt_dir()`:       "refused",
		`"git", "log", "-1", "--", "."`:      "refused",
		`"python3", "-c", "print(bucket())"`: "refused",
	} {
		got := moveTwoUnits(t, "run_cmd("+command+")", scripts)
		if !strings.HasPrefix(got, want) || strings.Contains(got, "run_cmd") != (want == "refused") {
			t.Errorf("%s must be %s, and was %s", command, want, got)
		}
	}
}

func TestUnknownsBothWays(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ more, outcome, holds string }{
		"a path below an unknown checkout": {
			`dependency "vpc" { config_path = "${get_env("TFREWIRE_TOP")}/stage/vpc" }`,
			"moved", `}/stage/eu/vpc"`,
		},
		"a script below an unknown checkout": {
			`terraform {
  before_hook "lint" { execute = ["${get_env("TFREWIRE_TOP")}/stage/app/lint.sh"] }
}
-- stage/app/lint.sh --`,
			"moved", `}/stage/eu/app/lint.sh"`,
		},
		"an input that only looks like a path": {
			`inputs = { name = "${get_env("TFREWIRE_BUCKET")}/stage/vpc" }`,
			"moved", `}/stage/vpc"`,
		},
		"a path that says too little of its start": {
			`dependency "vpc" { config_path = "${get_env("TFREWIRE_DIR")}/vpc" }`,
			"refused", "would lead somewhere else",
		},
		"a path from a command that asks where it runs": {
			`dependency "dns" { config_path = "${run_cmd("pwd")}/../../dns" }`,
			"refused", "would lead somewhere else",
		},
		"a producer in an unknown environment": {
			`dependency "vpc" { config_path = "../../${get_env("TFREWIRE_PEER")}/vpc" }`,
			"refused", "may be stage/vpc",
		},
		"an input from an unknown program": {
			`inputs = { name = run_cmd("make", "name") }`,
			"moved", "A command may depend on the unit's directory",
		},
		"a local whose used part stays": {
			`locals { parts = split("/", get_terragrunt_dir()) }
inputs = { name = local.parts[length(local.parts) - 1] }`,
			"moved", `parts = split("/", get_terragrunt_dir())`,
		},
		"a var file that each person writes": {
			`terraform {
  extra_arguments "vars" {
    commands  = ["plan", "apply"]
    arguments = ["-var-file=../../mine.tfvars"]
  }
}`,
			"moved", "-var-file=../../../mine.tfvars",
		},
		"a directory that a module further down reads from": {
			`-- stage/app/calls.tf --
locals {
  config  = "${path.root}/../../config"
  indices = { works = { dir = local.config } }
}
module "index" {
  for_each = local.indices
  source   = "../../modules/index"
  dir      = each.value.dir
}
-- modules/index/main.tf --
variable "dir" {}
resource "terraform_data" "this" { input = file("${var.dir}/mappings.json") }
-- config/mappings.json --
{}`,
			"moved", "",
		},
		"a directory that one moving module hands to another": {
			`-- stage/app/calls.tf --
module "stack" { source = "./stack" }
-- stage/app/stack/main.tf --
locals { config = "${path.root}/../../config" }
module "index" {
  source = "../index"
  dir    = local.config
}
-- stage/app/index/main.tf --
variable "dir" {}
resource "terraform_data" "this" { input = file("${var.dir}/mappings.json") }
-- config/mappings.json --
{}`,
			"moved", "",
		},
		"an encrypted var file": {
			"-- stage/app/terraform.tfvars --\n\x01GITCRYPT\x01",
			"moved", "A var file cannot be read",
		},
		"a module's missing file, template and depends_on": {
			`-- stage/app/calls.tf --
module "boot" { source = "../../modules/boot" }
resource "terraform_data" "after" {
  count      = module.boot.script != "" ? 1 : 0
  input      = base64encode(module.boot.script)
  depends_on = [module.boot]
}
resource "terraform_data" "built" { input = filemd5("${path.module}/build/app.zip") }
-- modules/boot/main.tf --
data "external" "os" {}
output "dir" { value = path.module }
output "script" {
  value = file(data.external.os.result.linux ? "${path.module}/a.sh" : "${path.module}/b.sh")
}
-- modules/boot/a.sh --
-- modules/boot/b.sh --`,
			"moved", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := moveTwoUnits(t, `"states"`, c.more)
			if !strings.HasPrefix(got, c.outcome) || !strings.Contains(got, c.holds) {
				t.Errorf("must be %s with %q, and was %s", c.outcome, c.holds, got)
			}
		})
	}
}
