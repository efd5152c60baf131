//go:build e2e

package tool_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/fixture"
	"github.com/tfrewire/tfrewire/internal/sandbox"
	"github.com/tfrewire/tfrewire/internal/tool"
)

const units = `
-- root.hcl --
remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${get_repo_root()}/.state/${path_relative_to_include()}.tfstate" }
}
terraform {
  source = "${get_repo_root()}/module"
}
-- module/main.tf --
output "id" {
  value = "vpc-1"
}
-- quiet/terragrunt.hcl --
include {
  path = find_in_parent_folders("root.hcl")
}
-- noisy/terragrunt.hcl --
include {
  path = find_in_parent_folders("root.hcl")
}
locals {
  caller = run_cmd("echo", "{\"Account\": \"1\"}")
}
terraform {
  after_hook "report" {
    commands = ["output"]
    execute  = ["echo", "{\"done\": true}"]
  }
}
`

func TestRealTerragrunt(t *testing.T) {
	for toolchain, product := range map[sandbox.Toolchain]string{sandbox.Tofu: "OpenTofu", sandbox.Terraform: "Terraform", sandbox.Legacy: "Terraform"} {
		t.Run(toolchain.Name, func(t *testing.T) {
			t.Parallel()
			s := sandbox.New(t, fixture.Text(t, units), toolchain)
			s.Setenv("TG_WORKING_DIR", s.Path("module"))
			s.Setenv("TERRAGRUNT_TF_JSON_LOG", "true")
			s.ApplyAll()
			s.ClearCaches()

			if stdout := s.Terragrunt("quiet", "output", "-json"); !json.Valid([]byte(stdout)) {
				t.Errorf("stdout is not one JSON document after an automatic init:\n%s", stdout)
			}
			if got := s.Terragrunt("quiet", "workspace", "show"); got != "default\n" {
				t.Errorf("the workspace is %q", got)
			}
			if got := s.Terragrunt("quiet", "version"); !strings.HasPrefix(got, product) {
				t.Errorf("Terragrunt ran %q, not %s", got, product)
			}
			if noisy, quiet := s.Outputs("noisy"), s.Outputs("quiet"); noisy != quiet || !strings.Contains(noisy, "vpc-1") {
				t.Errorf("among a hook's output, the outputs are %s", noisy)
			}

			s.Replace("module/main.tf", "vpc-1", "vpc-2")
			plan := tool.Command{Dir: s.Path("quiet"), Args: []string{"plan", "-detailed-exitcode"}, Accept: []int{2}}
			if result, err := s.Tools().Terragrunt(t.Context(), plan); err != nil || result.Code != 2 {
				t.Errorf("a plan with changes exited %d: %v", result.Code, err)
			}
			s.Replace("module/main.tf", `"vpc-2"`, "var.undeclared")
			if _, err := s.Tools().Terragrunt(t.Context(), plan); err == nil || !strings.Contains(err.Error(), "undeclared input variable") {
				t.Errorf("a broken module gave %v", err)
			}
		})
	}
}
