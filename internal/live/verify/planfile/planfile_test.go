package planfile

import (
	"archive/zip"
	"encoding/json"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"google.golang.org/protobuf/encoding/protowire"
)

func field(number protowire.Number, parts ...string) string {
	return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), strings.Join(parts, "")))
}

func number(number protowire.Number, value uint64) string {
	return string(protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), value))
}

var header = number(planVersion, formatVersion)

// read saves a plan and opens it. The files replace those of an empty plan, and code goes by m-KEY/NAME.
func read(t *testing.T, files map[string]string) (*Plan, error) {
	t.Helper()
	archive := fstest.MapFS{
		"tfplan": {Data: []byte(header)}, "tfstate-prev": {Data: []byte(`{"version": 4}`)}, LockFile: {},
		"tfconfig/m-/empty.tf": {},
	}
	modules := []map[string]string{{"Key": ""}}
	for name, text := range files {
		if key, isCode := strings.CutPrefix(path.Dir(name), "m-"); isCode {
			name = "tfconfig/" + name
			if key != "" {
				modules = append(modules, map[string]string{"Key": key})
			}
		}
		archive[name] = &fstest.MapFile{Data: []byte(text)}
	}
	manifest, _ := json.Marshal(modules)
	archive["tfconfig/modules.json"] = &fstest.MapFile{Data: manifest}
	var data strings.Builder
	writer := zip.NewWriter(&data)
	if err := writer.AddFS(archive); err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	name := filepath.Join(t.TempDir(), "plan")
	if err := os.WriteFile(name, []byte(data.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(name)
}

// twins reads a plan, and the same plan with one text replaced.
func twins(t *testing.T, files map[string]string, old, replacement string) (base, head *Plan) {
	t.Helper()
	edited := map[string]string{}
	for name, text := range files {
		edited[name] = strings.ReplaceAll(text, old, replacement)
	}
	base, baseErr := read(t, files)
	head, headErr := read(t, edited)
	if baseErr != nil || headErr != nil || maps.Equal(files, edited) {
		t.Fatalf("replacing %q: %v, %v", old, baseErr, headErr)
	}
	return base, head
}

func TestOnlyNoOpsAreIdle(t *testing.T) {
	values := field(changeValues, "values")
	resource := func(parts ...string) string {
		return field(planResources, field(resourceAddress, "a.b"), field(resourceProvider, "p"), strings.Join(parts, ""))
	}
	for name, c := range map[string]struct {
		changes string
		idle    bool
	}{
		"a no-op":   {resource(field(resourceChange, values), field(resourceFormerAddress, "a.b")), true},
		"an update": {resource(field(resourceChange, number(changeAction, 3), values)), false},
		"a move":    {resource(field(resourceChange, values), field(resourceFormerAddress, "a.old")), false},
		"an import": {resource(field(resourceChange, values, field(changeImporting))), false},
		"an output": {field(planOutputs, field(outputName, "o"), field(outputChange, number(changeAction, 1), values)), false},
	} {
		base, head := twins(t, map[string]string{"tfplan": header + c.changes}, "values", "others")
		if base.Idle != c.idle || maps.Equal(base.Changes, head.Changes) {
			t.Errorf("%s: idle is %v, and the changes are %q and %q", name, base.Idle, base.Changes, head.Changes)
		}
	}
}

func TestAnUnknownFormIsAnError(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"a later format":   {"tfplan": number(planVersion, formatVersion+1)},
		"a torn message":   {"tfplan": header + field(planOutputs, "output")[:4]},
		"an errored plan":  {"tfplan": header + number(planErrored, 1)},
		"a deferred plan":  {"tfplan": header + field(planDeferred)},
		"no address":       {"tfplan": header + field(planResources, field(resourceChange))},
		"a later state":    {"tfstate-prev": `{"version": 5}`},
		"an unknown token": {"m-/main.tf": `provider "aws" { region = @ }`},
	} {
		if _, err := read(t, files); err == nil {
			t.Errorf("%s was read", name)
		}
	}
}

func TestAStateIsItsManagedResources(t *testing.T) {
	files := map[string]string{"tfstate-prev": `{"version": 4, "serial": 7, "resources": [
		{"mode": "data", "instances": [{"attributes": {"id": "lookup"}}]},
		{"mode": "managed", "instances": [{"attributes": {"id": "i-1"}}]}]}`}
	for old, alike := range map[string]bool{"lookup": true, "7": true, "i-1": false} {
		if base, head := twins(t, files, old, "8"); (base.State == head.State) != alike {
			t.Errorf("replacing %s gives %s and %s", old, base.State, head.State)
		}
	}
}

func TestProvidersFollowsEverySetting(t *testing.T) {
	variable := func(name, value string) string {
		return field(planVariables, field(variableName, name), field(variableValue, value))
	}
	files := map[string]string{
		"tfplan": header + variable("region", "west-1") + variable("size", "larger") + variable("account", "123456"),
		"m-/main.tf": `
variable "region" {}
variable "size" {}
variable "account" {}
variable "profile" { default = "reader" }
locals {
  role   = "${var.account}:role/deploy"
  unused = "spare"
}
provider "aws" {
  region  = var.region
  profile = var.profile
  assume_role { role_arn = lower(local.role) }
  default_tags { tags = { team = "data", workspace = terraform.workspace } }
}
module "dns" {
  zone = "example"
  home = "north"
}`,
		"m-/more.tf.json": `{"provider": {"google": {"project": "acme"}}}`,
		"m-dns/main.tf":   "variable \"home\" {}\nprovider \"aws\" { region = var.home }",
	}
	// A replacement has the length of the text, which the protocol buffer records.
	for old, alike := range map[string]bool{
		"west-1": false, "123456": false, "reader": false, "deploy": false, "north": false, "acme": false,
		"larger": true, "spare": true, "data": true, "example": true,
	} {
		base, head := twins(t, files, old, strings.Repeat("x", len(old)))
		was, baseKnown := base.Providers()
		is, headKnown := head.Providers()
		if !baseKnown || !headKnown || (was == is) != alike {
			t.Errorf("replacing %s gives %v\n%s\nand %v\n%s", old, baseKnown, was, headKnown, is)
		}
	}
}

func TestProvidersDoesNotGuess(t *testing.T) {
	for _, value := range []string{
		"data.terraform_remote_state.vpc.outputs.region", "module.vpc.region", "aws_vpc.main.region", "local.fromFile",
		"terraform.workspace", `"${path.module}/config"`, `"../config"`, "var.token", `local[var.name]`, "each.value",
	} {
		plan, err := read(t, map[string]string{"m-/main.tf": `
locals { fromFile = trimspace(file("region")) }
variable "token" { ephemeral = true }
provider "aws" { region = ` + value + ` }`})
		if err != nil {
			t.Fatal(err)
		}
		if _, known := plan.Providers(); known {
			t.Errorf("%s counts as known", value)
		}
	}
}

func TestExposureIsAllThatDriftCanEnterBy(t *testing.T) {
	files := map[string]string{"m-/main.tf": `
resource "aws_ecs_service" "app" {
  cluster    = data.terraform_remote_state.ecs.outputs.id
  role       = aws_iam_role.app.arn
  depends_on = [data.terraform_remote_state.iam]
  network_configuration {
    assign_public_ip = false
  }
  lifecycle { ignore_changes = [desired_count] }
}`}
	for _, c := range []struct {
		old, replacement string
		alike            bool
	}{
		{"data.terraform_remote_state.ecs.outputs.id", "var.ecs_id", true},
		{"depends_on = [data.terraform_remote_state.iam]", "", true},
		{"aws_iam_role.app.arn", `"arn"`, false},
		{"assign_public_ip = false", "", false},
		{"desired_count", "", false},
	} {
		base, head := twins(t, files, c.old, c.replacement)
		if slices.Equal(base.Exposure(), head.Exposure()) != c.alike {
			t.Errorf("replacing %s gives %q and %q", c.old, base.Exposure(), head.Exposure())
		}
	}
}
